#include "ui/results/overview_page.h"

#include "core/plan/plan_load.h"
#include "core/report/diagnosis_wording.h"
#include "ui/charts/chart_grid.h"
#include "ui/charts/latency_charts.h"
#include "ui/charts/scene_charts.h"
#include "ui/charts/verdict_banner.h"
#include "ui/kit/widgets.h"
#include "ui/results/answer_card.h"
#include "ui/results/range_bar.h"
#include "ui/state/workspace.h"

#include <QCheckBox>

namespace kneepoint {

OverviewPage::OverviewPage(Workspace& workspace)
    : RunPage(workspace, tr("This page then shows where the server breaks, and why.")),
      answers_{new AnswerCard("capacity_answer"), new AnswerCard("goals_answer"),
               new AnswerCard("cause_answer")},
      banner_(new VerdictBanner({}, "title")),
      smooth_(named(new QCheckBox(tr("Smooth the rates over 5 s")), "smooth", tr("Smooth the rates"))) {
    auto* logarithmic = named(new QCheckBox(tr("Latency on a log scale")), "log_scale", tr("Log scale"));
    connect(logarithmic, &QCheckBox::toggled, charts_, &ChartGrid::set_logarithmic);
    connect(smooth_, &QCheckBox::toggled, charts_, &ChartGrid::set_smooth);
    lay_out(column({row({{answers_[0], 1}, {answers_[1], 1}, {answers_[2], 1}}),
                    banner_,
                    new RangeBar(workspace, *charts_),
                    {charts_, 1},
                    row({Spacer(), logarithmic, smooth_}, 16)},
                   6));
}

void OverviewPage::resizeEvent(QResizeEvent* /*event*/) {
    // On a lower page, a long verdict would push two of the four charts out of sight.
    constexpr int height_for_whole_verdict = 680;
    banner_->keep_short(height() < height_for_whole_verdict);
}

bool OverviewPage::has_content(const Scene& scene) const {
    return !scene.wording.headline.isEmpty();
}

void OverviewPage::show_scene(const Scene& scene) {
    if (std::exchange(shown_path_, workspace_.run_path()) != workspace_.run_path()) {
        // A second with a handful of VUs jumps by a whole one.
        constexpr double low_rate = 10;
        smooth_->setChecked(!is_closed(scene.plan) && scene.profile.peak() < low_rate &&
                            scene.profile.duration_s() >= 30);
        charts_->set_range(std::nullopt);
    }
    const std::array<Answer, 3> answers =
        scene.report
            ? answers_of(*scene.report)
            : std::array<Answer, 3>{
                  {{tr("Breaking point"), scene.wording.headline}, {tr("Goals"), "–"}, {tr("Cause"), "–"}}};
    for (std::size_t i = 0; i < answers.size(); ++i) {
        answers_.at(i)->show_answer(answers.at(i));
    }
    const QString comment = scene.report ? scene.report->run.info.comment.simplified() : QString();
    const bool has_failed = scene.report && (all_passed(scene.report->thresholds) == false ||
                                             scene.report->verdict.generator_limit);
    // The third answer has the cause already.
    const QString detail =
        QString(scene.wording.detail)
            .remove(scene.report ? cause_sentence(scene.report->run, *scene.report) : QString())
            .simplified();
    banner_->show_words({comment.isEmpty() ? comment : tr("Note: %1").arg(comment), detail}, scene.figures,
                        has_failed ? "warning" : "card");

    std::vector<ChartSpec> charts = charts_of(scene);
    charts.insert(charts.begin() + chart_names().size(), latency_by_load_chart(scene));
    if (!is_closed(scene.plan)) {
        charts.push_back(activity_chart(scene));
    }
    charts_->set_charts(std::move(charts));
}

} // namespace kneepoint
