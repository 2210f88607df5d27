#pragma once

#include "ui/results/run_page.h"

class QCheckBox;

namespace kneepoint {

class AnswerCard;
class VerdictBanner;

/// Three answers, the verdict in full, and the charts of the whole run.
class OverviewPage : public RunPage {
    Q_OBJECT

public:
    explicit OverviewPage(Workspace& workspace);

private:
    bool has_content(const Scene& scene) const override;
    void show_scene(const Scene& scene) override;
    void resizeEvent(QResizeEvent* event) override;

    std::array<AnswerCard*, 3> answers_;
    VerdictBanner* banner_;

    QCheckBox* smooth_;
    QString shown_path_;
};

} // namespace kneepoint
