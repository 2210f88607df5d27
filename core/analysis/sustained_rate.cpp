#include "core/analysis/sustained_rate.h"

#include "core/analysis/machine_noise.h"
#include "core/analysis/throttling.h"

namespace kneepoint {
namespace {

/// A rate is sustained once it has lasted this long, in seconds and in response times.
constexpr double min_length = 3;
/// Where the load itself is a matter of chance, it takes this many VUs to know it within a twentieth.
constexpr double min_random_vus = 400;

/// Sums over stretches in constant time.
class Sums {
public:
    Sums(std::size_t seconds, const auto& amount_in) {
        for (std::size_t i = 0; i < seconds; ++i) {
            sums_.push_back(sums_.back() + amount_in(i));
        }
    }

    double over(Stretch stretch) const { return sums_[stretch.end] - sums_[stretch.begin]; }
    double mean_over(Stretch stretch) const { return over(stretch) / static_cast<double>(stretch.size()); }
    /// The first end at which the sum from `begin` is `amount`, or one past the last second.
    std::size_t end_for(std::size_t begin, double amount) const {
        return std::ranges::lower_bound(sums_, sums_[begin] + amount) - sums_.begin();
    }

private:
    std::vector<double> sums_{0};
};

} // namespace

std::optional<double> sustained_rate(const Run& run, const Observation& seen,
                                     const std::vector<Bottleneck>& bottlenecks) {
    const std::vector<Tick>& ticks = seen.vus.ticks;
    const std::size_t seconds = std::min(seen.load.size(), ticks.size());
    const auto lag = static_cast<std::size_t>(std::llround(seen.vu_length_s));
    const double latency_s = std::ranges::max(seen.steps, {}, &RequestFlow::latency_s).latency_s;
    const double room_s = static_cast<double>(seconds) - static_cast<double>(lag);
    if (room_s < std::max(1.0, (min_length - 1) * latency_s)) {
        return std::nullopt;
    }
    // A server that pauses is quicker between its pauses than it can be for good.
    const double period_s = bottlenecks.empty() ? 0 : period_of(bottlenecks.front().stalls).value_or(0);
    const auto min_s = static_cast<std::size_t>(
        std::min(room_s, std::ceil(std::max(period_s, min_length * std::max(1.0, latency_s)))));
    const Sums load(seconds, [&](std::size_t i) { return seen.load[i]; });
    const Sums done(seconds, [&](std::size_t i) { return ticks[i].done; });
    const Sums unusable(seconds, [&](std::size_t i) { return ticks[i].excluded || ticks[i].refuses; });
    const Sums waiting(seconds, [&](std::size_t i) { return ticks[i].waits; });
    const bool is_random = run.info.imported || has_measured_load(run.plan) || is_closed(run.plan);
    // A short run still gets a few stretches to choose from.
    const double vus_needed =
        std::min<double>(is_random ? min_random_vus : min_vus, done.over({0, seconds}) / 3);

    const std::size_t throttled_until = last_throttled(seen, seconds);

    std::optional<double> best;
    for (std::size_t begin = 0; begin + lag + min_s <= seconds; ++begin) {
        const Stretch served{begin + lag,
                             std::max(begin + lag + min_s, done.end_for(begin + lag, vus_needed))};
        if (served.end > seconds) {
            break;
        }
        const Stretch whole{begin, served.end};
        double rate = std::min({load.mean_over({begin, begin + served.size()}), load.mean_over(served),
                                load.mean_over(whole), done.mean_over(served)});
        // What is served before throttling may have come out of the allowance that was then missing.
        rate = std::min(rate, done.mean_over({served.begin, std::max(served.end, throttled_until)}));
        if (unusable.over(whole) > 0 || rate <= best.value_or(0)) {
            continue;
        }
        // A rare step hardly shows in the count of VUs, so once it waits at all, its own count sets the rate.
        for (const ObservedStep& step : seen.steps) {
            constexpr double some_wait = 0.1;
            const Stretch pooled{step.around(begin).begin, step.around(whole.end).end};
            if (step.window > 1 && step.visits > 0 &&
                step.mean(&Tick::wait_s, whole) >
                    (some_wait + step.dispersion) * step.latency_s + machine_noise_s) {
                rate = std::min(rate, step.mean(&Tick::done, pooled) / step.visits);
            }
        }
        // A server on the edge may have been lucky with its work, and a backlog that grew shows that it was
        // over it.
        for (const Bottleneck& bottleneck : bottlenecks) {
            const RequestFlow& flow = bottleneck.flow;
            const double chance = std::sqrt(flow.dispersion * flow.unit * done.over(served));
            const double growth =
                flow.ticks[whole.end - 1].backlog - (begin > 0 ? flow.ticks[begin - 1].backlog : 0);
            if (growth >
                beyond_chance * (flow.unit + std::sqrt(flow.unit * rate * flow.latency_s)) + chance) {
                rate = 0;
            } else if (waiting.over(whole) > 0) {
                rate =
                    std::min(rate, done.mean_over(served) - 2 * chance / static_cast<double>(served.size()));
            }
        }
        best = rate > best.value_or(0) ? rate : best;
    }
    return best;
}

} // namespace kneepoint
