#pragma once

#include "core/experiments/linearity.h"

namespace kneepoint {

// The statistics and the sentences of the linearity experiment. Each fills in its part of `result`.

void describe_impulse(const Trace& burst, const Outcomes& outcomes, Linearity& result);

/// Judges additivity and scaling. Neither can be said to hold unless each probe found the server `at_rest`.
void judge_sum(const Run& first, const Run& second, const Run& sum, bool at_rest, Linearity& result);

void judge_shift(Linearity& result);
/// `held` is the probe that held the full rate throughout.
void judge_endurance(const Run& light, const Report& held, Linearity& result);

/// `obstacle` says why the experiment ended early, if it did.
void conclude(const QString& obstacle, Linearity& result);

} // namespace kneepoint
