#include "core/analysis/throttling.h"

#include "core/analysis/episodes.h"

namespace kneepoint {

std::int64_t count_throttled(const CauseCounts& failures) {
    std::int64_t throttled = 0;
    for (const auto& [cause, count] : failures.entries()) {
        throttled += is_throttling(cause) ? count : 0;
    }
    return throttled;
}

bool was_throttled(const RequestFlow& flow, Stretch stretch) {
    return flow.sum(&Tick::throttled, stretch) > 0;
}

std::size_t last_throttled(const Observation& seen, std::size_t seconds) {
    while (seconds > 0 && std::ranges::none_of(seen.steps, [&](const RequestFlow& step) {
               return step.ticks[seconds - 1].refuses && was_throttled(step, before(seconds, 1));
           })) {
        --seconds;
    }
    return seconds;
}

bool quota_ran_out(const Observation& seen) {
    return std::ranges::any_of(seen.steps, [](const RequestFlow& step) {
        const std::size_t length = (sustained_windows - 1) * step.window;
        for (std::size_t end = length; end <= step.ticks.size(); ++end) {
            if (step.sum(&Tick::done, before(end, length)) == 0 &&
                step.sum(&Tick::throttled, before(end, length)) >= min_vus / 2.0) {
                return step.sum(&Tick::done, {0, end}) >= min_vus;
            }
        }
        return false;
    });
}

} // namespace kneepoint
