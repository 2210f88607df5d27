#include "ui/results/recovery_page.h"

#include "core/base/format.h"
#include "core/experiments/recovery_wording.h"
#include "core/plan/limits.h"
#include "ui/charts/chart_grid.h"
#include "ui/charts/recovery_charts.h"
#include "ui/charts/verdict_banner.h"
#include "ui/kit/number_box.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QLabel>
#include <QPushButton>

namespace kneepoint {
namespace {

const double length_in_paces = RecoveryOptions{.seconds = 1}.longest_s();

} // namespace

RecoveryPage::RecoveryPage(Workspace& workspace)
    : workspace_(workspace), ceiling_(named(new NumberBox(1, limits::rate_per_s, 3, tr("VU/s")),
                                            "recovery_ceiling", tr("Never send more than"))),
      length_(named(new NumberBox(length_in_paces, 3600 * length_in_paces, 0, tr("s")), "recovery_length",
                    tr("Take at most"))),
      client_(make_paragraph({}, "caption")), banner_(new VerdictBanner("recovery_")),
      charts_(new ChartGrid) {
    ceiling_->show_value(1200);
    length_->show_value(RecoveryOptions().longest_s());
    QPushButton* start = make_button("test_recovery", tr("Test recovery"),
                                     tr("Find the capacity, and then send a few short spikes."));
    set_role(*start, "primary");
    controls_ =
        make_card(column({row({make_label(ceiling_->accessibleName(), "muted"), ceiling_, 8,
                               make_label(length_->accessibleName(), "muted"), length_, 8, start, Spacer()}),
                          client_},
                         4),
                  {14, 6, 14, 6});
    QWidget* lesson = make_card(
        column(
            {make_label(tr("Does it come back after a spike?"), "title"),
             make_paragraph(tr(
                 "A server may stay down long after a spike, under a load that it served with ease before. "
                 "It works on requests whose clients have given up, and their retries take the rest. This "
                 "test overloads it briefly, several times, and finds the load below which it recovers."))},
            4),
        {14, 8, 14, 8});
    setLayout(column({make_scroller(make_holder(column({lesson, controls_, banner_, {charts_, 1}})))}));

    connect(start, &QPushButton::clicked, this, [this] { emit test_asked(options()); });
    connect(&workspace_, &Workspace::changed, this, &RecoveryPage::invalidate);
}

RecoveryOptions RecoveryPage::options() const {
    return recovery_options(workspace_.document().plan(), ceiling_->value(),
                            length_->value() / length_in_paces);
}

void RecoveryPage::prepare() {
    ceiling_->show_value(workspace_.proposed_ceiling());
    reveal(*ceiling_);
}

Wording RecoveryPage::wording() const {
    const Experiments& experiments = workspace_.experiments();
    const SpikeRecovery& result = experiments.recovery();
    if (!result.wording.headline.isEmpty()) {
        return {result.wording.headline,
                tr("%1 Measured on %2").arg(result.wording.detail, experiments.recovery_target())};
    }
    if (!experiments.current() || result.options.max_rate == 0) {
        return {};
    }
    const SharedReport& probe = experiments.current()->probe;
    return {
        (probe ? probe->run.info.name : tr("Starting")) + "…",
        (result.trials.empty() ? QString() : tr("The last spike, %1. ").arg(describe(result.trials.back()))) +
            tr("Each spike is drawn as it ends. The Overview shows it live.")};
}

void RecoveryPage::refresh() {
    const SpikeRecovery& result = workspace_.experiments().recovery();
    const auto [timeout_s, retry] = options().patience;
    client_->setText((retry.times > 0 ? tr("The plan's requests give up after %1, and retries are set to %2.")
                                            .arg(format_duration(timeout_s))
                                            .arg(retry.times)
                                      : tr("The plan's requests give up after %1, and are not retried.")
                                            .arg(format_duration(timeout_s))) +
                     ' ' + tr("Set both as real clients have them, in each request's Options."));
    controls_->setEnabled(!workspace_.is_busy());
    banner_->setVisible(!wording().headline.isEmpty());
    banner_->show_words(wording(), {}, !result.metastable ? "card" : *result.metastable ? "warning" : "good");
    charts_->set_charts(recovery_charts(result));
}

Sheet RecoveryPage::sheet() const {
    return {wording(), tr("Recovery test"), charts_->shown_charts()};
}

} // namespace kneepoint
