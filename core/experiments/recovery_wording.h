#pragma once

#include "core/experiments/spike_recovery.h"

namespace kneepoint {

Wording word_recovery(const SpikeRecovery& result, bool was_stopped);
/// "then 5.3 VU/s: recovered after 14 s"
QString describe(const SpikeTrial& trial);

} // namespace kneepoint
