#pragma once

#include "core/experiments/search.h"
#include "core/experiments/spike_trial.h"
#include "core/plan/patience.h"

namespace kneepoint {

struct RecoveryOptions {
    /// The ceiling, which no probe exceeds.
    double max_rate = 0;
    /// Sets the pace.
    double seconds = 10;
    /// Of the plan's request that retries most.
    Patience patience;
    /// As far as that is known beforehand: see `longest_think_s`.
    double vu_length_s = 0;

    double longest_s() const { return 30 * seconds; }
};

RecoveryOptions recovery_options(const Plan& plan, double max_rate, double seconds);

struct SpikeRecovery {
    /// Why the trials do not tell whether the server is metastable.
    enum class Doubt { None, NoCapacity, CeilingTooLow, NoTimeouts, OutOfTime };

    RecoveryOptions options;
    /// Measured with requests that neither give up nor retry.
    Search capacity;
    double spike_rate = 0;
    double spike_s = 0;
    std::vector<SpikeTrial> trials;
    /// Whether a spike can leave it down under a load that it otherwise serves.
    std::optional<bool> metastable;
    /// Its low end is a load under which it was seen to recover. It is the capacity unless `metastable`.
    std::optional<Estimate> recovers_below;
    Doubt doubt = Doubt::None;
    /// It did not come back even with no load, in the time that was left.
    bool was_left_down = false;
    Wording wording;
};

Result<> check(const RecoveryOptions& options);

/// Finds the capacity, and then sends the same spike several times, each followed by another steady load.
/// An error means that a probe could not be sent. `on_trial` gets the results so far.
Result<SpikeRecovery> test_recovery(Prober& prober, const RecoveryOptions& options,
                                    const std::function<void(const SpikeRecovery&)>& on_trial = {});

} // namespace kneepoint
