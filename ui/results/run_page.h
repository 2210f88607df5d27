#pragma once

#include "ui/charts/chart_page.h"

class QLabel;

namespace kneepoint {

class ChartGrid;
class Workspace;
struct Scene;

/// A page about the run that is shown. While there is none, it says what it is for.
class RunPage : public ChartPage {
public:
    Sheet sheet() const override;

protected:
    RunPage(Workspace& workspace, const QString& purpose);

    /// The content scrolls where it does not fit.
    void lay_out(QLayout* content);
    virtual bool has_content(const Scene& scene) const;
    virtual void show_scene(const Scene& scene) = 0;

    Workspace& workspace_;
    ChartGrid* charts_;

private:
    void refresh() final;

    QLabel* purpose_;
    QWidget* content_ = nullptr;
};

} // namespace kneepoint
