#pragma once

#include "core/analysis/evidence.h"

namespace kneepoint {

/// A rate in VU/s, with its 95% interval.
struct Estimate {
    double rate = 0;
    double low = 0;
    double high = 0;
    /// The interval is a judgement and not a statistic, as where throughput had no plateau.
    bool approximate = false;
};

/// What the server does under too much load.
struct Symptoms {
    bool queues = false;
    bool collapses = false;
    /// The commonest failure, if VUs fail.
    std::optional<Cause> failure;
};

struct Verdict {
    enum class Kind { Reached, NotReached, TooLittleData, FailsFromStart, GeneratorLimited };

    Kind kind = Kind::TooLittleData;
    /// Only where reached.
    std::optional<Estimate> breaking_point;
    /// When the load first got to the breaking point.
    std::optional<double> time_s;
    /// Where errors rose by 1% or latency doubled, for good. Never above the breaking point.
    std::optional<double> trouble_rate;
    /// The highest rate served, where not reached.
    std::optional<double> at_least;
    /// Over the plan's expected rate, as a fraction.
    std::optional<double> headroom;

    Symptoms symptoms;
    /// When the server stumbled for reasons other than load.
    std::vector<double> incidents_s;
    Baseline baseline;
    std::optional<GeneratorLimit> generator_limit;
};

QString key_of(Verdict::Kind kind);

/// Works on any profile, and on a run that is still going.
Verdict judge(const Run& run);

} // namespace kneepoint
