#include "core/analysis/measured_passes.h"

#include "core/analysis/flow.h"
#include "core/analysis/observation.h"
#include "core/stats/descriptive.h"

namespace kneepoint {
namespace {

/// A figure as the ratio of two sums.
struct Ratio {
    double amount = 0;
    double count = 0;
};

/// `ratio_in` gives one second's sums. With `is_biased`, load is known to change the figure.
std::optional<MeasuredFigures::Figure> light_figure(const Run& run, const std::vector<bool>& light,
                                                    bool is_biased,
                                                    const std::function<Ratio(const Second&)>& ratio_in) {
    Ratio whole;
    Ratio calm;
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        const Ratio own = ratio_in(run.series[i]);
        whole = {whole.amount + own.amount, whole.count + own.count};
        if (i < light.size() && light[i]) {
            calm = {calm.amount + own.amount, calm.count + own.count};
        }
    }
    if (whole.count == 0) {
        return std::nullopt;
    }
    const double overall = whole.amount / whole.count;
    const double expected = overall * calm.count;
    const bool differs = is_biased || std::abs(calm.amount - expected) >
                                          beyond_chance * std::sqrt(expected * std::max(1.0, overall));
    const bool only_light = calm.count > 0 && differs;
    const Ratio used = only_light ? calm : whole;
    const double value = used.amount / used.count;
    double squares = 0;
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        const Ratio own = !only_light || (i < light.size() && light[i]) ? ratio_in(run.series[i]) : Ratio();
        squares += std::pow(own.amount - value * own.count, 2);
    }
    return {{value, used.amount > 0 ? std::sqrt(squares) / used.amount : 0}};
}

double begun(const Second& second, std::size_t block) {
    return block < second.blocks.size() ? second.blocks[block].begun : 0;
}

/// Whether a loop that the plan does not call a poll acted as one.
bool waits_for_server(const Run& run, const Node& loop, std::size_t block) {
    const Outcomes& ended = outcomes_of(run, {true, block});
    std::int64_t ran_out = ended.failures.of(Cause::Check);
    for (const Node* request : requests_in(loop)) {
        ran_out -= outcomes_of(run, part_of(run.plan, *request)).failures.of(Cause::Check);
    }
    // The first fifth of its passes, against all of them. Those that are under way have not had all their
    // rounds.
    Ratio early;
    Ratio whole;
    for (const Second& second : run.series) {
        whole = {whole.amount + begun(second, block + 1), whole.count + begun(second, block)};
        early = early.count < static_cast<double>(ended.ok() + ended.failed()) / 5 ? whole : early;
    }
    constexpr double min_growth = 1.5;
    return ran_out > ended.ok() / 50 ||
           (2 * early.count >= min_vus &&
            whole.amount * early.count > min_growth * early.amount * whole.count);
}

/// `plan` has the same blocks as the run's.
std::vector<MeanPass> passes_as_measured(const Plan& plan, const Run& run,
                                         const std::function<double(std::size_t)>& latency_s,
                                         const std::vector<bool>& light) {
    const std::vector<Block> blocks = blocks_of(plan);
    const auto index_of = [&](const Node& node) -> std::size_t {
        return std::ranges::find(blocks, &node, &Block::node) - blocks.begin();
    };
    const auto figure = [&](const Node& node) -> std::optional<MeasuredFigures::Figure> {
        const std::size_t own = index_of(node);
        if (own == blocks.size()) {
            return std::nullopt;
        }
        if (node.as<Branch>() != nullptr) {
            const std::vector<Node>& branches = parent_of(plan, node.id)->children;
            const std::array both{index_of(branches.front()), index_of(branches.back())};
            return light_figure(run, light, false, [&](const Second& second) {
                return Ratio{begun(second, own), begun(second, both[0]) + begun(second, both[1])};
            });
        }
        const bool is_time = node.as<Pause>() != nullptr || node.as<Pace>() != nullptr;
        // A pace shortens as responses slow down, and a failure cuts a loop short.
        const Outcomes& ended = outcomes_of(run, {true, own});
        const bool was_cut = node.as<Loop>() != nullptr && ended.failed() > ended.ok() / 50;
        return light_figure(run, light, is_time || was_cut, [&](const Second& second) {
            const double count = begun(second, own);
            return Ratio{!is_time    ? begun(second, own + 1)
                         : count > 0 ? count * second.blocks[own].mean_ms / 1000
                                     : 0,
                         count};
        });
    };
    std::map<const Node*, std::optional<MeasuredFigures::Figure>> known;
    return mean_passes(plan, {latency_s, [&](const Node& node) {
                                  return known.contains(&node) ? known[&node] : known[&node] = figure(node);
                              }});
}

/// A quantile of the step's medians in those seconds, or 0 if it never succeeded in them.
double median_latency_s(const Run& run, std::span<const Second> seconds, std::size_t step, double share) {
    std::vector<double> medians_ms;
    for (const Second& second : seconds) {
        const PartSecond own = step < second.steps.size()          ? second.steps[step]
                               : second.steps.empty() && step == 0 ? part_second(run, second, {})
                                                                   : PartSecond();
        if (own.ok > 0) {
            medians_ms.push_back(own.p50_ms);
        }
    }
    return medians_ms.empty() ? 0 : quantile(medians_ms, share) / 1000;
}

} // namespace

std::vector<MeanPass> measured_passes(const Run& run, const std::function<double(std::size_t)>& latency_s,
                                      const std::vector<bool>& light) {
    return passes_as_measured(run.plan, run, latency_s, light);
}

bool has_same_parts(const Plan& one, const Plan& other) {
    const auto kind = [](const Block& block) { return block.node->content.index(); };
    return step_count(one) == step_count(other) &&
           std::ranges::equal(blocks_of(one), blocks_of(other), {}, kind, kind);
}

VuSize light_vu_size(const Run& run, const Plan& plan, const std::vector<bool>& light) {
    constexpr double quickest = 0.1;
    const auto quick_s = [&](std::size_t step) { return median_latency_s(run, run.series, step, quickest); };
    return vu_size_of(plan, passes_as_measured(plan, run, quick_s, light));
}

std::optional<VuSize> vu_size_near(double rate, const Run& run, const std::vector<bool>& light) {
    constexpr double almost = 0.85;
    const auto second_at = [&](double level) {
        return std::min<std::size_t>(run.series.size(),
                                     std::lround(run.profile.first_time_at_least(level).value_or(0)));
    };
    const std::size_t from = second_at(almost * rate);
    const std::size_t to = second_at(rate);
    if (from >= to) {
        return std::nullopt;
    }
    const auto latency_s = [&](std::size_t step) {
        return median_latency_s(run, std::span(run.series).subspan(from, to - from), step, 0.5);
    };
    return vu_size_of(run.plan, passes_as_measured(run.plan, run, latency_s, light));
}

std::vector<Part> analysed_parts(const Run& run) {
    const Plan& plan = run.plan;
    const std::vector<const Node*> requests = load_requests(plan);
    std::vector<Part> parts;
    parts.reserve(requests.size());
    for (std::size_t step = 0; step < requests.size(); ++step) {
        parts.push_back({false, step});
    }
    for (std::size_t index = 0; const Block& block : blocks_of(plan)) {
        if (const auto* loop = block.node->as<Loop>();
            loop != nullptr && !block.is_round &&
            (loop->is_poll() || waits_for_server(run, *block.node, index))) {
            const auto is_in_inner_loop = [&](const Node* request) {
                const Node* holder = request;
                while (holder->as<Loop>() == nullptr) {
                    holder = parent_of(plan, holder->id);
                }
                return holder != block.node;
            };
            std::vector<const Node*> own = requests_in(*block.node);
            if (std::erase_if(own, is_in_inner_loop); !own.empty()) {
                parts[std::ranges::find(requests, own.back()) - requests.begin()] = {true, index};
            }
        }
        ++index;
    }
    return parts;
}

std::vector<std::vector<PartSecond>> analysed_seconds(const Run& run) {
    std::vector<std::vector<PartSecond>> steps;
    std::ranges::transform(analysed_parts(run), std::back_inserter(steps),
                           [&](const Part& part) { return seconds_of(run, part); });
    for (const Cause cause : {Cause::Check, Cause::Script}) {
        // Where several places fail, that is the one whose own step has the fewest such failures.
        std::optional<std::size_t> blamed;
        const auto own_failures = [&](std::size_t step) {
            return outcomes_of(run, {false, step}).failures.of(cause);
        };
        for (const Example& example : run.info.examples) {
            if (example.cause == cause && example.step < steps.size() &&
                (!blamed || own_failures(example.step) < own_failures(*blamed))) {
                blamed = example.step;
            }
        }
        // A VU that goes on after a failure ends later than its step, so the surplus is carried along.
        std::int64_t unexplained = 0;
        for (std::size_t i = 0; blamed && i < steps[*blamed].size(); ++i) {
            unexplained += run.series[i].completed_here.failures.of(cause);
            for (const std::vector<PartSecond>& step : steps) {
                unexplained -= step[i].failures.of(cause);
            }
            PartSecond& second = steps[*blamed][i];
            if (const auto moved = static_cast<std::int32_t>(std::min<std::int64_t>(unexplained, second.ok));
                moved > 0) {
                second.ok -= moved;
                second.failed += moved;
                second.failures.add(cause, moved);
                unexplained -= moved;
            }
        }
    }
    return steps;
}

} // namespace kneepoint
