#include "core/plan/plan_load.h"

#include "core/base/format.h"
#include "core/plan/mean_vu.h"
#include "core/plan/tree.h"
#include "core/plan/tree_edits.h"

#include <QObject>

#include <numeric>
#include <ranges>

namespace kneepoint {
namespace {

auto scenario_indexes(const Plan& plan) {
    return std::views::iota(std::size_t{0}, plan.scenarios.size());
}

double total_weight(const Plan& plan) {
    return std::transform_reduce(plan.scenarios.begin(), plan.scenarios.end(), 0.0, std::plus(),
                                 [](const Node& each) { return each.scenario().weight(); });
}

std::vector<double> normalised(std::vector<double> shares) {
    const double total = std::reduce(shares.begin(), shares.end());
    std::ranges::transform(shares, shares.begin(), [total](double share) { return share / total; });
    return shares;
}

bool has_users(const Plan& plan, std::size_t scenario) {
    return unit_of(load_of(plan, scenario)) == Unit::Users;
}

} // namespace

std::vector<LoadStream> load_streams(const Plan& plan) {
    std::vector<LoadStream> streams;
    bool has_shared = false;
    for (const std::size_t i : scenario_indexes(plan)) {
        const bool is_own = plan.scenarios[i].scenario().own_load() != nullptr;
        if (is_own || !std::exchange(has_shared, true)) {
            const Load& load = load_of(plan, i);
            const ArrivalPattern arrivals = arrivals_of(load);
            streams.push_back({vu_profile_of(load), has_users(plan, i), arrivals.spacing,
                               arrivals.seed.value_or(static_cast<int>(i) + 1),
                               is_own ? std::optional(i) : std::nullopt});
        }
    }
    return streams;
}

const Load& load_of(const Plan& plan, std::size_t scenario) {
    const Load* own = plan.scenarios.at(scenario).scenario().own_load();
    return own != nullptr ? *own : plan.load;
}

Load& load_of(Plan& plan, std::size_t scenario) {
    return const_cast<Load&>(load_of(std::as_const(plan), scenario));
}

bool has_own_loads(const Plan& plan) {
    return std::ranges::any_of(plan.scenarios,
                               [](const Node& each) { return each.scenario().own_load() != nullptr; });
}

bool has_shared_load(const Plan& plan) {
    return std::ranges::any_of(plan.scenarios,
                               [](const Node& each) { return each.scenario().own_load() == nullptr; });
}

bool is_closed(const Plan& plan) {
    return std::ranges::all_of(scenario_indexes(plan), [&](std::size_t i) { return has_users(plan, i); });
}

const BodySizeLoad* growing_body(const Plan& plan) {
    return has_shared_load(plan) ? std::get_if<BodySizeLoad>(&plan.load) : nullptr;
}

Unit unit_of(const Plan& plan) {
    if (growing_body(plan) != nullptr) {
        return Unit::Bytes;
    }
    return is_closed(plan) ? Unit::Users : Unit::Rate;
}

bool loses_users(const Plan& plan, std::size_t scenario) {
    const Node& node = plan.scenarios.at(scenario);
    bool has_stop = false;
    visit_enabled(node, [&](const Node& step) { has_stop = has_stop || step.as<Stop>() != nullptr; });
    return has_users(plan, scenario) && (has_stop || vus_per_user(plan, scenario) ||
                                         node.scenario().after_failure == Scenario::AfterFailure::Leave ||
                                         std::ranges::any_of(plan.data, &DataSource::user_leaves));
}

bool has_measured_load(const Plan& plan) {
    const bool closed = is_closed(plan);
    return std::ranges::any_of(scenario_indexes(plan), [&](std::size_t i) {
        return has_users(plan, i) && (!closed || loses_users(plan, i));
    });
}

ArrivalPattern arrivals_of(const Plan& plan) {
    const std::size_t most_random = std::ranges::max(
        scenario_indexes(plan), {}, [&](std::size_t i) { return arrivals_of(load_of(plan, i)).spacing; });
    return arrivals_of(load_of(plan, most_random));
}

ArrivalPattern shared_arrivals_of(const Plan& plan) {
    if (has_shared_load(plan)) {
        return arrivals_of(plan.load);
    }
    const auto is_random = [&](std::size_t i) {
        return arrivals_of(load_of(plan, i)).spacing == Spacing::Poisson;
    };
    return std::ranges::all_of(scenario_indexes(plan), is_random) ? arrivals_of(plan) : ArrivalPattern();
}

Profile total_profile(const Plan& plan) {
    if (!has_own_loads(plan)) {
        return vu_profile_of(plan.load);
    }
    const bool closed = is_closed(plan);
    std::vector<Profile> profiles;
    // The rate that users add to other rates cannot be known beforehand, so they add only their length.
    std::ranges::transform(load_streams(plan), std::back_inserter(profiles), [&](const LoadStream& stream) {
        return stream.closed == closed ? stream.profile : stream.profile.scaled(1, 0);
    });
    return sum_of(profiles);
}

double duration_s(const Plan& plan) {
    double longest_s = 0;
    for (const std::size_t i : scenario_indexes(plan)) {
        longest_s = std::max(longest_s, curve_of(load_of(plan, i)).duration_s());
    }
    return longest_s;
}

std::vector<double> weights_of(const Plan& plan) {
    const double total = total_weight(plan);
    std::vector<double> weights;
    std::ranges::transform(plan.scenarios, std::back_inserter(weights), [total](const Node& each) {
        return total > 0 ? each.scenario().weight() / total : 0;
    });
    return weights;
}

std::vector<double> shares_of(const Plan& plan) {
    // Keeps the shares of a draft with no load from being 0 / 0.
    constexpr double min_area = 1e-9;
    const double area_per_weight =
        has_own_loads(plan) ? (curve_of(plan.load).area() + min_area) / total_weight(plan) : 1;
    std::vector<double> shares;
    std::ranges::transform(plan.scenarios, std::back_inserter(shares), [&](const Node& each) {
        const Load* own = each.scenario().own_load();
        return own != nullptr ? curve_of(*own).area() + min_area : each.scenario().weight() * area_per_weight;
    });
    return normalised(std::move(shares));
}

int passes_of(const Plan& plan, std::size_t scenario) {
    return has_users(plan, scenario) ? 1 : plan.scenarios[scenario].scenario().loops.value_or(1);
}

std::optional<int> vus_per_user(const Plan& plan, std::size_t scenario) {
    return has_users(plan, scenario) ? plan.scenarios[scenario].scenario().loops : std::nullopt;
}

bool same_load(const Plan& first, const Plan& second) {
    const auto shape_of = [](const LoadStream& each) {
        return std::tie(each.profile, each.closed, each.scenario);
    };
    const auto loops_of = [](const Plan& plan) {
        std::map<std::size_t, int> loops;
        for (const std::size_t i : scenario_indexes(plan)) {
            if (const auto given = plan.scenarios[i].scenario().loops) {
                loops[i] = *given;
            }
        }
        return loops;
    };
    return first.events == second.events && unit_of(first) == unit_of(second) &&
           curve_of(load_of(first, 0)) == curve_of(load_of(second, 0)) &&
           loops_of(first) == loops_of(second) &&
           std::ranges::equal(load_streams(first), load_streams(second), {}, shape_of, shape_of);
}

QString describe_load(const Plan& plan) {
    return describe_load(plan, total_profile(plan));
}

QString describe_load(const Plan& plan, const Profile& total) {
    if (growing_body(plan) != nullptr) {
        return describe(plan.load);
    }
    if (!is_closed(plan) && has_measured_load(plan)) {
        return QObject::tr("up to %1 · %2 scenarios, of rates and users")
            .arg(format_duration(total.duration_s()))
            .arg(plan.scenarios.size());
    }
    // Users who leave within a second would hardly show in a measured profile.
    return describe(make_load(
        unit_of(plan), has_measured_load(plan) ? total_profile(plan).cut_at(total.duration_s()) : total));
}

namespace {

/// As `shares_of`, but users among rates count by the VUs that their think time lets them start. With no
/// think time that cannot be known, and a user counts as 1 VU/s.
std::vector<double> shares_of_vus(const Plan& plan) {
    std::vector<double> shares = shares_of(plan);
    const std::vector<MeanPass> passes = mean_passes(plan);
    for (const std::size_t i : scenario_indexes(plan)) {
        const double think_s = passes[i].pauses_s;
        shares[i] /= has_users(plan, i) && !is_closed(plan) && think_s > 0 ? think_s : 1;
    }
    return normalised(std::move(shares));
}

} // namespace

void give_own_loads(Plan& plan) {
    name_implicit_scenario(plan);
    const double total = total_weight(plan);
    const Load shared = std::exchange(plan.load, {});
    for (Node& node : plan.scenarios) {
        if (Scenario& scenario = node.scenario(); scenario.own_load() == nullptr) {
            // No seed is passed on, or the scenarios' VUs would arrive at the same moments.
            scenario.share = make_load(unit_of(shared) == Unit::Users ? Unit::Users : Unit::Rate,
                                       vu_profile_of(shared).scaled(1, scenario.weight() / total),
                                       {arrivals_of(shared).spacing});
        }
    }
}

void share_load(Plan& plan, Load load) {
    const std::vector<double> shares = shares_of_vus(plan);
    const bool keeps_weights = !has_own_loads(plan);
    for (const std::size_t i : scenario_indexes(plan)) {
        Scenario& scenario = plan.scenarios[i].scenario();
        if (unit_of(load_of(plan, i)) != unit_of(load)) {
            scenario.loops.reset();
        }
        if (!keeps_weights) {
            // In percent, to one decimal.
            scenario.share = Weight{std::max(0.1, std::round(1000 * shares[i]) / 10)};
        }
    }
    plan.load = std::move(load);
}

void set_spacing(Plan& plan, Spacing spacing) {
    for (const std::size_t i : scenario_indexes(plan)) {
        set_spacing(load_of(plan, i), spacing);
    }
}

} // namespace kneepoint
