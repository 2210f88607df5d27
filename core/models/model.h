#pragma once

#include "core/plan/profile.h"

namespace kneepoint {

struct ModelParameters {
    /// The most that the server completes in a second.
    double capacity = 0;
    /// The LTI model's n0. By default, when the load first reaches the capacity.
    std::optional<double> lti_delay_s;
};

/// VUs in one second, not rounded.
struct SimulatedSecond {
    double planned = 0;
    double ok = 0;

    double failed() const { return planned - ok; }
    std::optional<double> error_rate() const {
        return planned > 0 ? std::optional(failed() / planned) : std::nullopt;
    }
};

struct Model {
    /// As on the command line and in CSV columns.
    const char* name;
    /// For legends.
    const char* title;
    /// The ok VUs in each of the profile's seconds.
    std::vector<double> (*throughput)(const ModelParameters& parameters, const Profile& profile);
};

/// One model's curves for one profile.
struct Simulation {
    const Model* model = nullptr;
    double duration_s = 0;
    std::vector<SimulatedSecond> seconds;

    SimulatedSecond total() const;
};

const std::vector<const Model*>& models();
/// In any letter case. Null where there is none.
const Model* find_model(const QString& name);

Simulation simulate(const Model& model, const ModelParameters& parameters, const Profile& profile);
std::vector<Simulation> simulate_all(const ModelParameters& parameters, const Profile& profile);

/// The area under each second of the profile, after it is delayed by `delay_s` and cut at its old end.
std::vector<double> area_by_second(const Profile& profile, double delay_s = 0);

} // namespace kneepoint
