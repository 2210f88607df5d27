#include "core/analysis/models/fluid_queue.h"
#include "core/base/format.h"

#include <QObject>

namespace kneepoint {
namespace {

/// A queue whose server slows as its backlog grows.
ModelResponse collapse_response(const Parameters& parameters, const Profile& profile, double timeout_s) {
    Parameters slowing = parameters;
    slowing.burst = 0;
    return fluid_response(slowing, profile, timeout_s);
}

std::vector<Parameters> collapse_starts(const InitialEstimates& initial) {
    std::vector<Parameters> all;
    // A quick collapse hides the top of its capacity, so the fit starts on both sides of the best rate seen.
    for (const double factor : initial.collapses ? std::vector{0.95, 1.1, 1.25} : std::vector{1.0}) {
        constexpr double slight_slowdown = 0.01;
        Parameters& start = all.emplace_back(initial.seen);
        start.capacity = factor * initial.best_rate;
        start.slowdown = std::max(slight_slowdown, (start.capacity / initial.lowest_rate - 1) *
                                                       start.capacity / std::max(1.0, initial.backlog));
    }
    return all;
}

QString describe_collapse(const Parameters& parameters) {
    const double halving_backlog = parameters.capacity / parameters.slowdown;
    const QString rate = format_number(parameters.capacity);
    if (parameters.queue < 1 || halving_backlog > 50 * std::min(parameters.queue, 20 * parameters.capacity)) {
        return QObject::tr("Serves %1 VU/s, and hardly slows as its backlog grows.").arg(rate);
    }
    return QObject::tr("Serves %1 VU/s at best, and half that with %2 waiting.")
        .arg(rate, format_number(halving_backlog));
}

} // namespace

extern const Model collapse_model{
    .name = "collapse",
    .title = QT_TRANSLATE_NOOP("QObject", "collapse"),
    .suits = [](const InitialEstimates& seen) { return seen.collapses; },
    .respond = collapse_response,
    .starts = collapse_starts,
    .free = {&Parameters::capacity, &Parameters::slowdown, &Parameters::queue, &Parameters::proxy_timeout_s},
    .describe = describe_collapse};

} // namespace kneepoint
