#include "core/run/live_analysis.h"

#include <QObject>

namespace kneepoint {

bool LiveAnalysis::is_due(const Collector& collector) const {
    // While an agent is silent no slice is completed, but the report must still come, to tell the user so.
    const bool has_new_slice = slice_of(collector.reported_until()) > analysed_slice_;
    return Clock::now() >= next_update_ + std::chrono::seconds(has_new_slice ? 0 : 1);
}

void LiveAnalysis::update(const RunInfo& info, const Plan& plan, Collector& collector,
                          const std::vector<MetricSource>& sources) {
    const Clock::time_point began = Clock::now();
    analysed_slice_ = slice_of(collector.reported_until());
    // The report of a day's run takes some 80 MB, so the old one is freed first.
    report_.reset();
    Run run = make_run(info, plan, collector.series(), collector.totals(), forecast_, collector.watched());
    run.sources = sources;
    report_ = analyse(std::move(run));
    for (const ThresholdResult& each : report_->thresholds) {
        if (each.threshold.abort && each.fails_clearly && abort_note_.isEmpty()) {
            abort_note_ = QObject::tr("The run was ended early, to spare the server: %1").arg(describe(each));
        }
    }
    // A long run is analysed less often, so that this never takes over a tenth of a core from the load.
    next_update_ = began + 10 * (Clock::now() - began);
}

} // namespace kneepoint
