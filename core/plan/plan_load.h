#pragma once

#include "core/plan/plan.h"

namespace kneepoint {

/// One independent source of arrivals: the plan's own load, or a scenario's.
struct LoadStream {
    /// In VU/s, or in concurrent users where `closed`.
    Profile profile;
    bool closed = false;
    Spacing spacing = Spacing::Even;
    int seed = 1;
    /// The scenario whose own load this is. Nothing for the load that scenarios share by weight.
    std::optional<std::size_t> scenario;
};

/// In the order of the scenarios. The shared load stands where its first scenario does.
std::vector<LoadStream> load_streams(const Plan& plan);

/// The load that drives a scenario: its own, or else the plan's.
const Load& load_of(const Plan& plan, std::size_t scenario);
Load& load_of(Plan& plan, std::size_t scenario);

/// Whether any scenario has a load of its own.
bool has_own_loads(const Plan& plan);
/// Whether any scenario takes a share of the plan's load.
bool has_shared_load(const Plan& plan);
/// Whether every scenario is driven by concurrent users.
bool is_closed(const Plan& plan);
/// Null unless the plan's profile is the size of a body.
const BodySizeLoad* growing_body(const Plan& plan);
/// The unit of the load as a whole. Rates and users together count as a rate.
Unit unit_of(const Plan& plan);
/// Whether a concurrent user of the scenario may leave before its profile says so.
bool loses_users(const Plan& plan, std::size_t scenario);
/// Whether the profiles alone cannot tell the load: units are mixed, or users leave by themselves.
bool has_measured_load(const Plan& plan);
/// Poisson, with its seed, if any load's is.
ArrivalPattern arrivals_of(const Plan& plan);

/// The spacing of a load that all scenarios are to share: that of the plan's own load, or else Poisson only
/// if every scenario's is.
ArrivalPattern shared_arrivals_of(const Plan& plan);

/// The sum of all streams, in VU/s, or in users if the plan is closed.
Profile total_profile(const Plan& plan);
double duration_s(const Plan& plan);
/// Each scenario's share of the plan's own load, which is 0 for one that has a load of its own.
std::vector<double> weights_of(const Plan& plan);
/// Each scenario's share of the VUs, by weight and by the area under the profiles.
std::vector<double> shares_of(const Plan& plan);
/// How often one VU of the scenario goes through its steps.
int passes_of(const Plan& plan, std::size_t scenario);
/// The number of VUs after which a concurrent user of the scenario leaves.
std::optional<int> vus_per_user(const Plan& plan, std::size_t scenario);

/// Whether both plans send the same over time.
bool same_load(const Plan& first, const Plan& second);
/// The length, peak and total of all loads together.
QString describe_load(const Plan& plan);
/// The same for a run, whose profile may have ended sooner.
QString describe_load(const Plan& plan, const Profile& total);

/// Gives each scenario that has a weight its share of the plan's load, as a load of its own.
void give_own_loads(Plan& plan);
/// Has all scenarios share `load`, in the proportions that they had. A scenario whose unit changes loses its
/// loops, which would mean something else.
void share_load(Plan& plan, Load load);
/// In every load of the plan that is a rate.
void set_spacing(Plan& plan, Spacing spacing);

} // namespace kneepoint
