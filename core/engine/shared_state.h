#pragma once

#include "core/base/time.h"
#include "core/plan/generated_values.h"
#include "core/script/shared_values.h"

#include <atomic>
#include <deque>

namespace kneepoint {

/// What the VUs of all threads of one machine change together.
class SharedState {
public:
    explicit SharedState(Share machine) : counters(machine) {}

    /// Adds a sentence to the run's notes, once.
    void note(const QString& sentence) {
        constexpr qsizetype max_notes = 20;
        const std::scoped_lock lock(mutex_);
        if (notes_.size() < max_notes && !notes_.contains(sentence)) {
            notes_ << sentence;
        }
    }

    QStringList notes() const {
        const std::scoped_lock lock(mutex_);
        return notes_;
    }

    /// No VU starts after the first time that is given.
    void end_load(Nanos time) {
        Nanos unset = Nanos::max();
        load_end_.compare_exchange_strong(unset, time);
    }
    Nanos load_end() const { return load_end_; }

    Counters counters;
    SharedValues values;
    /// For each shared pace, when its next turn is.
    std::deque<std::atomic<Nanos>> next_turns;
    std::atomic<bool> had_idle_vu = false;
    /// A script was endless, so no other is run.
    std::atomic<bool> is_broken = false;

private:
    mutable std::mutex mutex_;
    QStringList notes_;
    std::atomic<Nanos> load_end_ = Nanos::max();
};

} // namespace kneepoint
