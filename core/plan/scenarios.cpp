#include "core/plan/scenarios.h"

#include <QObject>

#include <numeric>

namespace kneepoint {

std::vector<Steps> steps_by_scenario(const Plan& plan) {
    std::vector<Steps> all;
    all.reserve(plan.scenarios.size());
    std::size_t first = 0;
    for (const Scenario& scenario : plan.scenarios) {
        all.push_back({std::exchange(first, first + scenario.steps), scenario.steps});
    }
    return all.empty() ? std::vector<Steps>{{0, plan.requests.size()}} : all;
}

std::size_t scenario_of(const Plan& plan, std::size_t request) {
    const std::vector<Steps> all = steps_by_scenario(plan);
    return request >= plan.requests.size()
               ? 0
               : std::ranges::upper_bound(all, request, {}, &Steps::first) - all.begin() - 1;
}

std::vector<double> shares_of(const Plan& plan) {
    std::vector<double> shares;
    std::ranges::transform(plan.scenarios, std::back_inserter(shares), [](const Scenario& each) {
        return each.profile ? each.profile->area() + 1e-9 : each.weight;
    });
    const double total = std::reduce(shares.begin(), shares.end());
    std::ranges::transform(shares, shares.begin(), [total](double share) { return share / total; });
    return shares.empty() ? std::vector{1.0} : shares;
}

std::size_t request_count(const Plan& plan) {
    return plan.requests.size() + plan.setup.requests.size();
}

const Request& request_at(const Plan& plan, std::size_t index) {
    return index < plan.requests.size() ? plan.requests[index]
                                        : plan.setup.requests.at(index - plan.requests.size());
}

Request& request_at(Plan& plan, std::size_t index) {
    return const_cast<Request&>(request_at(std::as_const(plan), index));
}

QString request_field(const Plan& plan, std::size_t index, const char* part) {
    if (index >= plan.requests.size()) {
        return QString("setup.requests[%1].%2").arg(index - plan.requests.size()).arg(part);
    }
    const std::size_t scenario = scenario_of(plan, index);
    return (plan.scenarios.empty() ? QString() : QString("scenarios[%1].").arg(scenario)) +
           QString("requests[%1].%2").arg(index - steps_by_scenario(plan)[scenario].first).arg(part);
}

bool has_own_profiles(const Plan& plan) {
    return !plan.scenarios.empty() && plan.scenarios.front().profile;
}

bool has_measured_load(const Plan& plan) {
    return has_own_profiles(plan) && std::ranges::any_of(plan.scenarios, [&](const Scenario& each) {
               return each.closed && (each.loops || !plan.closed);
           });
}

void give_own_profiles(Plan& plan) {
    if (plan.scenarios.empty()) {
        plan.scenarios.push_back({QObject::tr("Scenario 1"), plan.requests.size()});
    }
    double total = 0;
    for (const Scenario& scenario : plan.scenarios) {
        total += scenario.profile ? 0 : scenario.weight;
    }
    for (Scenario& scenario : plan.scenarios) {
        if (!scenario.profile) {
            scenario.profile = plan.profile.scaled(1, scenario.weight / total);
            scenario.closed = plan.closed;
            scenario.weight = 1;
        }
    }
    plan.body_bytes.reset();
    total_up(plan);
}

void share_by_weight(Plan& plan) {
    if (!has_own_profiles(plan)) {
        return;
    }
    const std::vector<double> shares = shares_of(plan);
    for (std::size_t i = 0; i < shares.size(); ++i) {
        plan.scenarios[i] = {plan.scenarios[i].name, plan.scenarios[i].steps,
                             std::max(0.1, std::round(1000 * shares[i]) / 10)};
    }
}

void spread_profile(Plan& plan, Profile profile, bool closed) {
    const std::vector<Scenario> before = plan.scenarios;
    const auto keeps_loops = [&](const Scenario& each) { return each.loops && each.closed == closed; };
    share_by_weight(plan);
    set_drawn_profile(plan, std::move(profile), std::nullopt);
    plan.closed = closed;
    if (std::ranges::any_of(before, keeps_loops)) {
        give_own_profiles(plan);
        for (std::size_t i = 0; i < before.size(); ++i) {
            plan.scenarios[i].loops = keeps_loops(before[i]) ? before[i].loops : std::nullopt;
        }
    }
}

void total_up(Plan& plan) {
    if (!has_own_profiles(plan)) {
        return;
    }
    plan.closed = std::ranges::all_of(plan.scenarios, &Scenario::closed);
    std::vector<Profile> parts;
    // Users among rates add nothing that can be known beforehand, but their length.
    std::ranges::transform(plan.scenarios, std::back_inserter(parts), [&](const Scenario& each) {
        return each.closed == plan.closed ? *each.profile : each.profile->scaled(1, 0);
    });
    plan.profile = sum_of(parts);
}

std::vector<LoadCurve> load_curves(const Plan& plan) {
    if (!has_own_profiles(plan)) {
        return {{plan.profile, plan.closed, plan.seed}};
    }
    std::vector<LoadCurve> curves;
    curves.reserve(plan.scenarios.size());
    for (const Scenario& scenario : plan.scenarios) {
        curves.push_back(
            {*scenario.profile, scenario.closed, static_cast<int>((plan.seed + curves.size()) & INT32_MAX)});
    }
    return curves;
}

const Profile& curve_of(const Plan& plan, std::size_t scenario) {
    return has_own_profiles(plan) ? *plan.scenarios.at(scenario).profile : drawn_profile(plan);
}

Unit unit_of(const Plan& plan, std::size_t scenario) {
    return !has_own_profiles(plan)              ? unit_of(plan)
           : plan.scenarios.at(scenario).closed ? Unit::Users
                                                : Unit::Rate;
}

void set_curve(Plan& plan, std::size_t scenario, Profile curve) {
    if (has_own_profiles(plan)) {
        plan.scenarios.at(scenario).profile = std::move(curve);
        total_up(plan);
    } else {
        set_drawn_profile(plan, std::move(curve), steady_rate(plan));
    }
}

double sum_over_vu(const Plan& plan, const std::function<double(const Request&, bool is_last)>& figure) {
    const std::vector<double> shares = shares_of(plan);
    const std::vector<Steps> scenarios = steps_by_scenario(plan);
    double total = 0;
    for (std::size_t i = 0; i < scenarios.size(); ++i) {
        const bool repeats = has_own_profiles(plan) && !plan.scenarios[i].closed;
        const int loops = repeats ? plan.scenarios[i].loops.value_or(1) : 1;
        for (std::size_t step = 0; step < scenarios[i].count; ++step) {
            const Request& request = plan.requests[scenarios[i].first + step];
            total += shares[i] * (figure(request, step + 1 == scenarios[i].count) +
                                  (request.once ? 0 : (loops - 1) * figure(request, false)));
        }
    }
    return total;
}

double mean_think_s(const Plan& plan) {
    return sum_over_vu(plan, [](const Request& request, bool) {
        return std::midpoint(request.think.min_s, request.think.max_s);
    });
}

double steps_per_vu(const Plan& plan) {
    return sum_over_vu(plan, [](const Request&, bool) { return 1; });
}

bool counts_steps(const Plan& plan) {
    return plan.requests.size() > 1 ||
           (has_own_profiles(plan) && !plan.closed && plan.scenarios.front().loops > 1);
}

std::vector<Part> parts_of(const Plan& plan) {
    const std::vector<Steps> scenarios = steps_by_scenario(plan);
    std::vector<Part> parts;
    for (std::size_t i = 0; i < scenarios.size(); ++i) {
        if (scenarios.size() > 1 && scenarios[i].count > 1) {
            parts.push_back({true, i});
        }
        for (std::size_t step = 0; step < scenarios[i].count; ++step) {
            parts.push_back({false, scenarios[i].first + step});
        }
    }
    return parts;
}

QString label_of(const Plan& plan, Part part) {
    return part.is_scenario ? plan.scenarios.at(part.index).name : label_of(plan.requests.at(part.index));
}

std::vector<Part> parts_named(const Plan& plan, const QString& name) {
    std::vector<Part> found;
    for (const bool is_scenario : {false, true}) {
        for (std::size_t i = 0; i < (is_scenario ? plan.scenarios.size() : plan.requests.size()); ++i) {
            if (name == every_request ||
                label_of(plan, {is_scenario, i}).compare(name, Qt::CaseInsensitive) == 0) {
                found.push_back({is_scenario, i});
            }
        }
        if (!found.empty()) {
            break;
        }
    }
    return found;
}

std::size_t insert_request(Plan& plan, std::size_t after, Request request) {
    const bool in_setup = after >= plan.requests.size();
    if (!in_setup && !plan.scenarios.empty()) {
        ++plan.scenarios[scenario_of(plan, after)].steps;
    }
    std::vector<Request>& list = in_setup ? plan.setup.requests : plan.requests;
    const std::size_t offset = in_setup ? plan.requests.size() : 0;
    const std::size_t place = std::min(after - offset + 1, list.size());
    list.insert(list.begin() + static_cast<std::ptrdiff_t>(place), std::move(request));
    return offset + place;
}

std::size_t add_scenario(Plan& plan, Request request) {
    if (plan.scenarios.empty()) {
        plan.scenarios.push_back({QObject::tr("Scenario 1"), plan.requests.size()});
    }
    const Scenario& last = plan.scenarios.back();
    plan.scenarios.push_back(
        {QObject::tr("Scenario %1").arg(plan.scenarios.size() + 1), 1, 1, last.profile, last.closed});
    plan.requests.push_back(std::move(request));
    return plan.requests.size() - 1;
}

std::size_t remove_request(Plan& plan, std::size_t index) {
    if (index >= plan.requests.size()) {
        plan.setup.requests.erase(plan.setup.requests.begin() +
                                  static_cast<std::ptrdiff_t>(index - plan.requests.size()));
    } else if (plan.requests.size() > 1) {
        if (!plan.scenarios.empty()) {
            --plan.scenarios[scenario_of(plan, index)].steps;
            std::erase_if(plan.scenarios, [](const Scenario& each) { return each.steps == 0; });
        }
        plan.requests.erase(plan.requests.begin() + static_cast<std::ptrdiff_t>(index));
    }
    return index > 0 ? index - 1 : 0;
}

std::size_t move_request(Plan& plan, std::size_t index, int places) {
    const std::size_t other = index + places;
    if (other >= request_count(plan) || (other < plan.requests.size()) != (index < plan.requests.size()) ||
        scenario_of(plan, other) != scenario_of(plan, index)) {
        return index;
    }
    std::swap(request_at(plan, index), request_at(plan, other));
    return other;
}

bool is_whole_vu(const Plan& plan, Part part) {
    return part.is_scenario ? plan.scenarios.size() <= 1 : !counts_steps(plan);
}

} // namespace kneepoint
