#include "ui/results/linearity_page.h"

#include "core/base/format.h"
#include "core/plan/limits.h"
#include "ui/charts/chart_grid.h"
#include "ui/charts/linearity_charts.h"
#include "ui/kit/number_box.h"
#include "ui/kit/widgets.h"
#include "ui/results/verdict_banner.h"
#include "ui/state/workspace.h"

namespace kneepoint {

LinearityPage::LinearityPage(Workspace& workspace)
    : workspace_(workspace),
      rate_(named(new NumberBox(0.1, limits::rate_per_s, 3, tr("VU/s")), "linearity_rate", tr("Up to"))),
      seconds_(named(new NumberBox(1, 3600, 2, tr("s")), "linearity_seconds", tr("Each probe"))),
      banner_(new VerdictBanner("linearity_")), charts_(new ChartGrid) {
    rate_->show_value(600);
    seconds_->show_value(LinearityOptions().seconds);
    QPushButton* start =
        make_button("test_linearity", tr("Test linearity"), tr("Send the probes to the URL above."));
    set_role(*start, "primary");
    QLabel* length = make_label({}, "muted");
    QFrame* controls = make_card(row(
        {make_label(tr("Is it linear?"), "title"), 12, make_label(rate_->accessibleName(), "muted"), rate_, 8,
         make_label(seconds_->accessibleName(), "muted"), seconds_, 8, start, 4, length, Spacer()}));
    setLayout(column({controls, banner_, {charts_, 1}}));

    const auto options = [this] {
        return LinearityOptions{rate_->value(), seconds_->value(),
                                longest_think_s(workspace_.document().plan())};
    };
    const auto show_length = [length, options] {
        length->setText(tr("takes at most %1").arg(format_duration(options().longest_s())));
    };
    connect(seconds_, &NumberBox::valueChanged, this, show_length);
    connect(&workspace_, &Workspace::changed, this, show_length);
    connect(start, &QPushButton::clicked, this, [this, options] { emit test_asked(options()); });
    connect(&workspace_, &Workspace::changed, this,
            [this, controls] { controls->setEnabled(!workspace_.is_busy()); });
    connect(&workspace_.experiments(), &Experiments::linearity_changed, this, &LinearityPage::refresh);
    show_length();
    refresh();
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
                tr("Each probe is drawn as it ends. The Test page shows it live.")};
    }
    return {tr("Can a light test be scaled up?"),
            tr("Only while the server is linear. This sends two loads, x₁ and x₂, apart and together, and "
               "compares the throughput T that each gets.")};
}

void LinearityPage::refresh() {
    const std::optional<bool> linear = workspace_.experiments().linearity().linear;
    banner_->show_words(wording(), {}, !linear ? "card" : *linear ? "good" : "warning");
    charts_->set_charts(linearity_charts(workspace_.experiments().linearity()));
}

Sheet LinearityPage::sheet() const {
    return {wording(), tr("Linearity test"), charts_->shown_charts()};
}

} // namespace kneepoint
