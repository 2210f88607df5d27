#pragma once

#include "core/base/time.h"
#include "core/demo/demo_settings.h"

#include <deque>
#include <functional>
#include <map>
#include <random>

namespace kneepoint {

/// The demo server's limiter, workers and queue, as arithmetic on time. A job starts when a worker is due to
/// be free and not when a timer happens to fire, so timer delays cost no capacity.
class ServiceQueue {
public:
    enum class Admission { Accepted, Limited, Full };

    struct Use {
        std::int64_t working = 0;
        std::int64_t waiting = 0;
        /// These three count from the start.
        double busy_s = 0;
        std::int64_t served = 0;
        std::int64_t refused = 0;
    };

    explicit ServiceQueue(const DemoSettings& settings) : settings_(settings), tokens_(settings.burst) {}

    /// Call `finish_due_by(now)` first. A later call of it returns an accepted job's `done`.
    Admission admit(Clock::time_point now, std::int64_t body_bytes, std::function<void()> done);
    /// Returns the `done` of each job that has ended.
    std::vector<std::function<void()>> finish_due_by(Clock::time_point now);
    std::optional<Clock::time_point> next_due() const;
    /// Call `finish_due_by(now)` first.
    Use use_at(Clock::time_point now) const;

private:
    struct Job {
        std::int64_t body_bytes;
        std::function<void()> done;
    };

    void start(Clock::time_point now, Job job);

    DemoSettings settings_;
    double tokens_;
    /// Its `busy_s` includes the whole of each job that has started.
    Use use_;
    Clock::time_point refilled_at_ = Clock::now();
    std::deque<Job> waiting_;
    std::multimap<Clock::time_point, std::function<void()>> working_;
    std::mt19937_64 random_{std::random_device()()};
};

} // namespace kneepoint
