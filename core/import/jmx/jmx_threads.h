#pragma once

#include "core/import/jmx/jmx_values.h"
#include "core/plan/profile.h"

namespace kneepoint::jmx {

/// A thread group's schedule, as it is configured.
struct Threads {
    /// How many may be running. Where the group has no duration, it lasts as long as any run can.
    Profile running;
    /// How many have been started.
    Profile started;
    /// The passes of each. Nothing for no end.
    std::optional<double> loops;
    bool has_duration = true;
    /// A Throughput Shaping Timer asks for as many as it needs, up to those of `running`.
    bool follows_timer = false;

    double count() const { return started.peak(); }
    double first_start_s() const;
    double last_start_s() const { return started.duration_s(); }
};

/// Nothing for a kind of group that has no counterpart. One that starts no thread has a count of 0.
std::optional<Threads> threads_of(const Element& group, Values& values);

/// The rows of a schedule's table, each with `width` figures.
std::vector<std::vector<double>> rows_of(const Element& element, const char* key, std::size_t width,
                                         Values& values);

} // namespace kneepoint::jmx
