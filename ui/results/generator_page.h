#pragma once

#include "ui/results/run_page.h"

namespace kneepoint {

class TableView;
class VerdictBanner;

/// Whether the machines that sent the load kept up, and where the time went.
class GeneratorPage : public RunPage {
    Q_OBJECT

public:
    explicit GeneratorPage(Workspace& workspace);

    Sheet sheet() const override;

private:
    void show_scene(const Scene& scene) override;

    VerdictBanner* banner_;
    TableView* agents_;
};

} // namespace kneepoint
