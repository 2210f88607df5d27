#pragma once

#include "core/metrics/forecast.h"
#include "core/metrics/readings.h"
#include "core/metrics/run_info.h"
#include "core/metrics/series.h"

namespace kneepoint {

/// A measurement, live or stored.
struct Run {
    RunInfo info;
    /// Holds no secret.
    Plan plan;
    /// Covers `duration_s`, and goes on until the last response.
    Series series;
    Interval totals;
    /// The models whose prediction was frozen before this run.
    std::optional<Forecast> forecast;
    /// For each of the plan's thresholds, the outcomes that it is about.
    std::vector<Outcomes> watched;
    /// The load of all scenarios together, in VU/s or concurrent users. It is measured where the plan cannot
    /// tell it.
    Profile profile;
    /// What its monitors read.
    std::vector<MetricSource> sources;
};

/// What happened in a stretch of a run.
struct RangeSum {
    double from_s = 0;
    double to_s = 0;
    Interval sum;

    double ok_per_s() const { return static_cast<double>(sum.completed_here.ok()) / (to_s - from_s); }
};

/// Builds a Run, with empty seconds where the load was applied but nothing happened.
Run make_run(RunInfo info, Plan plan, Series series, Interval totals, std::optional<Forecast> forecast = {},
             std::vector<Outcomes> watched = {});

/// The load as it fell, second by second: VU/s, or the concurrent users.
Profile measured_load(const Series& series, bool closed);

/// The body's size where that grows, and otherwise the run's profile.
const Profile& drawn_profile(const Run& run);

/// Over the whole run.
const Outcomes& outcomes_of(const Run& run, Part part);

const Traffic& traffic_of(const Run& run, std::size_t step);
/// That of all steps together.
Traffic whole_traffic(const Run& run);

PartSecond part_second(const Run& run, const Second& second, Part part);

bool had_endless_script(const Interval& totals);
/// The run's own notes, and what went wrong with its monitors.
QStringList notes_of(const Run& run);

/// Whether every response was a redirect that was neither followed nor expected, so that nothing was tested.
bool only_redirected(const Run& run);

} // namespace kneepoint
