#include "core/run/steering.h"

#include "core/engine/runner.h"
#include "core/plan/limits.h"

namespace kneepoint {

bool Steering::apply(Plan& plan, Runner& runner) {
    const std::optional<double> level = level_ ? level_->get() : std::nullopt;
    const double from_s = std::ceil(to_ms(runner.soon())) / 1000;
    const double end_s = original_.duration_s();
    if (level == applied_level_ || has_own_loads(plan) || from_s >= end_s) {
        return false;
    }
    applied_level_ = level;
    const Profile changed =
        curve_of(plan.load).followed_by(level ? Profile({{0, *level}, {end_s, *level}}) : original_, from_s);
    // A stored plan with more points could not be loaded again.
    if (std::ssize(changed.points()) > limits::points) {
        return false;
    }
    curve_of(plan.load) = changed;
    runner.change_profile({changed, from_seconds(from_s)});
    return true;
}

} // namespace kneepoint
