#pragma once

#include "core/report/report.h"

namespace kneepoint {

/// A spike, and what became of the steady load that followed it.
struct SpikeTrial {
    double rate = 0;
    /// For how long that load was held.
    double watched_s = 0;
    /// Nothing where it was not held for long enough to tell.
    std::optional<bool> recovered;
    /// From the end of the spike until new VUs did as well as that load lets them.
    double recovery_s = 0;
    /// From the end of the spike until the last VUs failed, if they were still failing after it.
    std::optional<double> failing_s;
    /// Ok VUs a second, at the end.
    double throughput = 0;
    SharedReport report;

    /// It serves more than it is sent, so its backlog shrinks.
    bool is_catching_up() const { return throughput > 1.05 * rate; }
};

/// How VUs fare under one load on a server that was not upset.
struct Wellbeing {
    double ok_share = 1;
    double slowest_p50_ms = INFINITY;
    /// How long they must fare so, for the server to count as recovered.
    double calm_s = 3;
};

/// From the seconds of `ramp` that had about this load. A wait of up to `tolerated_ms` more is no trouble.
Wellbeing wellbeing_at(double rate, const Run& ramp, double tolerated_ms);

/// Reads a run, which may still be going, that holds `rate` from `spike_s` on. `recovered` is true or
/// nothing.
SpikeTrial read_trial(const Run& run, double spike_s, double rate, const Wellbeing& usual);

} // namespace kneepoint
