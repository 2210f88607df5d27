#pragma once

#include "core/import/jmx/jmx_values.h"
#include "core/plan/load.h"

namespace kneepoint::jmx {

/// A thread group's schedule, as it is configured.
struct Threads {
    /// How many threads may be running. If the group has no duration, the curve lasts as long as any run can.
    Profile running;
    /// How many threads have been started.
    Profile started;
    /// The number of passes per thread. Unset for no end.
    std::optional<double> loops;
    bool has_duration = true;
    /// A Throughput Shaping Timer starts as many threads as it needs, up to `running`.
    bool follows_timer = false;

    /// An open model: threads start at this rate, and each makes one pass.
    std::optional<RateLoad> arrivals;

    double count() const { return started.peak(); }
    double last_start_s() const { return started.duration_s(); }
};

/// Returns nothing for an unsupported kind of group. A group that starts no thread has a count of 0.
std::optional<Threads> threads_of(const Element& group, Values& values);

/// The rows of a schedule's table, each with `width` figures.
std::vector<std::vector<double>> rows_of(const Element& element, const char* key, std::size_t width,
                                         Values& values);

} // namespace kneepoint::jmx
