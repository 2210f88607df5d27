#pragma once

#include "core/analysis/resources/resource_use.h"
#include "core/analysis/resources/suspects.h"

#include <cmath>

namespace kneepoint {

/// What a resource did at the knee, or under the whole load where there was none.
struct ResourceFinding {
    enum class State {
        NotFull,
        /// It filled as the load would have it, at the knee.
        Full,
        /// It filled only because each request held it for longer, so the limit is behind it.
        Held,
        /// It was full, but the run has too little light load to show why.
        Unexplained,
        /// It was full under light load too, so it did not stop throughput from growing.
        AlwaysFull,
        /// It filled well after the knee.
        FullLater,
        /// Its source gave too few figures in the overload.
        Unseen,
        /// It was in full use, but the requests waited somewhere else.
        Unqueued
    };

    /// Its usual figures in the overload, or else under the highest load. NaN where it has none.
    struct Levels {
        double used = NAN;
        double limit = NAN;
        double utilisation = NAN;
        double waiting = NAN;
        double refused = NAN;
        double throttled = NAN;
    };

    ResourceUse use;
    State state = State::NotFull;
    Levels levels;
    double mean_utilisation = NAN;
    std::optional<double> peak_utilisation;
    /// The load under which it was first full for good.
    std::optional<double> full_at;
    /// The load at which it would be full, by its use under light load. The range is wide.
    std::optional<Estimate> would_fill_at;
    /// For `Held`, how many times as long each request held it.
    double held_longer = 1;
};

/// What the server's own figures say about a run.
struct Diagnosis {
    TimeGrid grid;
    std::vector<ResourceFinding> resources;
    // Indexes into `resources`.
    std::optional<std::size_t> cause;
    /// What would fill after the cause or, where there is none, first.
    std::optional<std::size_t> next;
    /// Only for a run that has ended.
    std::vector<Suspect> suspects;
};

Diagnosis diagnose(const Run& run, const Observation& seen, const Verdict& verdict);

} // namespace kneepoint
