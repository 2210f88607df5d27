#include "core/analysis/step_groups.h"

#include "core/stats/descriptive.h"

#include <numeric>

namespace kneepoint {
namespace {

/// Whether `step` waits in these seconds, and `other` much less than it would if they shared a resource. In
/// one queue all wait alike, and on one processor in proportion to their work.
bool waits_alone(const ObservedStep& step, const ObservedStep& other, Stretch block) {
    constexpr double factor = 2.25;
    constexpr double min_wait_s = 0.02;
    constexpr double min_pairs = 3;
    double pairs = 0;
    double own_s = 0;
    double others_s = 0;
    for (std::size_t i = block.begin; i < block.end; ++i) {
        const double weight =
            std::min(step.mean(&Tick::done, step.around(i)), other.mean(&Tick::done, other.around(i)));
        pairs += weight;
        own_s += weight * step.ticks[i].wait_s;
        others_s += weight * other.ticks[i].wait_s;
    }
    const double expected_s = own_s * std::min(1.0, other.service_s / step.service_s);
    // In a drain, old requests of one step end beside new ones of another.
    constexpr double draining = 0.5;
    return step.ticks[block.end - 1].backlog >= draining * step.ticks[block.begin].backlog &&
           pairs >= min_pairs &&
           expected_s >
               factor * others_s + pairs * std::max(min_wait_s, other.service_s * (1 + other.dispersion));
}

/// Whether the second step is saturated where the first is, and neither waits without the other.
bool saturate_together(const ObservedStep& first, const ObservedStep& second) {
    constexpr std::size_t block_windows = 3;
    constexpr int blocks_per_accident = 20;
    const std::size_t length = block_windows * std::max(first.window, second.window);
    int comparable = 0;
    int together = 0;
    int alone = 0;
    for (std::size_t i = 0; i < first.ticks.size(); ++i) {
        const Tick& other = second.ticks[i];
        if (first.ticks[i].saturated() && other.done + other.failed + other.backlog > 0) {
            ++comparable;
            together += other.saturated() ? 1 : 0;
        }
        if (const Stretch block = before(i + 1, length); (i + 1) % length == 0 && !other.excluded) {
            alone += waits_alone(first, second, block) || waits_alone(second, first, block) ? 1 : 0;
        }
    }
    return 2 * together > comparable && alone <= comparable / static_cast<int>(length) / blocks_per_accident;
}

} // namespace

std::vector<StepGroup> group_steps(const Observation& seen) {
    std::vector<std::pair<double, std::size_t>> worst_first;
    for (std::size_t i = 0; i < seen.steps.size(); ++i) {
        const ObservedStep& step = seen.steps[i];
        double suffered = 0;
        for (const Tick& tick : step.ticks) {
            suffered += tick.saturated() ? 1 + tick.backlog + tick.failed : 0;
        }
        if (suffered > 0 && step.visits > 0) {
            worst_first.emplace_back(-suffered, i);
        }
    }
    std::ranges::sort(worst_first);
    std::vector<StepGroup> groups;
    for (const auto& entry : worst_first) {
        const auto group = std::ranges::find_if(groups, [&](const StepGroup& each) {
            return saturate_together(seen.steps[each.front()], seen.steps[entry.second]);
        });
        (group == groups.end() ? groups.emplace_back() : *group).push_back(entry.second);
    }
    return groups;
}

StepGroup behind_limiter(const Observation& seen, StepGroup steps, Stretch episode) {
    constexpr double steadier = 0.8;
    constexpr std::size_t max_blocks = 30;
    const std::size_t length = std::max(seen.steps[steps.front()].window, episode.size() / max_blocks);
    const auto scatter_of = [&](const StepGroup& group) {
        std::vector<double> sums;
        for (Stretch block{episode.begin + length, episode.begin + 2 * length};
             block.end + length <= episode.end; block = {block.end, block.end + length}) {
            sums.push_back(
                std::transform_reduce(group.begin(), group.end(), 0.0, std::plus(),
                                      [&](std::size_t k) { return seen.steps[k].sum(&Tick::done, block); }));
        }
        return sums.size() < 3 ? 0 : variance(sums);
    };
    for (std::size_t k = seen.steps.size(); k-- > 0;) {
        StepGroup more = steps;
        more.push_back(k);
        if (std::ranges::count(steps, k) == 0 && seen.steps[k].visits > 0 &&
            scatter_of(more) < steadier * scatter_of(steps)) {
            steps = more;
        }
    }
    return steps;
}

} // namespace kneepoint
