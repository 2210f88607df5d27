#pragma once

#include "core/metrics/series.h"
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

struct Response {
    /// Until the last answer.
    std::vector<SimulatedSecond> seconds;
    /// When the last answer comes, if that is after the load.
    double last_answer_s = 0;
};

/// What a run shows at first sight, for a fit to start from.
struct Clues {
    /// The plateau and the light-load behaviour.
    Parameters seen;
    /// The most VUs that waited at once, or infinity where none was turned away.
    double most_waiting = INFINITY;
    /// The most VUs that were under way at once.
    double most_in_flight = 0;
    /// Ok VUs a second while others were turned away, or 0.
    double served_when_full = 0;
    /// VUs failed well below the plateau, with no queue to be seen.
    bool loses_early = false;
    /// Throughput was clearly higher before the overload than in it.
    bool sinks = false;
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
    /// Added to its rank score. A model that can imitate the others needs its own sign to be seen. Infinity
    /// rules it out.
    double (*handicap)(const Clues& clues, const Parameters& fitted) = [](const Clues&, const Parameters&) {
        return 0.0;
    };
    /// Its server does not level off at its capacity, so the model's figure beats the plateau's.
    bool has_no_plateau = false;

    Response (*respond)(const Parameters& parameters, const Profile& profile, double timeout_s);
    /// Where to start fitting. The best result is kept.
    std::vector<Parameters> (*starts)(const Clues& clues);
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

/// The area under each second of the profile, after it is delayed by `delay_s` and cut at its old end.
std::vector<double> area_by_second(const Profile& profile, double delay_s = 0);

/// The response of a server that answers at once: `ok` of each second's VUs, and the rest failed.
Response instant_response(const Profile& profile, const std::vector<double>& ok);

} // namespace kneepoint
