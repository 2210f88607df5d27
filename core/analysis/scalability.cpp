#include "core/analysis/scalability.h"

#include "core/plan/mean_vu.h"

namespace kneepoint {
namespace {

using Samples = std::span<const ScalePoint>;

constexpr std::size_t max_points = 24;
/// The USL is a smooth curve for a sharp knee, so it may be this far off and still describe the server.
constexpr double usl_tolerance = 0.1;

/// Each second's ok VUs, with the users that were there when those VUs began. By rising users.
std::vector<ScalePoint> samples_of(const Run& run, const Observation& seen) {
    // A second in which the users change by more than this share is on neither side's curve.
    constexpr double max_jump = 0.35;
    std::vector<ScalePoint> samples;
    const Profile& profile = run.profile;
    double latency_s = 0;
    for (std::size_t i = 0; i < std::min(seen.load.size(), seen.vus.ticks.size()); ++i) {
        const Second::Side& done = run.series[i].completed_here;
        latency_s = done.latency_ms ? done.latency_ms->p50 / 1000 : latency_s;
        const double from_s = static_cast<double>(i) - latency_s;
        const double users = profile.area_until(from_s + 1) - profile.area_until(from_s);
        const auto [min_users, max_users] =
            std::minmax({profile.level_at(from_s), profile.level_at(from_s + 1 - 1e-9)});
        if (!seen.vus.ticks[i].excluded && max_users - min_users <= max_jump * max_users + 1 &&
            users >= 1 - 1e-9 && (done.ok > 0 || !samples.empty())) {
            samples.push_back({std::round(users * 100) / 100, static_cast<double>(done.ok)});
        }
    }
    std::ranges::stable_sort(samples, {}, &ScalePoint::users);
    return samples;
}

std::vector<ScalePoint> points_of(Samples samples) {
    const std::size_t wanted = (samples.size() + max_points - 1) / max_points;
    std::vector<ScalePoint> points;
    while (!samples.empty()) {
        const double last_users = samples[std::min(wanted, samples.size()) - 1].users;
        const Samples members = samples.first(
            std::ranges::upper_bound(samples, last_users, {}, &ScalePoint::users) - samples.begin());
        samples = samples.subspan(members.size());
        ScalePoint sum;
        for (const auto& [users, throughput] : members) {
            sum = {sum.users + users, sum.throughput + throughput};
        }
        const auto count = static_cast<double>(members.size());
        points.push_back({sum.users / count, sum.throughput / count});
    }
    return points;
}

bool fits(const Usl& law, Samples points, const Run& run) {
    const double best = std::ranges::max(points, {}, &ScalePoint::throughput).throughput;
    const double shortest_cycle_s =
        mean_think_s(run.plan) + run.totals.completed_here.ok_latency.min_ms() / 1000;
    double squares = 0;
    for (const auto& [users, throughput] : points) {
        squares += std::pow(law.at(users) - throughput, 2);
    }
    const double top = law.at(std::min(law.peak_users().value_or(INFINITY), points.back().users));
    return law.gamma * shortest_cycle_s <= 1 + usl_tolerance && top <= (1 + usl_tolerance) * best &&
           std::sqrt(squares / static_cast<double>(points.size())) <= usl_tolerance * best;
}

} // namespace

Scalability find_scalability(const Run& run, const Observation& seen) {
    Scalability found{points_of(samples_of(run, seen))};
    if (!found.points.empty() && found.points.back().users >= 2 * found.points.front().users) {
        found.usl = fit_usl(found.points);
        found.usl_fits = found.usl && fits(*found.usl, found.points, run);
    }
    return found;
}

Scalability::Knee knee_of(const Scalability& found, double capacity, double cycle_s) {
    const double users = std::max(1.0, std::round(capacity * cycle_s));
    return {users, users > 1 && !found.points.empty() && users <= std::ceil(found.points.front().users)};
}

} // namespace kneepoint
