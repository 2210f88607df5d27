#pragma once

#include "core/plan/profile.h"

#include <functional>

namespace kneepoint {

/// Starts at 0 s, has no point that lies on the line between its neighbours, and ends with its load.
Profile tidied(const Profile& profile);

Profile delayed(const Profile& profile, double delay_s);

/// The curve of `level`, which is given the levels of `inputs` at one time. It is 0 wherever the first input
/// stays at 0, and is followed to within a thousandth where it bends.
Profile traced(const std::vector<Profile>& inputs,
               const std::function<double(const std::vector<double>&)>& level);

Profile lower_of(const Profile& first, const Profile& second);

/// The rate at which a count rises. Nothing where it rises in a step.
std::optional<Profile> slope_of(const Profile& count);

} // namespace kneepoint
