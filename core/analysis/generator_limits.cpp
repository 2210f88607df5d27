#include "core/analysis/generator_limits.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace kneepoint {
namespace {

/// A busy machine's ordinary delays stay below this limit, which applies to the latest tenth of a second's
/// VUs.
constexpr double max_lateness_ms = 50;
/// Users wait for their responses, so a thread that is busier than this holds them back.
constexpr double max_busy = 0.9;
/// Once checks hold up this share of a second's requests, its p95 is ours and not the server's.
constexpr double max_held_up_share = 0.05;

/// The requests of all steps, as running sums: element i covers the seconds before second i.
class RequestSums {
public:
    struct Sum {
        std::int64_t begun = 0;
        std::int64_t ended = 0;
        std::int64_t ok = 0;
        std::int64_t timed_out = 0;
    };

    explicit RequestSums(const Run& run) : sums_(1) {
        const std::size_t steps = step_count(run.plan);
        sums_.reserve(run.series.size() + 1);
        for (const Second& second : run.series) {
            Sum sum = sums_.back();
            for (std::size_t step = 0; step < steps; ++step) {
                const PartSecond own = part_second(run, second, {false, step});
                sum.begun += own.begun;
                sum.ended += own.ok + own.failures.total();
                sum.ok += own.ok;
                sum.timed_out += own.failures.of(Cause::Timeout);
            }
            sums_.push_back(sum);
        }
    }

    /// The sum over the seconds from `begin` up to, not including, `end`.
    std::int64_t between(std::size_t begin, std::size_t end, std::int64_t Sum::*count) const {
        return before(end).*count - before(begin).*count;
    }
    std::int64_t in_flight_before(std::size_t second) const {
        return before(second).begun - before(second).ended;
    }

private:
    const Sum& before(std::size_t second) const { return sums_[std::min(second, sums_.size() - 1)]; }

    std::vector<Sum> sums_;
};

/// Whether most of the requests that held the connections in second `index` went on to time out. More
/// connections would then only have hung too.
bool server_hung(const Run& run, const RequestSums& sums, std::size_t index) {
    using Sum = RequestSums::Sum;
    const std::size_t all_ended = index + 1 + static_cast<std::size_t>(std::ceil(run.plan.timeout_s));
    const std::int64_t holders = std::max({sums.in_flight_before(index), sums.in_flight_before(index + 1),
                                           std::int64_t{run.series[index].health.connections}});
    if (2 * sums.between(index, all_ended, &Sum::timed_out) > holders) {
        return true;
    }
    // A live or stopped run has not seen these requests end, so a server that has gone silent counts as hung.
    const bool end_unseen =
        run.info.state != RunState::Finished && static_cast<double>(all_ended) > run.info.observed_s;
    return end_unseen && holders > 0 && sums.between(index, all_ended, &Sum::ok) == 0;
}

/// The limit that dropped or ended most of the second's VUs, if any did.
std::optional<Drop> commonest_limit(const Second& second) {
    if (second.dropped.total() == 0 && second.planned_here.failures.entries().empty() &&
        second.completed_here.failures.entries().empty()) {
        return std::nullopt;
    }
    std::map<Drop, std::int64_t> counts;
    for (const Drop reason : all_drops) {
        counts[reason] = second.dropped[reason];
    }
    for (const auto& [limit, cause] : limit_causes) {
        counts[limit] +=
            std::max(second.planned_here.failures.of(cause), second.completed_here.failures.of(cause));
    }
    const auto [limit, count] =
        *std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; });
    return count > 0 ? std::optional(limit) : std::nullopt;
}

bool fell_behind(const Run& run, const RequestSums& sums, std::size_t index) {
    const Second& second = run.series[index];
    const Health& health = second.health;
    const auto ended = static_cast<double>(sums.between(index, index + 1, &RequestSums::Sum::ended));
    return second.dropped[Drop::Late] > 0 || health.lateness_p90_ms > max_lateness_ms || health.stalled > 0 ||
           health.held_up > max_held_up_share * ended || (is_closed(run.plan) && health.busiest > max_busy);
}

} // namespace

std::vector<std::optional<Drop>> generator_limits(const Run& run) {
    double lost_from_s = INFINITY;
    for (const AgentRecord& agent : run.info.agents) {
        lost_from_s = std::min(lost_from_s, agent.lost_from_s.value_or(INFINITY));
    }
    const RequestSums sums(run);
    std::vector<std::optional<Drop>> limits(run.series.size());
    for (auto i = static_cast<std::size_t>(run.plan.warmup_s); i < limits.size(); ++i) {
        const std::optional<Drop> commonest = commonest_limit(run.series[i]);
        if (static_cast<double>(i + 1) > lost_from_s) {
            limits[i] = Drop::AgentLost;
        } else if (commonest && (commonest == Drop::Unchecked || !server_hung(run, sums, i))) {
            limits[i] = commonest;
        } else if (fell_behind(run, sums, i)) {
            limits[i] = Drop::Late;
        }
    }
    return limits;
}

std::optional<GeneratorLimit> summarise(const std::vector<std::optional<Drop>>& limits) {
    const auto first = std::ranges::find_if(limits, [](const auto& limit) { return limit.has_value(); });
    if (first == limits.end()) {
        return std::nullopt;
    }
    std::map<Drop, int> seconds;
    for (const auto& limit : limits) {
        if (limit) {
            ++seconds[*limit];
        }
    }
    return GeneratorLimit{
        std::ranges::max_element(seconds, {}, [](const auto& each) { return each.second; })->first,
        static_cast<double>(first - limits.begin()),
        static_cast<int>(std::ssize(limits) - std::ranges::count(limits, std::optional<Drop>()))};
}

} // namespace kneepoint
