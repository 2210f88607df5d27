#pragma once

#include "core/plan/parts.h"
#include "core/report/report.h"

#include <QTableView>

class QSortFilterProxyModel;

namespace kneepoint {

/// A run's requests, groups and scenarios with their figures. A click on a heading sorts them.
class StepTable : public QTableView {
    Q_OBJECT

public:
    StepTable();

    void show_report(const SharedReport& report);
    std::vector<Part> chosen_parts() const;

signals:
    void choice_changed();

private:
    class Steps;

    void keyPressEvent(QKeyEvent* event) override;

    Steps* steps_;
    QSortFilterProxyModel* sorted_;
};

} // namespace kneepoint
