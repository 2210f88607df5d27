#pragma once

#include "core/analysis/models/model.h"

namespace kneepoint {

/// A model with its parameters.
struct Fit {
    const Model* model = nullptr;
    Parameters parameters;
    /// The run lacks this model's own sign, so it is not chosen however well it fits.
    bool ruled_out = false;

    bool operator==(const Fit& other) const { return model == other.model && parameters == other.parameters; }
};

/// How far a simulation is from a measurement.
struct Score {
    /// The root mean square over the seconds, as a share of the breaking point.
    double throughput_error = 0;
    /// How far the failed count is off, as a share of all VUs. Above zero, the model has too many.
    double failed_error = 0;
    /// The mean relative error of each second's p50.
    std::optional<double> latency_error;
};

/// One model's curves for one profile.
struct Simulation : Fit {
    double duration_s = 0;
    double last_response_s = 0;
    std::vector<SimulatedSecond> seconds;
    std::vector<std::vector<SimulatedSecond>> by_path;
    /// Only where there is a measurement to compare with.
    std::optional<Score> score;

    SimulatedSecond total() const;
    /// The median latency of the VUs that end ok in one second.
    std::optional<double> p50_ms(std::size_t second) const;
    /// The latency of all ok VUs: their waits, on top of the light-load latencies. The minimum and maximum
    /// are not set.
    std::optional<LatencyFigures> latency_ms() const;
};

Simulation simulate(const Fit& fit, const Profile& profile, const Client& client);

const Simulation* find_simulation(const std::vector<Simulation>& simulations, const Model* model);

} // namespace kneepoint
