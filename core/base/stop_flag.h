#pragma once

#include <atomic>

namespace kneepoint {

/// Set from any thread, or from a signal handler, to ask for an early end.
using StopFlag = std::atomic<bool>;

} // namespace kneepoint
