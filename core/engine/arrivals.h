#pragma once

#include "core/plan/plan.h"

#include <memory>

namespace kneepoint {

/// Tells a worker when users arrive, and whether one that has finished a VU starts another. Times count from
/// the start of the run.
class Arrivals {
public:
    virtual ~Arrivals() = default;

    /// When the next user arrives, or `Nanos::max()` if no more will.
    Nanos next_due() const { return next_due_; }
    /// The number of the user who arrives next, within this shard.
    virtual std::int64_t next_user() const = 0;
    /// Consumes the next arrival, and returns that number.
    virtual std::int64_t take_next() = 0;
    /// Skips the arrivals that are due by `time`, and returns their count. The closed model skips none.
    virtual std::int64_t skip_through(Nanos time) = 0;
    /// Whether this is the closed model, in which users come back for more VUs.
    virtual bool is_closed() const = 0;
    /// The length of the step or ramp that brings the next user, or `Nanos::max()` unless it brings several.
    virtual Nanos rise_time() const { return Nanos::max(); }
    /// Whether this user starts another VU at `time`. If not, the user has left.
    virtual bool stays(std::int64_t user, Nanos time) = 0;
    /// Switches to another profile, which differs from the current one only after `from`.
    virtual void change(const Profile& profile, Nanos from) = 0;

protected:
    Nanos next_due_{};
};

/// The open model: the schedule alone decides, so a slow server does not slow the arrivals.
std::unique_ptr<Arrivals> make_open_arrivals(const Profile& profile, Spacing spacing, int seed, Share share);
/// The closed model: user k is present while the level, rounded, is at least k.
std::unique_ptr<Arrivals> make_closed_arrivals(const Profile& profile, Share share);

} // namespace kneepoint
