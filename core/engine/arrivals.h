#pragma once

#include "core/plan/schedule.h"

namespace kneepoint {

/// Tells a worker when to start VUs. Times count from the start of the run.
class Arrivals {
public:
    virtual ~Arrivals() = default;

    /// `Nanos::max()` while none is to come.
    virtual Nanos next_due() const = 0;
    virtual void take_next() = 0;
    /// Passes over all that are due by `time`, and returns their number.
    virtual std::int64_t skip_through(Nanos time) = 0;
    virtual void vu_ended(Nanos time) = 0;
};

/// The open model: the schedule alone decides, so a slow server does not slow the arrivals.
class OpenArrivals final : public Arrivals {
public:
    explicit OpenArrivals(Schedule schedule) : schedule_(std::move(schedule)) { move_to(0); }

    Nanos next_due() const override { return next_due_; }
    void take_next() override { move_to(next_ + 1); }
    void vu_ended(Nanos /*time*/) override {}

    std::int64_t skip_through(Nanos time) override {
        const std::int64_t skipped = std::max<std::int64_t>(1, schedule_.count_due_by(time) - next_);
        move_to(next_ + skipped);
        return skipped;
    }

private:
    void move_to(std::int64_t index) {
        next_ = index;
        next_due_ = index < schedule_.size() ? schedule_.due(index) : Nanos::max();
    }

    Schedule schedule_;
    std::int64_t next_ = 0;
    Nanos next_due_{};
};

} // namespace kneepoint
