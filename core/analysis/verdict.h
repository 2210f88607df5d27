#pragma once

#include "core/analysis/scalability.h"

namespace kneepoint {

/// What the server does under too much load.
struct Symptoms {
    bool queues = false;
    bool collapses = false;
    /// The commonest failure, if VUs fail.
    std::optional<Cause> failure;
};

/// Seconds from `begin` up to, not including, `end`.
struct Stretch {
    std::size_t begin = 0;
    std::size_t end = 0;
    /// Whether the server was seen to be well again after it.
    bool ended_well = false;
};

/// The time from the load's falling below the breaking point until the server was well again.
struct Recovery {
    double seconds = 0;
    /// If false, it was still unwell after that long, when the load ended.
    bool complete = true;
};

struct Verdict {
    enum class Kind { Reached, NotReached, TooLittleData, FailsFromStart, GeneratorLimited };

    Kind kind = Kind::TooLittleData;
    /// In VU/s. Only where reached.
    std::optional<Estimate> breaking_point;
    /// In bytes, and in place of the above, where the body grew.
    std::optional<Estimate> breaking_size;
    /// When the load first got to the breaking point.
    std::optional<double> time_s;
    /// Where errors rose by 1% or latency doubled, for good. Never above the breaking point.
    std::optional<double> trouble_rate;
    /// The highest rate served, and the largest body, where not reached.
    std::optional<double> at_least;
    std::optional<double> at_least_bytes;
    /// Over the plan's expected rate, as a fraction.
    std::optional<double> headroom;
    /// The slowest, where the load fell again.
    std::optional<Recovery> recovery;

    Symptoms symptoms;
    std::vector<Stretch> overloads;
    /// When the server stumbled for reasons other than load or a planned event.
    std::vector<double> incidents_s;
    /// For each second, whether it tells of the server under load: not of the generator, an incident or a
    /// login.
    std::vector<bool> trusted;
    /// The highest load under which the server was well.
    double kept_up_to = 0;
    /// The load at which the overload began, which may be above the breaking point.
    double strained_from = 0;
    /// The highest load up to the end of the overload's second second.
    double onset_load = 0;
    /// The server was never seen well under a load below its breaking point, so its baseline is unknown.
    bool never_light = false;
    /// From here to the end, nothing succeeded, at a load that it had carried.
    std::optional<double> down_from_s;
    Baseline baseline;
    std::optional<GeneratorLimit> generator_limit;
    /// Only for concurrent users, whose breaking point is their peak throughput.
    std::optional<Scalability> scalability;
};

QString key_of(Verdict::Kind kind);

/// Works on any profile, and on a run that is still going.
Verdict judge(const Run& run, const Evidence& evidence);

/// For a run whose overloads turn out to have been only trouble below the capacity.
void withdraw_breaking_point(Verdict& verdict, const Run& run, const Evidence& evidence);

/// Sets the breaking point of a run that had overloads, and all that follows from it.
void set_breaking_point(Verdict& verdict, const Run& run, const Estimate& estimate);

} // namespace kneepoint
