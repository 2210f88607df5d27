#include "ui/results/linearity_page.h"

#include "core/base/format.h"
#include "core/plan/limits.h"
#include "core/plan/plan_load.h"
#include "ui/charts/chart_grid.h"
#include "ui/charts/linearity_charts.h"
#include "ui/charts/verdict_banner.h"
#include "ui/kit/number_box.h"
#include "ui/kit/widgets.h"
#include "ui/results/lesson.h"
#include "ui/state/workspace.h"

namespace kneepoint {

LinearityPage::LinearityPage(Workspace& workspace)
    : workspace_(workspace),
      rate_(named(new NumberBox(0.1, limits::rate_per_s, 3, tr("VU/s")), "linearity_rate", tr("Up to"))),
      seconds_(named(new NumberBox(1, 3600, 2, tr("s")), "linearity_seconds", tr("Each probe"))),
      length_(make_label({}, "muted")), banner_(new VerdictBanner("linearity_")), charts_(new ChartGrid) {
    rate_->show_value(600);
    seconds_->show_value(LinearityOptions().seconds);
    QPushButton* start = make_button("test_linearity", tr("Test linearity"),
                                     tr("Send the plan's requests, in a few short probes."));
    set_role(*start, "primary");
    controls_ = make_card(
        row({make_label(rate_->accessibleName(), "muted"), rate_, 8,
             make_label(seconds_->accessibleName(), "muted"), seconds_, 8, start, 4, length_, Spacer()}),
        {14, 6, 14, 6});
    QWidget* lesson = make_lesson(
        tr("Can a light test be scaled up?"),
        tr("Only while the server is linear: while two loads together get the throughput that they get "
           "apart, whenever they are sent. This test "
           "sends two loads, x₁ and x₂, apart and then together, and compares the throughput T of each."));
    setLayout(column({make_scroller(make_holder(column({lesson, controls_, banner_, {charts_, 1}})))}));

    connect(start, &QPushButton::clicked, this, [this] { emit test_asked(options()); });
    connect(seconds_, &NumberBox::valueChanged, this, &LinearityPage::invalidate);
    connect(&workspace_, &Workspace::changed, this, &LinearityPage::invalidate);
    connect(&workspace_.experiments(), &Experiments::linearity_changed, this, &LinearityPage::invalidate);
}

LinearityOptions LinearityPage::options() const {
    return {rate_->value(), seconds_->value(), longest_think_s(workspace_.document().plan())};
}

void LinearityPage::prepare() {
    const auto& known = workspace_.predictor();
    const Plan& plan = workspace_.document().plan();
    const double rate = known && std::isfinite(known->capacity()) ? 1.5 * known->capacity()
                        : unit_of(plan) == Unit::Rate             ? total_profile(plan).peak()
                                                                  : rate_->value();
    rate_->show_value(std::ceil(rate));
    reveal(*rate_);
}

Wording LinearityPage::wording() const {
    const Linearity& result = workspace_.experiments().linearity();
    if (!result.wording.headline.isEmpty()) {
        // The other properties have their sentences above their charts.
        const QString detail =
            result.endurance.holds.has_value()
                ? tr("%1 Endurance – %2").arg(result.wording.detail, result.endurance.sentence)
                : result.wording.detail;
        return {result.wording.headline,
                tr("%1 Measured on %2").arg(detail, workspace_.experiments().linearity_target())};
    }
    if (workspace_.experiments().current()) {
        return {tr("Testing up to %1 VU/s…").arg(format_number(result.options.rate)),
                tr("Each probe is drawn as it ends. The Overview shows it live.")};
    }
    return {};
}

void LinearityPage::refresh() {
    const std::optional<bool> linear = workspace_.experiments().linearity().linear;
    length_->setText(tr("takes at most %1").arg(format_duration(options().longest_s())));
    controls_->setEnabled(!workspace_.is_busy());
    banner_->setVisible(!wording().headline.isEmpty());
    banner_->show_words(wording(), {}, !linear ? "card" : *linear ? "good" : "warning");
    charts_->set_charts(linearity_charts(workspace_.experiments().linearity()));
}

Sheet LinearityPage::sheet() const {
    return {wording(), tr("Linearity test"), charts_->shown_charts()};
}

} // namespace kneepoint
