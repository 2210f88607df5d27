#include "core/base/format.h"
#include "core/models/model.h"

#include <QObject>

#include <boost/math/special_functions/gamma.hpp>

namespace kneepoint {
namespace {

/// The share of random arrivals that find all `workers` busy, where `offered` would be busy with no limit.
double erlang_b(double workers, double offered) {
    // Far below the capacity the gamma functions overflow, and nothing is lost.
    if (offered < workers - 8 * std::sqrt(workers)) {
        return 0;
    }
    // Far into overload the gamma functions underflow, and the first terms of the series are exact enough.
    if (offered > workers + 20 * std::sqrt(workers) + 200) {
        return 1 - workers / (offered + offered / (offered - workers));
    }
    using Quick = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    return boost::math::gamma_p_derivative(workers + 1, offered, Quick()) /
           boost::math::gamma_q(workers + 1, offered, Quick());
}

/// Workers with no queue. A burst finds them all busy, so VUs are lost well below the capacity.
Response respond(const Parameters& parameters, const Profile& profile, double /*timeout_s*/) {
    const double workers = std::min(parameters.workers, 1e5);
    const auto lost_at = [&](double load) {
        return erlang_b(workers, workers * load * (1 - parameters.failure_share) / parameters.capacity);
    };
    std::vector<double> ok = area_by_second(profile);
    // A long profile reads the slow function from a table.
    constexpr std::size_t table_steps = 256;
    const double step = profile.peak() / table_steps;
    std::vector<double> table;
    for (std::size_t i = 0; ok.size() > table_steps && step > 0 && i <= table_steps + 1; ++i) {
        table.push_back(lost_at(step * static_cast<double>(i)));
    }
    for (std::size_t i = 0; i < ok.size(); ++i) {
        const double load = ok[i] / std::min(1.0, profile.duration_s() - static_cast<double>(i));
        const double place = table.empty() ? 0 : std::min<double>(load / step, table_steps);
        const auto below = static_cast<std::size_t>(place);
        const double lost = table.empty()
                                ? lost_at(load)
                                : std::lerp(table[below], table[below + 1], place - std::floor(place));
        ok[i] *= (1 - parameters.failure_share) * (1 - lost);
    }
    return instant_response(profile, ok);
}

std::vector<Parameters> starts(const Clues& clues) {
    Parameters start = clues.seen;
    start.capacity *= 1.1;
    start.workers = std::max(1.0, start.capacity * start.light_ms.value_or(LatencyFigures()).mean / 1000);
    return {start};
}

QString describe(const Parameters& parameters) {
    if (const double busy = parameters.capacity * parameters.light_ms.value_or(LatencyFigures()).mean / 1000;
        parameters.workers > 10 * busy + 10) {
        return QObject::tr("Serves %1 VU/s, and loses too little below that to be a pool.")
            .arg(format_number(parameters.capacity));
    }
    return QObject::tr("Acts as %1 workers with no queue, which could serve %2 VU/s.")
        .arg(format_number(std::min(parameters.workers, 1e5)), format_number(parameters.capacity));
}

} // namespace

extern const Model pool_model{
    .name = "pool",
    .title = QT_TRANSLATE_NOOP("QObject", "pool"),
    .handicap = [](const Clues& clues, const Parameters&) { return clues.loses_early ? -0.2 : 0.1; },
    .has_no_plateau = true,
    .respond = respond,
    .starts = starts,
    .free = {&Parameters::capacity, &Parameters::workers},
    .describe = describe};

} // namespace kneepoint
