#include "core/experiments/spike_trial.h"

#include "core/stats/descriptive.h"

#include <algorithm>
#include <ranges>

namespace kneepoint {
namespace {

/// The VUs that began in some seconds, and that have ended or were stopped.
struct StartedVus {
    double ok = 0;
    double failed = 0;
    double unended = 0;
    /// Of the ok ones, those in seconds whose median was too slow.
    double slow = 0;

    void add(const Second& second, double slowest_p50_ms) {
        const Second::Side& side = second.planned_here;
        ok += static_cast<double>(side.ok);
        failed += static_cast<double>(side.failures.total_judged());
        unended += static_cast<double>(second.planned() - side.ok - side.failures.total_judged());
        slow += side.latency_ms && side.latency_ms->p50 > slowest_p50_ms ? static_cast<double>(side.ok) : 0;
    }

    double count() const { return ok + failed + unended; }
    bool are_well(double usual_ok_share) const { return ok - slow >= 0.8 * usual_ok_share * count(); }
};

/// The first second from which VUs fared well for `calm_s`, with enough of them to tell.
std::optional<std::size_t> first_calm_second(const Run& run, std::size_t from, const Wellbeing& usual) {
    constexpr double enough_vus = 5;
    const auto end = std::min(run.series.size(), static_cast<std::size_t>(run.info.duration_s));
    for (std::size_t first = from; first < end; ++first) {
        StartedVus vus;
        for (std::size_t i = first; i < end; ++i) {
            if (vus.add(run.series[i], usual.slowest_p50_ms);
                vus.count() == 0 || !vus.are_well(usual.ok_share)) {
                break;
            }
            if (static_cast<double>(i + 1 - first) >= usual.calm_s && vus.count() >= enough_vus) {
                return first;
            }
        }
    }
    return std::nullopt;
}

} // namespace

Wellbeing wellbeing_at(double rate, const Run& ramp, double tolerated_ms) {
    std::vector<const Second*> nearest;
    for (std::size_t i = 0; i < std::min(ramp.series.size(), static_cast<std::size_t>(ramp.info.duration_s));
         ++i) {
        if (ramp.series[i].planned_here.ok > 0 &&
            (nearest.empty() || static_cast<double>(ramp.series[i].planned()) <= 1.1 * rate)) {
            nearest.push_back(&ramp.series[i]);
        }
    }
    StartedVus vus;
    std::vector<double> medians_ms;
    for (const Second* second : nearest | std::views::reverse | std::views::take(3)) {
        vus.add(*second, INFINITY);
        medians_ms.push_back(second->planned_here.latency_ms->p50);
    }
    return nearest.empty()
               ? Wellbeing()
               : Wellbeing{vus.ok / (vus.ok + vus.failed), 1.5 * median(medians_ms) + tolerated_ms};
}

SpikeTrial read_trial(const Run& run, double spike_s, double rate, const Wellbeing& usual) {
    SpikeTrial trial{rate, run.info.duration_s - spike_s};
    const auto calm = first_calm_second(run, static_cast<std::size_t>(std::ceil(spike_s)), usual);
    const std::size_t end = std::min(run.series.size(), static_cast<std::size_t>(run.info.duration_s));
    const Stretch last = before(end, static_cast<std::size_t>(std::ceil(usual.calm_s)));
    for (std::size_t i = calm ? *calm : last.begin, count = 0; i < end && count < last.size(); ++i, ++count) {
        trial.throughput +=
            static_cast<double>((calm ? run.series[i].planned_here : run.series[i].completed_here).ok) /
            static_cast<double>(last.size());
    }
    if (!calm) {
        return trial;
    }
    trial.recovered = true;
    trial.recovery_s = static_cast<double>(*calm) - std::ceil(spike_s);
    // The share that failed in each second adds up to a time that is finer than a second.
    double failing_s = 0;
    for (auto i = static_cast<std::size_t>(std::ceil(spike_s)); i < *calm; ++i) {
        StartedVus vus;
        vus.add(run.series[i], INFINITY);
        failing_s += vus.count() > 0 ? std::max(0.0, 1 - vus.ok / vus.count() / usual.ok_share)
                     : failing_s >= static_cast<double>(i) - std::ceil(spike_s) ? 1
                                                                                : 0;
    }
    trial.failing_s = failing_s > 0 ? std::optional(failing_s) : std::nullopt;
    return trial;
}

} // namespace kneepoint
