#pragma once

#include "core/metrics/recorder.h"
#include "core/plan/profile.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace kneepoint {

/// The complete new profile, which differs from the previous one only after `from`.
struct ProfileChange {
    Profile profile;
    Nanos from;
};

/// The state that workers share with the run's thread: the clock, the stop time, profile changes and the
/// queue of batches. No lock is taken per request.
class RunLink {
public:
    explicit RunLink(Clock::time_point start) : start_(start) {}

    /// The time since the start of the load; negative before it.
    Nanos now() const { return Clock::now() - start_; }
    Clock::time_point start() const { return start_; }

    /// `Nanos::max()` unless the run is being stopped.
    Nanos stop_time() const { return stop_time_; }
    void stop_at(Nanos time) { stop_time_ = std::min(time, stop_time()); }

    void change(ProfileChange change) {
        const std::scoped_lock lock(mutex_);
        change_from_.push_back(change.from);
        latest_profile_ = std::move(change.profile);
        change_count_ = change_from_.size();
    }

    /// Merges all changes after the first `seen` into one, and advances `seen`.
    std::optional<ProfileChange> take_change(std::size_t& seen) {
        if (change_count_ == seen) {
            return std::nullopt;
        }
        const std::scoped_lock lock(mutex_);
        return ProfileChange{latest_profile_, change_from_[std::exchange(seen, change_from_.size())]};
    }

    void post(Batch batch) {
        {
            const std::scoped_lock lock(mutex_);
            batches_.push_back(std::move(batch));
        }
        posted_.notify_one();
    }

    std::vector<Batch> collect(Nanos timeout) {
        std::unique_lock lock(mutex_);
        posted_.wait_for(lock, timeout, [this] { return !batches_.empty(); });
        return std::exchange(batches_, {});
    }

private:
    Clock::time_point start_;
    std::atomic<Nanos> stop_time_ = Nanos::max();
    std::atomic<std::size_t> change_count_ = 0;
    std::mutex mutex_;
    std::vector<Nanos> change_from_;
    Profile latest_profile_;
    std::condition_variable posted_;
    std::vector<Batch> batches_;
};

} // namespace kneepoint
