#pragma once

#include "core/plan/plan.h"

#include <span>

namespace kneepoint {

/// A stretch of `Plan::requests`.
struct Steps {
    std::size_t first = 0;
    std::size_t count = 0;
};

/// A plan with no scenarios has one, of all its requests.
std::vector<Steps> steps_by_scenario(const Plan& plan);
/// The index of the scenario that has this request.
std::size_t scenario_of(const Plan& plan, std::size_t request);
/// Each scenario's share of the VUs, by weight or by the area under its profile.
std::vector<double> shares_of(const Plan& plan);

// These count the set-up's requests after the others.
std::size_t request_count(const Plan& plan);
const Request& request_at(const Plan& plan, std::size_t index);
Request& request_at(Plan& plan, std::size_t index);
/// The key of one part of a request, such as `scenarios[1].requests[0].url`.
QString request_field(const Plan& plan, std::size_t index, const char* part);

/// Either every scenario has a profile of its own, or none has.
bool has_own_profiles(const Plan& plan);
/// Whether the profiles alone cannot tell the load: units are mixed, or users leave after their loops.
bool has_measured_load(const Plan& plan);
/// Gives each scenario that has none its share of the plan's profile.
void give_own_profiles(Plan& plan);
/// Has the scenarios share the plan's profile, in the proportions of their own.
void share_by_weight(Plan& plan);
/// Shares another profile among the scenarios. Each keeps its loops, unless its unit changes, and with it
/// their meaning.
void spread_profile(Plan& plan, Profile profile, bool closed);

/// Makes the plan's profile the sum of the scenarios' own, where they have them.
void total_up(Plan& plan);

/// One stream of arrivals: the plan's, or each scenario's own in turn.
struct LoadCurve {
    const Profile& profile;
    bool closed;
    int seed;
};

std::vector<LoadCurve> load_curves(const Plan& plan);

// The curve that drives a scenario: its own, or the plan's drawn one.
const Profile& curve_of(const Plan& plan, std::size_t scenario);
Unit unit_of(const Plan& plan, std::size_t scenario);
void set_curve(Plan& plan, std::size_t scenario, Profile curve);

/// Over the steps of a mean VU. `figure` is told whether the step is its scenario's last.
double sum_over_vu(const Plan& plan, const std::function<double(const Request&, bool is_last)>& figure);
double mean_think_s(const Plan& plan);
double steps_per_vu(const Plan& plan);

/// Whether steps have figures apart from their VU's.
bool counts_steps(const Plan& plan);

/// A step or a scenario, which has figures of its own.
struct Part {
    bool is_scenario = false;
    std::size_t index = 0;

    bool operator==(const Part&) const = default;
};

/// The only step or the only scenario has no figures apart from those of the VUs.
bool is_whole_vu(const Plan& plan, Part part);

/// Each scenario, unless it is the only one or has one step, followed by its steps.
std::vector<Part> parts_of(const Plan& plan);
QString label_of(const Plan& plan, Part part);
/// The steps of that name, or else the scenarios.
std::vector<Part> parts_named(const Plan& plan, const QString& name);

// Edits that keep the scenarios and the requests in step. Each returns the index of the request to show.
std::size_t insert_request(Plan& plan, std::size_t after, Request request);
std::size_t add_scenario(Plan& plan, Request request);
/// A scenario goes with its last step. The plan's last request stays.
std::size_t remove_request(Plan& plan, std::size_t index);
/// Within its scenario or the set-up.
std::size_t move_request(Plan& plan, std::size_t index, int places);

} // namespace kneepoint
