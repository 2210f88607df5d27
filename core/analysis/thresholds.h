#pragma once

#include "core/analysis/verdict.h"

namespace kneepoint {

/// Why a threshold cannot be judged.
struct Doubt {
    enum class Reason {
        TooFewOutcomes,
        TooFewOkOutcomes,
        DroppedVus,
        EndedEarly,
        CutShort,
        TimedOut,
        GeneratorLimited,
        OnlyRedirects,
        // The rest apply only to a threshold on the capacity.
        ServerDown,
        FailedBelowLimit,
        LimitWithinInterval,
        TooLittleData,
        LoadBelowLimit
    };

    Reason reason = Reason::TooLittleData;
    /// The outcomes that there were, where they are too few, or the VUs that were dropped.
    std::int64_t count = 0;
    /// For `FailedBelowLimit`, the VU/s from which requests failed.
    double rate = 0;
};

struct ThresholdResult {
    Threshold threshold;
    std::optional<double> value;
    /// Nothing where the threshold cannot be judged.
    std::optional<bool> passed;
    std::optional<Doubt> doubt;
    /// The threshold is missed by more than chance allows, so more of the same load will not mend it.
    bool fails_clearly = false;
    /// The value covers only the ok outcomes, because quick failures make the figure for all outcomes look
    /// better.
    bool of_ok_only = false;
};

/// Fewer outcomes say too little for any threshold.
constexpr int min_outcomes = 20;

/// The share of outcomes that may fail, or be slower than the limit: 0.05 for `p95_ms`. Half for the mean.
double allowed_share(const Threshold& threshold);

std::vector<ThresholdResult> judge_thresholds(const Run& run, const Verdict& verdict);
ThresholdResult judge_capacity(const Threshold& threshold, const Verdict& verdict);

/// False if any failed; otherwise nothing if any cannot be judged.
std::optional<bool> all_passed(const std::vector<ThresholdResult>& results);

} // namespace kneepoint
