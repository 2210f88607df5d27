#include "core/analysis/resources/knee_windows.h"

#include "core/stats/descriptive.h"
#include "core/stats/least_squares.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kneepoint {
namespace {

constexpr std::size_t min_light_cells = 3;

MetricTrace load_by_cell(const Run& run, const Observation& seen, const TimeGrid& grid) {
    MetricTrace load(grid.cells, NAN);
    load[0] = 0;
    for (std::size_t cell = 1; cell < grid.cells && grid.to_s(cell) <= static_cast<double>(seen.load.size());
         ++cell) {
        const Stretch seconds{(cell - 1) * grid.step_s, cell * grid.step_s};
        load[cell] = growing_body(run.plan) != nullptr
                         ? drawn_profile(run).level_at(std::midpoint(grid.from_s(cell), grid.to_s(cell)))
                         : mean(std::span(seen.load).subspan(seconds.begin, seconds.size()));
    }
    return load;
}

/// In the unit of `load_by_cell`.
std::optional<double> load_at_knee(const Run& run, const Observation& seen, const Verdict& verdict) {
    if (verdict.breaks_at_sockets) {
        return run.profile.level_at(*verdict.time_s) / seen.cycle_s.value_or(1);
    }
    const auto& point = verdict.breaking_point ? verdict.breaking_point : verdict.breaking_size;
    return point ? std::optional(point->value) : std::nullopt;
}

} // namespace

Cells KneeWindows::onset() const {
    constexpr std::size_t shortest = 5;
    return {over.begin(), over.begin() + static_cast<std::ptrdiff_t>(
                                             std::min(over.size(), std::max(shortest, over.size() / 4)))};
}

KneeWindows knee_windows(const Run& run, const Observation& seen, const Verdict& verdict,
                         const TimeGrid& grid, double spacing_s) {
    const std::optional<double> point = load_at_knee(run, seen, verdict);
    KneeWindows windows{load_by_cell(run, seen, grid), point};
    windows.queues = verdict.symptoms.queues;
    windows.unqueued_vus = verdict.breaking_point && verdict.light_ms
                               ? verdict.breaking_point->value * verdict.light_ms->mean / 1000
                               : 0;
    // A reading that straddles a change shows neither side of it.
    const double blur_s = spacing_s > 2 * static_cast<double>(grid.step_s) ? spacing_s / 2 : 0;
    const double trouble_s =
        point && !verdict.overloads.empty() ? static_cast<double>(verdict.overloads.front().begin) : INFINITY;
    for (std::size_t cell = 1; cell < grid.cells && !std::isnan(windows.load[cell]); ++cell) {
        const double from_s = grid.from_s(cell);
        const auto holds_cell = [&](const Stretch& overload) {
            return from_s - blur_s >=
                       std::max(static_cast<double>(overload.begin), verdict.time_s.value_or(0)) &&
                   grid.to_s(cell) + blur_s <= static_cast<double>(overload.end);
        };
        const auto second = static_cast<std::size_t>(from_s);
        if (point && std::ranges::any_of(verdict.overloads, holds_cell)) {
            windows.over.push_back(cell);
        } else if (grid.to_s(cell) + blur_s <= trouble_s && windows.load[cell] > 0 &&
                   from_s >= seen.vu_length_s / 2 && windows.load[cell] < windows.knee.value_or(INFINITY) &&
                   second < seen.vus.ticks.size() && seen.vus.ticks[second].healthy()) {
            windows.light.push_back(cell);
        }
    }
    // Near the knee, requests already queue for whatever the limit is, and so hold everything else for
    // longer.
    constexpr double well_below = 0.75;
    Cells lightest = windows.light;
    std::erase_if(lightest, [&](std::size_t cell) {
        return windows.load[cell] > well_below * windows.knee.value_or(INFINITY);
    });
    windows.light = lightest.size() > min_light_cells ? lightest : windows.light;
    return windows;
}

std::optional<LightTrend> light_trend(const MetricTrace& trace, const KneeWindows& windows) {
    std::vector<double> loads;
    std::vector<double> values;
    for (const std::size_t cell : windows.light) {
        if (cell < trace.size() && !std::isnan(trace[cell])) {
            loads.push_back(windows.load[cell]);
            values.push_back(trace[cell]);
        }
    }
    if (values.size() < min_light_cells) {
        return std::nullopt;
    }
    LightTrend trend{.mean_load = mean(loads)};
    // The idle reading is short, and may have met a burst of other work or be missing. A ramp has its own
    // estimate of it.
    const bool is_ramp = std::ranges::max(loads) > 2 * std::ranges::min(loads);
    const double idle = std::fmin(trace[0], is_ramp ? fit_line(loads, values).at(0) : NAN);
    trend.idle = std::isnan(idle) ? 0 : std::clamp(idle, 0.0, std::max(0.0, mean(values)));
    trend.slope = (mean(values) - trend.idle) / trend.mean_load;
    std::ranges::transform(values, loads, values.begin(),
                           [&](double value, double load) { return value - trend.at(load); });
    trend.scatter = std::sqrt(variance(values));
    trend.slope_error = trend.scatter / std::sqrt(static_cast<double>(values.size())) / trend.mean_load;
    return trend;
}

} // namespace kneepoint
