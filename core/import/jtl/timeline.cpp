#include "core/import/jtl/timeline.h"

#include "core/import/jtl/limits.h"

#include <algorithm>

namespace kneepoint::jtl {

bool Timeline::separates_runs(std::int64_t silence_ms, std::int64_t threads_after) const {
    constexpr std::int64_t shortest_run_ms = 30'000;
    const bool was_steady = end_ms_ - stretches_.back().file_ms >= shortest_run_ms &&
                            20 * activity_.longest_silence_ms < silence_ms;
    // Threads that only pause are still counted on both sides of the silence.
    const bool threads_ended = 2 * std::min(activity_.last_threads, threads_after) <= activity_.most_threads;
    return silence_ms > limits::pause_ms ||
           (silence_ms > limits::noted_silence_ms && was_steady && threads_ended);
}

void Timeline::add(std::int64_t start_ms, std::int64_t end_ms, std::int64_t threads) {
    const std::int64_t silence_ms = start_ms - end_ms_;
    if (stretches_.empty()) {
        stretches_.push_back({start_ms, 0});
    } else if (separates_runs(silence_ms, threads)) {
        stretches_.push_back({start_ms, (length_ms() + 999) / 1000 * 1000 + kept_pause_ms});
        activity_ = {};
    } else {
        activity_.longest_silence_ms = std::max(activity_.longest_silence_ms, silence_ms);
        if (silence_ms > longest_silence_.length_ms) {
            longest_silence_ = {length_ms(), silence_ms};
        }
    }
    activity_.most_threads = std::max(activity_.most_threads, threads);
    activity_.last_threads = end_ms >= end_ms_ ? threads : activity_.last_threads;
    end_ms_ = std::max(end_ms_, end_ms);
}

std::int64_t Timeline::run_ms(std::int64_t file_ms) const {
    const Stretch& stretch = *std::prev(std::ranges::upper_bound(stretches_, file_ms, {}, &Stretch::file_ms));
    return stretch.run_ms + file_ms - stretch.file_ms;
}

} // namespace kneepoint::jtl
