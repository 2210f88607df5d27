#include "core/metrics/run.h"

#include "core/base/format.h"

#include <QObject>

namespace kneepoint {

QString key_of(RunState state) {
    constexpr std::array keys{"running", "finished", "stopped", "unfinished"};
    return keys.at(static_cast<std::size_t>(state));
}

Run make_run(RunInfo info, Plan plan, Series series, Interval totals, std::optional<Predictor> forecast) {
    series.resize(std::max(series.size(), static_cast<std::size_t>(std::ceil(info.duration_s))));
    return {std::move(info), std::move(plan), std::move(series), std::move(totals), std::move(forecast)};
}

const Outcomes& step_outcomes(const Run& run, std::size_t step) {
    static const Outcomes never_reached;
    if (run.plan.requests.size() == 1) {
        return run.totals.completed_here;
    }
    return step < run.totals.steps.size() ? run.totals.steps[step] : never_reached;
}

QString describe_early_end(const RunInfo& info) {
    switch (info.state) {
    case RunState::Stopped:
        return QObject::tr("Stopped after %1").arg(format_duration(info.duration_s));
    case RunState::Unfinished:
        return QObject::tr("Unfinished: cut off after %1").arg(format_duration(info.duration_s));
    default:
        return {};
    }
}

} // namespace kneepoint
