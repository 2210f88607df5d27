#pragma once

#include "core/metrics/ledger.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace kneepoint {

/// All that workers share with the thread that runs them: the clock, the order to stop and a mailbox.
/// Nothing here is locked for each request.
class RunLink {
public:
    explicit RunLink(Clock::time_point start) : start_(start) {}

    /// Negative before the start.
    Nanos now() const { return Clock::now() - start_; }
    Clock::time_point on_clock(Nanos time) const { return start_ + time; }

    /// `Nanos::max()` unless the run is being stopped.
    Nanos stop_time() const { return stop_time_; }
    void stop_at(Nanos time) { stop_time_ = std::min(time, stop_time()); }

    void post(Batch batch) {
        {
            const std::scoped_lock lock(mutex_);
            batches_.push_back(std::move(batch));
        }
        posted_.notify_one();
    }

    std::vector<Batch> collect(Nanos patience) {
        std::unique_lock lock(mutex_);
        posted_.wait_for(lock, patience, [this] { return !batches_.empty(); });
        return std::exchange(batches_, {});
    }

private:
    Clock::time_point start_;
    std::atomic<Nanos> stop_time_ = Nanos::max();
    std::mutex mutex_;
    std::condition_variable posted_;
    std::vector<Batch> batches_;
};

} // namespace kneepoint
