#include "core/base/format.h"
#include "core/models/fluid_queue.h"

#include <QObject>

namespace kneepoint {
namespace {

/// A queue whose server slows as its backlog grows.
Response respond(const Parameters& parameters, const Profile& profile, double timeout_s) {
    Parameters slowing = parameters;
    slowing.burst = 0;
    return fluid_response(slowing, profile, timeout_s);
}

std::vector<Parameters> starts(const Clues& clues) {
    // A collapsing server's plateau is the floor that it fell to, so its best two seconds are tried too.
    double best = 0;
    for (std::size_t i = 1; i < clues.series.size(); ++i) {
        best = std::max(best, static_cast<double>(clues.series[i - 1].completed_here.ok +
                                                  clues.series[i].completed_here.ok) /
                                  2);
    }
    std::vector<Parameters> all;
    std::vector<std::pair<double, double>> guesses{{clues.seen.capacity, 0.05}};
    // A quick collapse shows little of the capacity above its floor, so a clear one gets more starts.
    for (const double factor : clues.sinks ? std::vector{0.95, 1.1, 1.25} : std::vector{1.0}) {
        const double capacity = factor * best;
        const bool has_floor = clues.served_when_full > 0 && clues.served_when_full < 0.95 * capacity;
        guesses.emplace_back(capacity, has_floor ? (capacity / clues.served_when_full - 1) * capacity /
                                                       clues.most_waiting
                                                 : factor * factor);
    }
    for (const auto& [capacity, slowdown] : guesses) {
        Parameters& start = all.emplace_back(clues.seen);
        start.capacity = std::max(capacity, 0.1);
        start.slowdown = slowdown;
        start.queue = clues.most_waiting;
    }
    return all;
}

/// A slight slowdown can fit any hiccup, and is no collapse.
double handicap(const Clues& clues, const Parameters& fitted) {
    const double backlog = std::min(fitted.queue, clues.most_in_flight);
    const bool slows_clearly = fitted.slowdown * backlog / fitted.capacity > 0.2;
    return !slows_clearly ? INFINITY : clues.sinks ? -0.1 : 0.4;
}

QString describe(const Parameters& parameters) {
    const double halving_backlog = parameters.capacity / parameters.slowdown;
    const QString rate = format_number(parameters.capacity);
    if (parameters.queue < 1 || halving_backlog > 50 * std::min(parameters.queue, 20 * parameters.capacity)) {
        return QObject::tr("Serves %1 VU/s, and hardly slows as its backlog grows.").arg(rate);
    }
    return QObject::tr("Serves %1 VU/s at best, and half that with %2 waiting.")
        .arg(rate, format_number(halving_backlog));
}

} // namespace

extern const Model collapse_model{.name = "collapse",
                                  .title = QT_TRANSLATE_NOOP("QObject", "collapse"),
                                  .handicap = handicap,
                                  .has_no_plateau = true,
                                  .respond = respond,
                                  .starts = starts,
                                  .free = {&Parameters::capacity, &Parameters::slowdown, &Parameters::queue},
                                  .describe = describe};

} // namespace kneepoint
