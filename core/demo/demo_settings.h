#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

namespace kneepoint {

/// How service times scatter about their mean: not at all, exponentially, or log-normally with σ = 1.5.
enum class ServiceTimes { Constant, Random, HeavyTail };

/// What the metrics show as the limit. A hidden one is in none of them.
enum class DemoBottleneck { Database, Cpu, Workers, Hidden };

struct DemoSettings {
    static constexpr int max_workers = 100'000;
    static constexpr double min_service_ms = 0.01;
    static constexpr double max_service_ms = 600'000;
    static constexpr int longest_queue = 1'000'000;

    int workers = 8;
    double service_ms = 20;
    /// The queue's length. A request that finds it full gets 503.
    int queue = 200;
    ServiceTimes service = ServiceTimes::Constant;
    /// Further work for each megabyte of a request's body.
    double ms_per_mb = 0;
    /// The rate of a token bucket in front of the workers. Requests over it get 429.
    std::optional<double> limit_per_s;
    int burst = 10;
    /// Work takes this much longer, as a fraction, for each waiting request. That makes an overloaded server
    /// collapse.
    double slowdown = 0;
    DemoBottleneck bottleneck = DemoBottleneck::Database;

    /// For requests with no body.
    double capacity_per_s() const {
        return std::min(workers * 1000 / service_ms, limit_per_s.value_or(INFINITY));
    }
};

} // namespace kneepoint
