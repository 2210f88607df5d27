#include "core/import/jtl/timeline.h"

#include "core/import/jtl/limits.h"

#include <algorithm>

namespace kneepoint::jtl {

void Timeline::add(std::int64_t start_ms, std::int64_t end_ms) {
    if (stretches_.empty()) {
        stretches_.push_back({start_ms, 0});
    } else if (start_ms - end_ms_ > limits::pause_ms) {
        stretches_.push_back({start_ms, (length_ms() + 999) / 1000 * 1000 + kept_pause_ms});
    } else if (start_ms - end_ms_ > longest_silence_.length_ms) {
        longest_silence_ = {length_ms(), start_ms - end_ms_};
    }
    end_ms_ = std::max(end_ms_, end_ms);
}

std::int64_t Timeline::run_ms(std::int64_t file_ms) const {
    const Stretch& stretch = *std::prev(std::ranges::upper_bound(stretches_, file_ms, {}, &Stretch::file_ms));
    return stretch.run_ms + file_ms - stretch.file_ms;
}

} // namespace kneepoint::jtl
