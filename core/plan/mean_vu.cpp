#include "core/plan/mean_vu.h"

#include "core/base/overloaded.h"
#include "core/plan/plan_load.h"

#include <cmath>
#include <deque>

namespace kneepoint {
namespace {

/// Walks a scenario's tree. Each function returns how long its node takes, each time that it is reached.
class PassWalker {
public:
    /// Takes the `chosen` branches for certain.
    PassWalker(const MeasuredFigures& measured, std::size_t first_step, std::vector<const Node*> chosen = {})
        : measured_(measured), first_step_(first_step), chosen_(std::move(chosen)) {}

    /// The branches, with their shares, of the first choice that was open and that a pass makes once.
    std::vector<std::pair<const Node*, double>> open_choice;

    MeanPass walk_scenario(const Node& scenario) {
        pass_.length_s = in_order(scenario, {1, 0, false}) - pass_.once_length_s;
        return pass_;
    }

private:
    struct Place {
        double visits = 1;
        double offset_s = 0;
        bool once = false;
        double polls = 0;
        double doubt = 0;
        double doubt_of_polls = 0;
        /// Within a WebSocket that is kept open, the share of the visits that open it.
        std::optional<double> openings;

        Place with(double more_visits, double later_s = 0) const {
            return {visits * more_visits, offset_s + later_s, once, polls, doubt, doubt_of_polls, openings};
        }
    };

    MeasuredFigures::Figure measured(const Node& node, double guess) const {
        return (measured_.figure ? measured_.figure(node) : std::nullopt)
            .value_or(MeasuredFigures::Figure{guess});
    }
    double figure(const Node& node, double guess) const { return measured(node, guess).value; }

    double walk(const Node& node, Place place) {
        if (!node.enabled) {
            return 0;
        }
        const bool is_on_opening = node.once && place.openings;
        const double share = is_on_opening ? *std::exchange(place.openings, {}) : 1;
        const bool begins_once = node.once && !place.once && !is_on_opening;
        place.once = place.once || begins_once;
        place.visits *= share;
        const double length_s = std::visit(
            Overloaded{[&](const Request& each) { return request(node, each, place); },
                       [&](const Pause& each) {
                           return each.expression.isEmpty() ? pause(each.length, place)
                                                            : fixed_pause(figure(node, 0), place);
                       },
                       [&](const Pace& each) { return fixed_pause(figure(node, each.period_s), place); },
                       [&](const If&) {
                           return branches(node, place, [&](const Node& each) { return figure(each, 0.5); });
                       },
                       [&](const Chance& chance) {
                           return branches(node, place, [&](const Node& each) {
                               return &each == node.children.data() ? chance.probability
                                                                    : 1 - chance.probability;
                           });
                       },
                       [&](const Choose&) {
                           return branches(node, place,
                                           [](const Node& each) { return each.as<Branch>()->weight; });
                       },
                       [&](const Repeat& each) {
                           return loop(node, place, each.expression.isEmpty() ? each.times : figure(node, 1));
                       },
                       [&](const Loop& each) { return loop(node, place, figure(node, 1), each.every_s); },
                       [&](const ForEach&) { return loop(node, place, figure(node, 1)); },
                       [&](const Stop&) {
                           stopped_ += place.visits;
                           return 0.0;
                       },
                       [&](const Parallel&) { return at_once(node, place); },
                       [&](const auto&) { return in_order(node, place); }},
            node.content);
        pass_.once_length_s += begins_once ? place.visits * length_s : 0;
        return share * length_s;
    }

    double request(const Node& node, const Request& request, Place place) {
        place.openings = request.keeps_socket_open() ? std::optional(figure(node, 0)) : std::nullopt;
        const double share = place.openings.value_or(1);
        double length_s =
            measured_.latency_s ? share * measured_.latency_s(first_step_ + pass_.steps.size()) : 0;
        pass_.steps.push_back({share * place.visits,
                               place.offset_s,
                               {},
                               place.once,
                               place.polls,
                               place.doubt,
                               place.doubt_of_polls});
        length_s += in_order(node, place.with(1, length_s));
        // A WebSocket's pauses are within the VU, even the last.
        pass_.last_pause_s *= 1 - std::min(1.0, place.visits);
        return length_s + pause(request.think, place);
    }

    double fixed_pause(double length_s, Place place) { return pause({length_s, length_s}, place); }

    double pause(const Think& think, Place place) {
        (place.once ? pass_.once_pauses_s : pass_.pauses_s) += place.visits * think.mean_s();
        pass_.last_pause_s += std::min(1.0, place.visits) * think.mean_s();
        if (!pass_.steps.empty()) {
            pass_.steps.back().pauses.min_s += place.visits * think.min_s;
            pass_.steps.back().pauses.max_s += place.visits * think.max_s;
        }
        return think.mean_s();
    }

    double in_order(const Node& parent, Place place) {
        double length_s = 0;
        const double stopped_before = stopped_;
        for (const Node& child : parent.children) {
            const double left =
                place.visits > 0 ? std::max(0.0, 1 - (stopped_ - stopped_before) / place.visits) : 1;
            length_s += left * walk(child, place.with(left, length_s));
        }
        return length_s;
    }

    double at_once(const Node& parent, Place place) {
        double length_s = 0;
        for (const Node& child : parent.children) {
            length_s = std::max(length_s, walk(child, place));
        }
        return length_s;
    }

    double branches(const Node& parent, Place place, const std::function<double(const Node&)>& weight_of) {
        double total = 0;
        for (const Node& branch : parent.children) {
            total += branch.enabled ? weight_of(branch) : 0;
        }
        const auto is_chosen = [&](const Node& branch) { return std::ranges::count(chosen_, &branch) > 0; };
        const bool is_decided = std::ranges::any_of(parent.children, is_chosen);
        const bool is_first_open =
            !is_decided && open_choice.empty() && place.visits == 1 && !requests_in(parent).empty();
        const auto share_of = [&](const Node& branch) {
            return is_decided                    ? static_cast<double>(is_chosen(branch))
                   : total > 0 && branch.enabled ? weight_of(branch) / total
                                                 : 0;
        };
        for (const Node& branch : parent.children) {
            if (is_first_open && share_of(branch) > 0) {
                open_choice.emplace_back(&branch, share_of(branch));
            }
        }
        double length_s = 0;
        for (const Node& branch : parent.children) {
            Place within = place.with(share_of(branch));
            within.doubt = std::hypot(place.doubt, measured(branch, 0).doubt);
            length_s += share_of(branch) * walk(branch, within);
        }
        return length_s;
    }

    double loop(const Node& node, Place place, double rounds, double every_s = 0) {
        if (node.as<Loop>() != nullptr) {
            place.polls = place.visits;
            place.doubt_of_polls = place.doubt;
        }
        place.doubt = std::hypot(place.doubt, measured(node, 0).doubt);
        return rounds * in_order(node, place.with(rounds)) + std::max(0.0, rounds - 1) * every_s;
    }

    const MeasuredFigures& measured_;
    std::size_t first_step_;
    std::vector<const Node*> chosen_;
    MeanPass pass_;
    /// The share of the passes that a `Stop` has ended so far.
    double stopped_ = 0;
};

std::vector<MeanPass> ways_through(const Node& scenario, const MeasuredFigures& measured,
                                   std::size_t first_step) {
    constexpr std::size_t max_ways = 12;
    std::vector<MeanPass> ways;
    for (std::deque<std::pair<std::vector<const Node*>, double>> open{{{}, 1}}; !open.empty();
         open.pop_front()) {
        const auto [chosen, share] = open.front();
        PassWalker walker(measured, first_step, chosen);
        MeanPass way = walker.walk_scenario(scenario);
        if (walker.open_choice.empty() ||
            ways.size() + open.size() - 1 + walker.open_choice.size() > max_ways) {
            way.share = share;
            ways.push_back(way);
            continue;
        }
        for (const auto& [branch, odds] : walker.open_choice) {
            open.emplace_back(chosen, share * odds).first.push_back(branch);
        }
    }
    return ways.size() > 1 ? ways : std::vector<MeanPass>();
}

/// The mean over the scenarios of a figure that is given for one VU of so many passes.
double mean_over_vus(const Plan& plan, const std::vector<MeanPass>& passes,
                     const std::function<double(const MeanPass&, int passes)>& figure) {
    const std::vector<double> shares = shares_of(plan);
    double total = 0;
    for (std::size_t i = 0; const MeanPass& pass : passes) {
        total += shares[i] * figure(pass, passes_of(plan, i));
        ++i;
    }
    return total;
}

} // namespace

std::vector<MeanPass> mean_passes(const Plan& plan, const MeasuredFigures& measured) {
    std::vector<MeanPass> passes;
    passes.reserve(plan.scenarios.size());
    for (std::size_t first_step = 0; const Node& scenario : plan.scenarios) {
        MeanPass& pass = passes.emplace_back(PassWalker(measured, first_step).walk_scenario(scenario));
        pass.ways = measured.figure ? ways_through(scenario, measured, first_step) : pass.ways;
        first_step += pass.steps.size();
    }
    return passes;
}

double mean_think_s(const Plan& plan) {
    return mean_over_vus(plan, mean_passes(plan), [](const MeanPass& pass, int passes) {
        return pass.once_pauses_s + passes * pass.pauses_s;
    });
}

double pause_range_s(const Plan& plan) {
    return mean_over_vus(plan, mean_passes(plan), [](const MeanPass& pass, int passes) {
        double range_s = 0;
        for (const MeanPass::Step& step : pass.steps) {
            range_s += (step.pauses.max_s - step.pauses.min_s) *
                       ((step.once ? 1 : passes) - (&step == &pass.steps.back() ? 1 : 0));
        }
        return range_s;
    });
}

VuSize vu_size_of(const Plan& plan, const std::vector<MeanPass>& passes) {
    return {mean_over_vus(plan, passes,
                          [](const MeanPass& pass, int count) {
                              double visits = 0;
                              for (const MeanPass::Step& step : pass.steps) {
                                  visits += step.visits * (step.once ? 1 : count);
                              }
                              return visits;
                          }),
            mean_over_vus(plan, passes, [](const MeanPass& pass, int count) {
                return pass.once_length_s + count * pass.length_s;
            })};
}

double steps_per_vu(const Plan& plan) {
    return vu_size_of(plan, mean_passes(plan)).requests;
}

} // namespace kneepoint
