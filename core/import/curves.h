#pragma once

#include "core/plan/profile.h"

#include <functional>

namespace kneepoint {

/// The same curve, starting at 0 s, without collinear points and without trailing zero load.
Profile tidied(const Profile& profile);

Profile delayed(const Profile& profile, double delay_s);

/// Combines curves: `level` maps the levels of `inputs` at one time to the result's. The result is 0 wherever
/// the first input stays at 0, and approximates bends to within a thousandth.
Profile traced(const std::vector<Profile>& inputs,
               const std::function<double(const std::vector<double>&)>& level);

Profile lower_of(const Profile& first, const Profile& second);

/// The derivative of a rising count. Nothing if the count jumps.
std::optional<Profile> slope_of(const Profile& count);

} // namespace kneepoint
