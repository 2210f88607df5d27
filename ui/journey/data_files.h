#pragma once

#include "ui/journey/plan_form.h"

class QComboBox;

namespace kneepoint {

class TableView;

/// The plan's data files, one at a time: how its rows are dealt, and its first rows as they will be read.
class DataFiles : public Page {
    Q_OBJECT

public:
    explicit DataFiles(Workspace& workspace);

private:
    void refresh() override;
    void showEvent(QShowEvent* event) override;
    void add_file();
    void add_dealing_fields();
    void add_reading_fields();

    /// A member of the file that is shown.
    template <typename T>
    Binding<T> in_file(T DataSource::*member) const {
        return {
            [this, member](const Plan& plan) { return plan.data.at(index_in(plan)).*member; },
            [this, member](Plan& plan, T value) { plan.data.at(index_in(plan)).*member = std::move(value); }};
    }
    std::size_t index_in(const Plan& plan) const { return std::min(shown_, plan.data.size() - 1); }

    Workspace& workspace_;
    std::size_t shown_ = 0;
    QComboBox* files_;
    QPushButton* remove_;
    PlanForm* form_;
    QLabel* status_;
    TableView* rows_;
};

} // namespace kneepoint
