#pragma once

#include "ui/results/run_page.h"

class QPlainTextEdit;

namespace kneepoint {

class TableView;
class VerdictBanner;

/// Failures by step and cause, with examples of the chosen row's.
class ErrorsPage : public RunPage {
    Q_OBJECT

public:
    explicit ErrorsPage(Workspace& workspace);

private:
    void show_scene(const Scene& scene) override;

    VerdictBanner* banner_;
    QWidget* details_;
    TableView* errors_;
    QPlainTextEdit* examples_;
};

} // namespace kneepoint
