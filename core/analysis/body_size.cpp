#include "core/analysis/body_size.h"

#include "core/analysis/models/model.h"
#include "core/stats/descriptive.h"
#include "core/stats/least_squares.h"

#include <algorithm>

namespace kneepoint {
namespace {

/// One second of load. Failures go by planned time, since that sets a body's size.
struct SizedSecond : Tick {
    double bytes = 0;
    double sent = 0;
    double failed_share = 0;
    /// Whether more VUs failed than light load explains.
    bool fails = false;
    bool broken = false;
};

std::vector<SizedSecond> sized_seconds(const Run& run, const Observation& seen) {
    // Slowness alone is no break, since a larger body rightly takes longer. Throughput must fall this far.
    constexpr double keeps_up = 0.95;
    constexpr double min_failed_share = 0.01;
    const std::vector<double> sizes = area_by_second(drawn_profile(run));
    const double usual = seen.vus.failure_share;
    std::vector<SizedSecond> seconds;
    for (std::size_t i = 0; i < std::min({seen.load.size(), seen.vus.ticks.size(), sizes.size()}); ++i) {
        SizedSecond& second = seconds.emplace_back(
            SizedSecond{seen.vus.ticks[i], sizes[i], static_cast<double>(run.series[i].sent)});
        if (second.sent > 0) {
            second.failed_share =
                static_cast<double>(run.series[i].planned_here.failures.total_judged()) / second.sent;
            second.fails =
                second.failed_share >
                usual + min_failed_share + beyond_chance * std::sqrt(usual * (1 - usual) / second.sent);
        }
        second.broken =
            second.fails ||
            (second.waits && second.done < keeps_up * second.demand - std::sqrt(second.demand * usual) - 1);
    }
    return seconds;
}

/// Finds the body size that best separates broken seconds from healthy ones, and returns the seconds at that
/// size or above. Empty where no size separates them.
std::vector<std::size_t> seconds_past_the_break(const std::vector<SizedSecond>& all) {
    std::vector<std::size_t> largest_first;
    for (std::size_t i = all.size(); i-- > 0;) {
        if (!all[i].excluded && all[i].sent > 0) {
            largest_first.push_back(i);
        }
    }
    std::ranges::stable_sort(largest_first, std::greater(),
                             [&](std::size_t i) { return static_cast<float>(all[i].bytes); });
    int lead = 0;
    int best = 0;
    std::size_t count = 0;
    for (std::size_t i = 0; i < largest_first.size(); ++i) {
        lead += all[largest_first[i]].broken ? 1 : -1;
        if (lead > best) {
            best = lead;
            count = i + 1;
        }
    }
    // With no healthy second, the failures may have nothing to do with the size.
    largest_first.resize(best >= 2 && count < largest_first.size() ? count : 0);
    std::ranges::sort(largest_first);
    return largest_first;
}

/// Where work grows with size, a busy server's time for a VU is a line over the size. The break is where that
/// time equals the gap between arrivals, which is earlier than the backlog can be seen.
std::optional<Estimate> where_work_outgrows_rate(const Run& run, const std::vector<SizedSecond>& all,
                                                 const std::vector<std::size_t>& seconds) {
    std::vector<double> sizes;
    std::vector<double> overloads;
    for (const std::size_t i : seconds) {
        const SizedSecond& second = all[i];
        const Second::Side& done = run.series[i].completed_here;
        if (second.waits && second.done > 0.2 * second.demand && second.done < second.demand &&
            done.failures.of(Cause::Timeout) == 0) {
            sizes.push_back(drawn_profile(run).level_at(
                std::max(0.0, static_cast<double>(i) + 0.5 - done.latency_ms->p50 / 1000)));
            overloads.push_back(second.demand / second.done);
        }
    }
    if (sizes.size() < 4 || variance(sizes) <= 0) {
        return std::nullopt;
    }
    const Line line = fit_line(sizes, overloads);
    const double size = line.mean_x + (1 - line.mean_y) / line.slope;
    const double half_width =
        std::hypot(t_factor(0.95, line.count - 2) * line.standard_error_at(size) / line.slope, 0.02 * size);
    // A plateau that stands in the sizes seen, or far below them, is not this kind of server.
    const double first_seen = all[seconds.front()].bytes;
    if (line.slope <= 0 || half_width > 0.3 * size || size > 1.1 * first_seen || size < 0.5 * first_seen) {
        return std::nullopt;
    }
    return Estimate{size, size - half_width, size + half_width};
}

/// The breaking size for a hard limit: the size of the first VU that failed, estimated from the share of VUs
/// that failed in its second.
Estimate where_failures_begin(const Run& run, const std::vector<SizedSecond>& all, double usual_share,
                              std::size_t first) {
    const Profile& sizes = drawn_profile(run);
    const SizedSecond& second = all[first];
    const double share =
        second.fails ? std::clamp((second.failed_share - usual_share) / (1 - usual_share), 0.0, 1.0) : 1;
    const double onset_s = static_cast<double>(first) + 1 - share;
    const bool sharp = second.fails && first + 1 < all.size() && all[first + 1].failed_share >= 1 &&
                       usual_share == 0 && arrivals_of(run.plan).spacing == Spacing::Even;
    const double doubt_s = sharp ? 1.5 / second.sent : 2;
    const double low = sizes.level_at(std::max(0.0, onset_s - doubt_s));
    const double high = sizes.level_at(std::min(onset_s + doubt_s, sizes.duration_s() - 1e-9));
    return {std::midpoint(low, high), std::min(low, high), std::max(low, high), !sharp};
}

} // namespace

SizeFinding find_breaking_size(const Run& run, const Observation& seen) {
    SizeFinding finding;
    const std::vector<SizedSecond> all = sized_seconds(run, seen);
    for (const SizedSecond& second : all) {
        if (!second.excluded && second.done > 0 && !second.broken) {
            finding.largest_served = std::max(finding.largest_served.value_or(0), second.bytes);
        }
    }
    if (const std::vector<std::size_t> seconds = seconds_past_the_break(all); !seconds.empty()) {
        const auto first = std::ranges::find_if(seconds, [&](std::size_t i) { return all[i].broken; });
        finding.breaking_size = where_work_outgrows_rate(run, all, seconds)
                                    .value_or(where_failures_begin(run, all, seen.vus.failure_share, *first));
        finding.broken = {seconds.front(), seconds.back() + 1};
        finding.queues = std::ranges::count_if(
                             seconds, [&](std::size_t i) { return all[i].waits && all[i].done > 0; }) >= 2;
    }
    return finding;
}

} // namespace kneepoint
