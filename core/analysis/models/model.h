#pragma once

#include "core/analysis/models/journey.h"
#include "core/plan/profile.h"

namespace kneepoint {

/// What the models know of a server. Each reads only its own part.
struct Parameters {
    /// The most ok VUs in a second.
    double capacity = INFINITY;
    /// The share of VUs that fail whatever the load.
    double failure_share = 0;
    /// Latency under light load. Without it, no latency is predicted.
    std::optional<LatencyFigures> light_ms;

    /// How many VUs can wait.
    double queue = INFINITY;
    /// How many VUs above the limit a limiter lets through at once.
    double burst = 0;
    /// How much longer work takes, as a fraction, for each second's worth of backlog.
    double slowdown = 0;
    double workers = 1;
    /// A proxy gives up after this long, and the server still does the work.
    double proxy_timeout_s = INFINITY;
    Journey journey;

    /// The LTI model's n0. By default, when the load first reaches the capacity.
    std::optional<double> lti_delay_s;
    /// The share of one second's VUs that is answered in that second, the next, and so on.
    std::vector<double> taps;

    bool operator==(const Parameters&) const = default;
};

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
    /// Until the last answer.
    std::vector<SimulatedSecond> seconds;
    /// When the last answer comes, if that is after the load.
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
    /// As on the command line and in CSV columns.
    const char* name;
    /// Not yet translated: see `label_of`.
    const char* title;
    /// Linear and time-invariant. Such a model fits a ramp by construction, so it is never chosen.
    bool is_lti = false;
    /// Whether the run shows this model's own sign. Without it the model is not chosen, however well it fits.
    bool (*suits)(const InitialEstimates& seen) = [](const InitialEstimates& seen) {
        return !seen.collapses && !seen.loses_by_chance;
    };

    ModelResponse (*respond)(const Parameters& parameters, const Profile& profile, double timeout_s);
    /// Where to start fitting. The best result is kept.
    std::vector<Parameters> (*starts)(const InitialEstimates& initial);
    /// What the fit may change, unless it starts at infinity. Where the capacity is not here, it is the
    /// plateau.
    std::vector<double Parameters::*> free;
    /// The parameters in plain words.
    QString (*describe)(const Parameters& parameters);
};

/// For legends and sentences.
QString label_of(const Model& model);

const std::vector<const Model*>& models();
/// In any letter case. Null where there is none.
const Model* find_model(const QString& name);

/// The area under each tick of the profile.
std::vector<double> area_by_tick(const Profile& profile, int ticks_per_second);
/// The area under each second of the profile, after it is delayed by `delay_s` and cut at its old end.
std::vector<double> area_by_second(const Profile& profile, double delay_s = 0);

/// The response of a server that answers at once: `ok` of each second's VUs, and the rest failed.
ModelResponse instant_response(const Profile& profile, const std::vector<double>& ok);

} // namespace kneepoint
