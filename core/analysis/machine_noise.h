#pragma once

namespace kneepoint {

/// Less added latency than this is a busy machine's noise, however quick the server.
constexpr double machine_noise_s = 0.005;

} // namespace kneepoint
