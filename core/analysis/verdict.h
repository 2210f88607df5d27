#pragma once

#include "core/analysis/fitting.h"
#include "core/analysis/held_sockets.h"
#include "core/analysis/recovery.h"
#include "core/analysis/scalability.h"

namespace kneepoint {

/// What the server does under too much load.
struct Symptoms {
    bool queues = false;
    /// Throughput falls as the backlog grows; by a quarter or more, if the server collapses.
    bool slows = false;
    bool collapses = false;
    /// The commonest failure, if VUs fail.
    std::optional<Cause> failure;
    /// The server rejects everything above a set rate, and nothing waits.
    bool is_rate_limit = false;
    /// Only some of a step's requests suffer, and the others are served as before.
    bool is_partial = false;
};

/// A rate that the server had for a while, and that is not its breaking point.
struct EarlierRate {
    double rate = 0;
    double until_s = 0;
    /// The capacity rose from this rate. Otherwise it fell, or a burst allowance ran out.
    bool was_lower = false;
};

struct Verdict {
    enum class Kind { Reached, NotReached, TooLittleData, FailsFromStart, GeneratorLimited };

    Kind kind = Kind::TooLittleData;
    /// The run is still going.
    bool provisional = false;
    /// The capacity in VU/s. Only for `Kind::Reached`.
    std::optional<Estimate> breaking_point;
    /// The body size in bytes, in place of `breaking_point`, where the body grew.
    std::optional<Estimate> breaking_size;
    std::optional<SocketLimit> socket_limit;
    /// That limit stands in place of `breaking_point`: the load met it before any other.
    bool breaks_at_sockets = false;
    /// The names of the steps that saturate first: several where they share a resource, the heaviest first.
    QStringList steps;
    /// When the load first got to the breaking point.
    std::optional<double> time_s;
    /// The load at which errors rose by 1% or latency doubled, for good. Never above the breaking point.
    std::optional<double> trouble_rate;
    /// The load under which requests began to fail for good.
    std::optional<double> failing_rate;
    /// The highest rate sustained, and the largest body, where the breaking point was not reached.
    std::optional<double> at_least;
    std::optional<double> at_least_bytes;
    /// How far `trouble_rate` lies above the plan's expected rate, as a fraction.
    std::optional<double> headroom;
    /// The slowest recovery, where the load fell again.
    std::optional<Recovery> recovery;
    Symptoms symptoms;
    std::vector<Stretch> overloads;

    /// The stalls that no planned event caused, with their period where they come regularly.
    std::vector<Stall> stalls;
    std::optional<double> stall_period_s;
    /// The end of a cold start: the server was slow from its first request until then, and not afterwards.
    std::optional<double> cold_until_s;
    /// The end of trouble that began with the run, under a load that then fell.
    std::optional<double> spike_until_s;
    std::optional<EarlierRate> earlier;
    /// Requests waited or failed for a while, from then, though the server later coped with as much load.
    std::optional<double> stumbled_at_s;
    /// From here to the end, nothing succeeded.
    std::optional<double> down_from_s;

    /// Every response was a redirect that was neither followed nor expected.
    bool only_redirected = false;
    /// The server was never seen healthy under a load below its breaking point, so its baseline is unknown.
    bool never_light = false;
    /// No model describes the run.
    bool misfits = false;
    /// The share of VUs that fail whatever the load.
    double failure_share = 0;
    /// The length of the longest VU under light load, and that VU's latency.
    double vu_length_s = 0;
    std::optional<LatencyFigures> light_ms;
    std::optional<GeneratorLimit> generator_limit;
    /// Only for concurrent users, whose breaking point is their peak throughput.
    std::optional<Scalability> scalability;
};

QString key_of(Verdict::Kind kind);

/// Draws the verdict from the earlier stages. Works on any profile, and on a run that is still going.
Verdict conclude(const Run& run, const Observation& seen, const std::vector<Bottleneck>& bottlenecks,
                 const FittedServer& server);

/// Sets the breaking point of a run that had overloads, and all that follows from it.
void set_breaking_point(Verdict& verdict, const Run& run, const Estimate& estimate);

} // namespace kneepoint
