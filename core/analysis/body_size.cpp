#include "core/analysis/body_size.h"

#include "core/stats/descriptive.h"
#include "core/stats/least_squares.h"

#include <algorithm>

namespace kneepoint {
namespace {

/// Slowness alone is no break, since a larger body rightly takes longer.
bool is_broken(const Bin& bin, const Baseline& baseline) {
    return bin.failing || (bin.slow && bin.served < 0.95 * bin.expected -
                                                        std::sqrt(bin.expected * baseline.failure_share) - 1);
}

/// The seconds from the size up that best parts broken seconds from sound ones. Empty where none does.
std::vector<std::size_t> seconds_past_the_break(const Evidence& evidence) {
    const std::vector<Bin>& bins = evidence.bins;
    std::vector<std::size_t> largest_first;
    for (std::size_t i = bins.size(); i-- > 0;) {
        if (!bins[i].tainted && bins[i].judged > 0) {
            largest_first.push_back(i);
        }
    }
    std::ranges::stable_sort(largest_first, std::greater(),
                             [&](std::size_t i) { return static_cast<float>(bins[i].level); });
    int lead = 0;
    int best = 0;
    std::size_t count = 0;
    for (std::size_t i = 0; i < largest_first.size(); ++i) {
        lead += is_broken(bins[largest_first[i]], evidence.baseline) ? 1 : -1;
        if (lead > best) {
            best = lead;
            count = i + 1;
        }
    }
    // With no sound second, the failures may have nothing to do with the size.
    largest_first.resize(best >= 2 && count < largest_first.size() ? count : 0);
    std::ranges::sort(largest_first);
    return largest_first;
}

/// Where work grows with size, a busy server's time for a VU is a line over the size. The break is where that
/// time equals the gap between arrivals, which is earlier than the backlog can be seen.
std::optional<Estimate> where_work_outgrows_rate(const Run& run, const Evidence& evidence,
                                                 const std::vector<std::size_t>& seconds) {
    std::vector<double> sizes;
    std::vector<double> overloads;
    for (const std::size_t i : seconds) {
        const Bin& bin = evidence.bins[i];
        const Second::Side& done = run.series[i].completed_here;
        if (bin.slow && bin.served > 0.2 * bin.expected && bin.served < bin.expected &&
            done.failures.of(Cause::Timeout) == 0) {
            sizes.push_back(run.plan.body_bytes->level_at(
                std::max(0.0, static_cast<double>(i) + 0.5 - done.latency_ms->p50 / 1000)));
            overloads.push_back(bin.expected / bin.served);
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
    const double first_seen = evidence.bins[seconds.front()].level;
    if (line.slope <= 0 || half_width > 0.3 * size || size > 1.1 * first_seen || size < 0.5 * first_seen) {
        return std::nullopt;
    }
    return Estimate{size, size - half_width, size + half_width};
}

/// For a hard limit: the size of the first VU that failed, told from the share of its second that did.
Estimate where_failures_begin(const Run& run, const Evidence& evidence, std::size_t first) {
    const Profile& sizes = *run.plan.body_bytes;
    const Bin& bin = evidence.bins[first];
    const double share = bin.failing
                             ? std::clamp((bin.failed / bin.judged - evidence.baseline.failure_share) /
                                              (1 - evidence.baseline.failure_share),
                                          0.0, 1.0)
                             : 1;
    const double onset_s = static_cast<double>(first) + 1 - share;
    const bool sharp = bin.failing && first + 1 < evidence.bins.size() &&
                       evidence.bins[first + 1].failed >= evidence.bins[first + 1].judged &&
                       evidence.baseline.failure_share == 0 && run.plan.arrivals == Spacing::Even;
    const double doubt_s = sharp ? 1.5 / bin.judged : 2;
    const double low = sizes.level_at(std::max(0.0, onset_s - doubt_s));
    const double high = sizes.level_at(std::min(onset_s + doubt_s, sizes.duration_s() - 1e-9));
    return {std::midpoint(low, high), std::min(low, high), std::max(low, high), !sharp};
}

} // namespace

SizeFinding find_breaking_size(const Run& run, const Evidence& evidence) {
    SizeFinding finding;
    const std::vector<std::size_t> seconds = seconds_past_the_break(evidence);
    for (const Bin& bin : evidence.bins) {
        if (!bin.tainted && bin.served > 0 && !is_broken(bin, evidence.baseline)) {
            finding.largest_served = std::max(finding.largest_served.value_or(0), bin.level);
        }
    }
    if (!seconds.empty()) {
        const auto first = std::ranges::find_if(
            seconds, [&](std::size_t i) { return is_broken(evidence.bins[i], evidence.baseline); });
        finding.breaking_size = where_work_outgrows_rate(run, evidence, seconds)
                                    .value_or(where_failures_begin(run, evidence, *first));
        finding.broken = {seconds.front(), seconds.back() + 1};
    }
    return finding;
}

} // namespace kneepoint
