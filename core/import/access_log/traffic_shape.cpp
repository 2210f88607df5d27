#include "core/import/access_log/traffic_shape.h"

#include <cmath>

namespace kneepoint::access_log {

Traffic::Traffic(const LogSummary& summary, std::vector<bool> chosen)
    : summary_(summary), chosen_(std::move(chosen)) {
    leave_out_strays();
}

void Traffic::visit_seconds(const std::function<void(Second)>& visit) const {
    Second open;
    for (const Tally& tally : summary_.tallies) {
        if (chosen_[tally.group] && tally.time_s >= first_s_ && tally.time_s <= last_s_) {
            if (tally.time_s != open.time_s && open.count > 0) {
                visit(std::exchange(open, {}));
            }
            open = {tally.time_s, open.count + tally.count};
        }
    }
    visit(open);
}

// A stray lies beyond a gap that is longer than the time in which all but the outer hundredths came.
void Traffic::leave_out_strays() {
    constexpr std::int64_t shortest_gap_s = 3600;
    std::int64_t total = 0;
    visit_seconds([&](Second second) { total += second.count; });
    const std::int64_t outer = total < 20 ? 0 : std::max<std::int64_t>(1, total / 100);
    std::int64_t before = 0;
    std::int64_t core_first_s = 0;
    std::int64_t core_last_s = 0;
    visit_seconds([&](Second second) {
        core_first_s = before <= outer ? second.time_s : core_first_s;
        core_last_s = before < total - outer ? second.time_s : core_last_s;
        before += second.count;
    });
    const std::int64_t gap_s = std::max(shortest_gap_s, core_last_s - core_first_s);
    std::int64_t first_s = -1;
    std::int64_t last_s = -1;
    visit_seconds([&](Second second) {
        const bool is_past_gap = first_s < 0 || second.time_s - last_s > gap_s;
        first_s = is_past_gap && second.time_s <= core_first_s ? second.time_s : first_s;
        last_s = !is_past_gap || second.time_s <= core_last_s ? second.time_s : last_s;
    });
    first_s_ = first_s;
    last_s_ = last_s;
    strays_ = total;
    visit_seconds([&](Second second) { strays_ -= second.count; });
}

Traffic::Second Traffic::busiest() const {
    Second most;
    visit_seconds([&](Second second) { most = second.count > most.count ? second : most; });
    return most;
}

Profile Traffic::profile(double seconds, double scale) const {
    constexpr double most_steps = 3600;
    const auto steps = static_cast<std::int64_t>(
        std::min({std::ceil(seconds), most_steps, static_cast<double>(length_s())}));
    // Each step has whole seconds of the log, so some have one more than others.
    const auto start_of = [&](std::int64_t step) { return (step * length_s() + steps - 1) / steps; };
    std::vector<std::int64_t> counts(steps);
    visit_seconds(
        [&](Second second) { counts[(second.time_s - first_s_) * steps / length_s()] += second.count; });
    const auto time_of = [&](std::int64_t step) {
        return std::round(1e3 * seconds * static_cast<double>(start_of(step)) /
                          static_cast<double>(length_s())) /
               1e3;
    };
    std::vector<Point> points;
    for (std::int64_t step = 0; step < steps; ++step) {
        const double level = std::round(1e6 * scale * static_cast<double>(counts[step]) /
                                        static_cast<double>(start_of(step + 1) - start_of(step))) /
                             1e6;
        if (points.empty() || points.back().level != level) {
            points.insert(points.end(), 2, {time_of(step), level});
        }
        points.back().time_s = time_of(step + 1);
    }
    return Profile(points);
}

} // namespace kneepoint::access_log
