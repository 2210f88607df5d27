#pragma once

#include "core/plan/profile.h"

#include <span>

namespace kneepoint {

/// The fewest points that stay within `tolerance` VU/s of a hand-drawn stroke, whose times must rise.
std::vector<Point> simplify_stroke(std::span<const Point> stroke, double tolerance);

/// `profile`, with the stretch of time that `stroke` covers replaced by it.
Profile splice_stroke(const Profile& profile, std::span<const Point> stroke);

} // namespace kneepoint
