#pragma once

#include "ui/journey/plan_form.h"

class QTabWidget;

namespace kneepoint {

/// The chosen request's address, over tabs for all else that it has.
class RequestEditor : public Page {
    Q_OBJECT

public:
    explicit RequestEditor(Workspace& workspace);

    /// Its name is changed if the plan has such a value already.
    void add_extractor(Extractor extractor);
    void add_check(const Expect& check);

signals:
    void send_asked();
    void curl_pasted(const QString& command, NodeId step);

private:
    /// A tab's key also moves the focus into that tab.
    bool eventFilter(QObject* tab_bar, QEvent* event) override;
    void refresh() override;
    void count_in_tabs(const Request& request);
    /// Tries the rows of both tables on the last response.
    void preview();

    Workspace& workspace_;
    QTabWidget* tabs_;
    QPushButton* send_;
    QStringList titles_;
    /// By tab, those that have it. Empty for all.
    std::vector<std::vector<Protocol>> protocols_;
    std::optional<Protocol> protocol_;
    RowTable* extractors_ = nullptr;
    RowTable* checks_ = nullptr;
    bool is_previewing_ = false;
    bool needs_preview_ = false;
};

} // namespace kneepoint
