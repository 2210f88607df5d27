#include "core/store/format_1.h"

#include <cmath>

namespace kneepoint {
namespace {

/// In the order of `interval_parts`.
constexpr std::array second_parts{&Second::steps, &Second::blocks};

struct Group {
    std::optional<Cause> failure;
    Nanos latency;
    std::int64_t count;
};

/// Format 1 does not say which failure took how long. Timeouts get the longest latencies.
std::vector<Group> groups_of(const Outcomes& outcomes) {
    std::vector<Group> groups;
    for (const auto& [latency, count] : outcomes.ok_latency.groups()) {
        groups.push_back({std::nullopt, latency, count});
    }
    std::vector<CauseCounts::Entry> causes = outcomes.failures.entries();
    std::ranges::stable_partition(causes, [](const auto& each) { return each.first != Cause::Timeout; });
    auto cause = causes.begin();
    for (auto [latency, left] : outcomes.failed_latency.groups()) {
        while (left > 0 && cause != causes.end()) {
            const std::int64_t count = std::min(left, cause->second);
            groups.push_back({cause->first, latency, count});
            left -= count;
            cause->second -= count;
            cause += cause->second == 0 ? 1 : 0;
        }
    }
    return groups;
}

void add_ended(PartSecond& second, const Outcomes& ended) {
    second.failures += ended.failures;
    if (second.ok > 0) {
        second.mean_ms += static_cast<float>(ended.ok_latency.sum_ms() / second.ok);
    }
}

} // namespace

bool lacks_figures_in_format_1(const Plan& plan) {
    return counts_steps(plan) || !plan.thresholds.empty();
}

Format1Migration::Format1Migration(Run& run) : run_(run) {
    const Plan& plan = run.plan;
    const std::vector<const Node*> requests = load_requests(plan);
    for (std::size_t scenario = 0; const Steps& steps : steps_by_scenario(plan)) {
        double think_s = 0;
        double last_think_s = 0;
        double failed = 0;
        double failed_think_s = 0;
        for (std::size_t step = steps.first; step < steps.first + steps.count; ++step) {
            const auto failed_here = static_cast<double>(outcomes_of(run, {false, step}).failed());
            failed += failed_here;
            failed_think_s += failed_here * think_s;
            last_think_s = requests[step]->request().think.mean_s();
            think_s += last_think_s;
        }
        const int loops = passes_of(plan, scenario);
        states_.back().push_back({from_seconds(loops * think_s - last_think_s),
                                  from_seconds(failed_think_s / std::max(1.0, failed))});
        ++scenario;
    }
}

void Format1Migration::spread(std::int64_t slice, const Outcomes& ended, PartState& state,
                              const Place& place) const {
    // The ends are taken to fall evenly over the slice, or over the second for an imported run's steps.
    const Nanos span = run_.info.imported ? Nanos(std::chrono::seconds(1)) : slice_length;
    for (const auto& [failure, latency, count] : groups_of(ended)) {
        const Nanos last = end_of_slice(slice) - latency - (failure ? state.failed_think : state.ok_think);
        std::int64_t placed = 0;
        for (std::int64_t at = slice_of(last - span + Nanos(1)); placed < count; ++at) {
            const double share = 1 - to_seconds(last - end_of_slice(at)) / to_seconds(span);
            std::int64_t so_far = count;
            if (share < 1) {
                double whole = 0;
                state.carry = std::modf(share * static_cast<double>(count) + state.carry, &whole);
                so_far = std::clamp(static_cast<std::int64_t>(whole), placed, count);
            }
            if (const std::int64_t here = so_far - std::exchange(placed, so_far); here > 0) {
                PartInterval& part = place(at);
                part.started += here;
                part.planned_here.record(failure, latency, here);
            }
        }
    }
}

Intervals Format1Migration::take(std::int64_t slice, const Interval& interval) {
    const auto second_at = [&](std::int64_t at) -> Second& {
        return grown_to(run_.series, at / slices_per_second);
    };
    Intervals planned;
    for (std::size_t kind = 0; kind < interval_parts.size(); ++kind) {
        const auto parts = interval_parts.at(kind);
        for (std::size_t i = 0; i < (interval.*parts).size(); ++i) {
            const Outcomes& ended = (interval.*parts)[i].completed_here;
            add_ended(grown_to(second_at(slice).*second_parts.at(kind), i), ended);
            spread(slice, ended, grown_to(states_.at(kind), i),
                   [&](std::int64_t at) -> PartInterval& { return grown_to(planned[at].*parts, i); });
        }
        for (const auto& [at, addition] : planned) {
            for (std::size_t i = 0; i < (addition.*parts).size(); ++i) {
                grown_to(second_at(at).*second_parts.at(kind), i).begun +=
                    static_cast<std::int32_t>((addition.*parts)[i].begun());
                grown_to(run_.totals.*parts, i) += (addition.*parts)[i];
            }
        }
    }
    return planned;
}

} // namespace kneepoint
