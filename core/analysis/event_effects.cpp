#include "core/analysis/event_effects.h"

#include <span>

namespace kneepoint {
namespace {

/// How the server did in the seconds before an event.
struct Before {
    double served_share = 1;
    double failed_share = 0;
    bool slow = false;
    /// Where the server is overloaded anyway, the most ok VUs that can be expected of a second. Only
    /// throughput is then compared.
    std::optional<double> max_served;
};

/// An event is compared with this many seconds before it.
constexpr std::size_t usual_seconds = 5;
/// An event's effect is over once this many seconds in a row are normal.
constexpr std::size_t normal_seconds = 3;
/// Trouble that starts later than this after an event is not put down to the event.
constexpr std::size_t max_delay_s = 15;
/// Smaller losses of throughput, and rises in failures, are a busy machine's noise.
constexpr double min_dip = 0.03;
constexpr double min_failed_share = 0.01;

std::optional<Before> state_before(const RequestFlow& vus, std::size_t end) {
    const Stretch recent = before(end, usual_seconds);
    const double done = vus.sum(&Tick::done, recent);
    const double demand = vus.sum(&Tick::demand, recent);
    const double failed = vus.sum(&Tick::failed, recent);
    if (done == 0 || demand == 0) {
        return std::nullopt;
    }
    const auto slow =
        std::ranges::count_if(std::span(vus.ticks).subspan(recent.begin, recent.size()), &Tick::waits);
    return Before{std::min(1.0, done / demand), failed / (done + failed),
                  2 * static_cast<std::size_t>(slow) > recent.size()};
}

/// The share of its usual throughput that a second lacks, or zero where that is within chance.
double shortfall(const Tick& tick, const Before& usual, const RequestFlow& vus) {
    const double due = std::min(tick.demand * usual.served_share, usual.max_served.value_or(INFINITY));
    const double chance =
        min_dip * due + beyond_chance * std::sqrt(2 * due * vus.latency_s + usual.failed_share * due + 0.3);
    return !tick.excluded && due - tick.done > chance ? 1 - tick.done / due : 0;
}

bool is_normal(const Tick& tick, const Before& usual, const RequestFlow& vus) {
    const double ended = tick.done + tick.failed;
    const bool failing = tick.failed > (usual.failed_share + min_failed_share) * ended +
                                           beyond_chance * std::sqrt(usual.failed_share * ended);
    return tick.excluded || ((usual.max_served || (!failing && (usual.slow || !tick.waits))) &&
                             shortfall(tick, usual, vus) == 0);
}

/// The first second from `from` on that starts three normal ones, or normal ones up to the end.
std::optional<std::size_t> back_to_normal(std::span<const Tick> ticks, const RequestFlow& vus,
                                          const Before& usual, std::size_t from) {
    std::size_t streak = 0;
    std::size_t next = from;
    for (; next < ticks.size() && streak < normal_seconds; ++next) {
        streak = is_normal(ticks[next], usual, vus) ? streak + 1 : 0;
    }
    return streak > 0 ? std::optional(next - streak) : std::nullopt;
}

} // namespace

std::vector<EventEffect> event_effects(const Run& run, const RequestFlow& vus,
                                       const std::vector<Stretch>& overloads) {
    const std::vector<Event>& events = run.plan.events;
    const auto ticks =
        std::span(vus.ticks).first(std::min(vus.ticks.size(), static_cast<std::size_t>(run.info.duration_s)));
    const auto second_of = [&](double time_s) {
        return std::min(ticks.size(), static_cast<std::size_t>(time_s));
    };
    std::vector<EventEffect> effects;
    std::optional<Before> normal;
    for (std::size_t i = 0; i < events.size() && events[i].time_s <= run.info.duration_s; ++i) {
        EventEffect& effect = effects.emplace_back(
            EventEffect{events[i], run.info.command_faults.value(static_cast<qsizetype>(i))});
        const std::size_t begin = second_of(events[i].time_s);
        auto just_before = state_before(vus, begin);
        normal = normal ? normal : just_before;
        if (!normal || begin == ticks.size()) {
            continue;
        }
        const std::size_t end =
            std::max(begin + 1, i + 1 < events.size() ? second_of(events[i + 1].time_s) : ticks.size());
        const std::size_t latest_onset = std::min(end, begin + max_delay_s);
        Before usual = *normal;
        const auto first_trouble = [&] {
            std::size_t second = begin;
            while (second < latest_onset && is_normal(ticks[second], usual, vus)) {
                ++second;
            }
            return second;
        };
        std::size_t onset = first_trouble();
        effect.in_overload =
            just_before && std::ranges::any_of(overloads, [&](const Stretch& overload) {
                return onset < latest_onset && onset + 2 >= overload.begin && onset < overload.end;
            });
        if (effect.in_overload) {
            usual.max_served = just_before->max_served = ticks[begin - 1].done;
            onset = first_trouble();
        }
        effect.dip = 0;
        effect.disturbed = onset < latest_onset;
        const auto recovered = effect.disturbed ? back_to_normal(ticks, vus, usual, onset) : begin;
        if (recovered) {
            effect.recovery_s = std::max(0.0, static_cast<double>(*recovered) - events[i].time_s);
        }
        for (std::size_t second = onset; just_before && second < std::min(end, recovered.value_or(end));
             ++second) {
            effect.dip = std::max(*effect.dip, shortfall(ticks[second], *just_before, vus));
        }
    }
    return effects;
}

} // namespace kneepoint
