#include "core/metrics/run.h"

#include "core/base/http_status.h"

#include <cmath>

namespace kneepoint {
namespace {

/// An imported scenario is one label, whose figures are kept once: as its step's.
bool is_kept_as_block(const Run& run, Part part) {
    return part.is_block && !run.info.imported;
}

} // namespace

Run make_run(RunInfo info, Plan plan, Series series, Interval totals, std::optional<Forecast> forecast,
             std::vector<Outcomes> watched) {
    series.resize(std::max(series.size(), static_cast<std::size_t>(std::ceil(info.duration_s))));
    watched.resize(plan.thresholds.size());
    Profile profile = total_profile(plan);
    if (has_measured_load(plan) && !series.empty()) {
        const Profile measured = measured_load(series, is_closed(plan)).cut_at(info.duration_s);
        profile = info.state == RunState::Running ? measured.followed_by(profile, std::floor(info.duration_s))
                                                  : measured;
    }
    return {std::move(info),     std::move(plan),    std::move(series), std::move(totals),
            std::move(forecast), std::move(watched), std::move(profile)};
}

const Profile& drawn_profile(const Run& run) {
    const BodySizeLoad* growing = growing_body(run.plan);
    return growing != nullptr ? growing->profile : run.profile;
}

Profile measured_load(const Series& series, bool closed) {
    std::vector<Point> points;
    for (double time_s = 0; const Second& second : series) {
        const double level =
            closed ? std::round(second.users * 100.0) / 100 : static_cast<double>(second.planned());
        if (points.empty() || points.back().level != level) {
            points.insert(points.end(), 2, {time_s, level});
        }
        points.back().time_s = ++time_s;
    }
    return Profile(std::move(points));
}

const Outcomes& outcomes_of(const Run& run, Part part) {
    static const Outcomes never_reached;
    const std::vector<PartInterval>& all = is_kept_as_block(run, part) ? run.totals.blocks : run.totals.steps;
    return is_whole_vu(run.plan, part) ? run.totals.completed_here
           : part.index < all.size()   ? all[part.index].completed_here
                                       : never_reached;
}

const Traffic& traffic_of(const Run& run, std::size_t step) {
    static const Traffic never_reached;
    return step < run.totals.traffic.size() ? run.totals.traffic[step] : never_reached;
}

Traffic whole_traffic(const Run& run) {
    Traffic all;
    for (const Traffic& step : run.totals.traffic) {
        all += step;
    }
    return all;
}

PartSecond part_second(const Run& run, const Second& second, Part part) {
    if (const Second::Side& done = second.completed_here; is_whole_vu(run.plan, part)) {
        const LatencyFigures ms = done.latency_ms.value_or(LatencyFigures());
        return {.ok = static_cast<std::int32_t>(done.ok),
                .failed = static_cast<std::int32_t>(done.failures.total_judged()),
                .p50_ms = static_cast<float>(ms.p50),
                .p90_ms = static_cast<float>(ms.p90),
                .p99_ms = static_cast<float>(ms.p99),
                .begun = static_cast<std::int32_t>(second.sent),
                .mean_ms = static_cast<float>(ms.mean),
                .failures = done.failures,
                .p95_ms = static_cast<float>(ms.p95)};
    }
    const std::vector<PartSecond>& all = is_kept_as_block(run, part) ? second.blocks : second.steps;
    return part.index < all.size() ? all[part.index] : PartSecond();
}

bool had_endless_script(const Interval& totals) {
    return totals.completed_here.failures.of(Cause::EndlessScript) > 0;
}

QStringList notes_of(const Run& run) {
    QStringList notes = run.info.notes;
    for (const MetricSource& source : run.sources) {
        notes << describe_troubles(source);
    }
    return notes;
}

bool only_redirected(const Run& run) {
    bool redirected = false;
    const std::vector<const Node*> steps = load_requests(run.plan);
    // JMeter's results do not say what their test expected.
    for (std::size_t step = 0; step < steps.size() && !run.info.imported; ++step) {
        const Request& request = steps[step]->request();
        for (const auto& [cause, count] : traffic_of(run, step).statuses.entries()) {
            const auto status = static_cast<int>(cause);
            // A step that follows redirects ends ok on one only if it leads nowhere.
            const bool followed = request.follow_redirects.value_or(run.plan.follow_redirects) &&
                                  outcomes_of(run, {false, step}).ok() == 0;
            if (!is_redirect(status) || followed || std::ranges::count(request.expect.status, status) > 0) {
                return false;
            }
            redirected = true;
        }
    }
    return redirected;
}

} // namespace kneepoint
