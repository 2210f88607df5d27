#pragma once

#include "core/metrics/forecast.h"
#include "core/plan/patience.h"
#include "core/plan/profile.h"

namespace kneepoint {

/// VUs in one second, not rounded. As in a measurement, `ok` and `failed` go by completion time.
struct SimulatedSecond {
    double planned = 0;
    double ok = 0;
    double failed = 0;
    /// How long the ok ones queued, on average.
    double wait_ms = 0;

    std::optional<double> error_rate() const {
        return ok + failed > 1e-9 ? std::optional(failed / (ok + failed)) : std::nullopt;
    }
};

struct ModelResponse {
    /// One for each second, until the last response.
    std::vector<SimulatedSecond> seconds;
    /// When the last response comes, if that is after the load.
    double last_response_s = 0;
    /// The ok VUs of each path, where the journey has several.
    std::vector<std::vector<SimulatedSecond>> by_path;
};

/// What a run shows before any model is fitted: the estimates to start from, and the signs to choose by.
struct InitialEstimates {
    /// The plateau, the light-load behaviour and the journey. The queue is infinite where none was turned
    /// away.
    Parameters seen;
    /// The most VU/s that were served around the start of the overload, and the least within it.
    double best_rate = 0;
    double lowest_rate = 0;
    /// The VUs that waited while the least were served.
    double backlog = 0;
    bool queues = false;
    /// Throughput fell as the backlog grew.
    bool collapses = false;
    /// Requests were turned away by chance, not at a set rate.
    bool loses_by_chance = false;
    const Profile& profile;
    const Series& series;
};

struct Model {
    ModelId id;
    const char* name = model_name(id);
    /// Linear and time-invariant. Such a model fits a ramp by construction, so it is never chosen.
    bool is_lti = false;
    /// Whether the run shows this model's own sign. Without it the model is not chosen, however well it fits.
    bool (*suits)(const InitialEstimates& seen) = [](const InitialEstimates& seen) {
        return !seen.collapses && !seen.loses_by_chance;
    };

    ModelResponse (*respond)(const Parameters& parameters, const Profile& profile, const Client& client);
    /// Where to start fitting. The best result is kept.
    std::vector<Parameters> (*starts)(const InitialEstimates& initial);
    /// What the fit may change, unless it starts at infinity. Where the capacity is not here, it is the
    /// plateau.
    FreeParameters free;
};

const std::vector<const Model*>& models();
/// Finds a model by its name, in upper or lower case. Null where there is none.
const Model* find_model(const QString& name);

/// The area under each tick of the profile.
std::vector<double> area_by_tick(const Profile& profile, int ticks_per_second);
/// The area under each second of the profile, after it is delayed by `delay_s` and cut at its old end.
std::vector<double> area_by_second(const Profile& profile, double delay_s = 0);

/// The response of a server that responds at once: `ok` of each second's VUs, and the rest failed.
ModelResponse instant_response(const Profile& profile, const std::vector<double>& ok);

} // namespace kneepoint
