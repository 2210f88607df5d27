#pragma once

#include "core/plan/plan.h"

#include <memory>

namespace kneepoint {

/// Tells a worker when users arrive, and whether one that has finished a VU starts another. Times count from
/// the start of the run.
class Arrivals {
public:
    virtual ~Arrivals() = default;

    /// `Nanos::max()` while none is to come.
    Nanos next_due() const { return next_due_; }
    /// The number, within this share, of the user who is due.
    virtual std::int64_t take_next() = 0;
    /// Passes over those that are due by `time` and cannot wait, and returns their count.
    virtual std::int64_t skip_through(Nanos time) = 0;
    /// Whether users come back for more VUs at all.
    virtual bool is_closed() const = 0;
    /// For how long the load rises in the step or ramp that brings the next user, if it brings several users.
    virtual Nanos rise_time() const { return Nanos::max(); }
    /// Whether this user starts another VU at `time`. If not, the user has left.
    virtual bool stays(std::int64_t user, Nanos time) = 0;
    /// Follows another profile, which differs only after `from`.
    virtual void change(const Profile& profile, Nanos from) = 0;

protected:
    Nanos next_due_{};
};

/// The open model: the schedule alone decides, so a slow server does not slow the arrivals.
std::unique_ptr<Arrivals> make_open_arrivals(const Profile& profile, Spacing spacing, int seed, Share share);
/// The closed model: user k is present while the level, rounded, is at least k.
std::unique_ptr<Arrivals> make_closed_arrivals(const Profile& profile, Share share);

} // namespace kneepoint
