#pragma once

#include "core/import/jmx/jmx_threads.h"

namespace kneepoint::jmx {

/// A thread group among those that run at the same time.
struct Crowd {
    const Element* plan = nullptr;
    const Element* group = nullptr;
    Threads threads;
    /// The threads of all those groups, at their peaks.
    double all_threads = 0;
};

/// A Throughput Shaping Timer's part in one group.
struct Shaping {
    const Element* timer = nullptr;
    /// The group's share of the samples a second.
    Profile rate;
    /// If the rate changes: the time that each user takes for a sample. The number of users then sets the
    /// rate.
    std::optional<double> user_period_s;
    /// The mean number of samples that it holds back in one pass.
    double samples = 0;
    /// Of its `Pace` steps.
    QString clock;
};

/// Turns the timers of one thread group into steps.
class Timers {
public:
    Timers(const Crowd& crowd, Values& values) : crowd_(crowd), values_(values) {}

    /// Adds the waits before a sampler that has `elements` in its scope, and runs `visits` times in a pass.
    void add_waits(const Elements& elements, double visits, std::vector<Node>& steps);
    /// Adds a pause of `raw` milliseconds.
    void add_pause(const Element& element, const QString& raw, std::vector<Node>& steps);

    const std::optional<Shaping>& shaping() const { return shaping_; }
    bool has_paces() const { return has_paces_; }

private:
    std::optional<Pace> pace_of(const Element& timer, double visits);
    std::optional<Pace> constant_pace(const Element& timer, double visits);
    std::optional<Pace> shaping_pace(const Element& timer, double visits);
    bool is_for_all_groups(const Element& timer) const;

    const Crowd& crowd_;
    Values& values_;
    std::optional<Shaping> shaping_;
    QSet<const Element*> met_;
    bool has_paces_ = false;
};

} // namespace kneepoint::jmx
