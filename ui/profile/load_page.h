#pragma once

#include "ui/charts/chart_page.h"

namespace kneepoint {

class ChartGrid;
class EditorCard;
class VerdictBanner;
class Workspace;

/// The profile's editor, beside what the models expect of it.
class LoadPage : public ChartPage {
    Q_OBJECT

public:
    /// `address` stands above both, so that a first test needs no other page.
    LoadPage(Workspace& workspace, QWidget* address);

    Sheet sheet() const override;

private:
    void refresh() override;
    void resizeEvent(QResizeEvent* event) override;

    Workspace& workspace_;
    EditorCard* editor_;
    VerdictBanner* banner_;
    ChartGrid* charts_;
};

} // namespace kneepoint
