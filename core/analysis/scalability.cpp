#include "core/analysis/scalability.h"

#include "core/analysis/plateau.h"
#include "core/stats/descriptive.h"
#include "core/stats/least_squares.h"

#include <algorithm>

namespace kneepoint {
namespace {

using Samples = std::span<const ScalePoint>;

constexpr std::size_t most_groups = 24;
/// The knee is found where throughput first gets this close to its peak.
constexpr double near_peak = 0.95;

std::vector<double> all_of(Samples samples, double ScalePoint::*member) {
    std::vector<double> values;
    std::ranges::transform(samples, std::back_inserter(values), member);
    return values;
}

/// Each second's answers, with the users that were there when those VUs began. By rising users.
std::vector<ScalePoint> samples_of(const Run& run, const Evidence& evidence) {
    std::vector<ScalePoint> samples;
    const Profile& profile = run.plan.profile;
    // JMeter's timers pause before a request, so its newcomers have no lead.
    const double think_s = run.info.imported ? 0 : mean_think_s(run.plan);
    const double most_users = profile.peak();
    double latency_s = 0;
    for (std::size_t i = 0; i < evidence.bins.size(); ++i) {
        const Second::Side& done = run.series[i].completed_here;
        latency_s = done.latency_ms ? done.latency_ms->p50 / 1000 : latency_s;
        const double from_s = static_cast<double>(i) - latency_s;
        const double users = profile.area_until(from_s + 1) - profile.area_until(from_s);
        const auto [least, most] =
            std::minmax({profile.level_at(from_s), profile.level_at(from_s + 1 - 1e-9)});
        // A second with a jump in it is on neither side's curve.
        const bool smooth = most - least <= 0.35 * most + 1;
        if (!evidence.bins[i].tainted && smooth && users >= 1 - 1e-9 && denied(done.failures) == 0 &&
            (done.ok > 0 || !samples.empty())) {
            // Newcomers send before they think, so a rising ramp sends as it would half a pause later.
            const double now = profile.level_at(from_s + 1 - 1e-9);
            const double lead = std::min((now - profile.level_at(std::max(0.0, from_s))) * think_s,
                                         now - profile.level_at(std::max(0.0, from_s + 1 - think_s)));
            samples.push_back({std::round(std::min(users + std::max(0.0, lead) / 2, most_users) * 100) / 100,
                               evidence.bins[i].served});
        }
    }
    std::ranges::stable_sort(samples, {}, &ScalePoint::users);
    return samples;
}

/// Of one second, from the differences between neighbours at the higher loads.
double noise_of(Samples samples) {
    std::vector<double> steps{0};
    for (std::size_t i = std::max<std::size_t>(1, samples.size() / 3); i < samples.size(); ++i) {
        steps.push_back(samples[i].throughput - samples[i - 1].throughput);
    }
    return std::max(0.5, robust_sd(steps) / std::sqrt(2));
}

struct Group : ScalePoint {
    double error = 0;
    std::vector<ScalePoint> seconds;
};

std::vector<Group> groups_of(Samples samples) {
    const double noise = noise_of(samples);
    const std::size_t wanted = (samples.size() + most_groups - 1) / most_groups;
    std::vector<Group> groups;
    while (!samples.empty()) {
        const double last_users = samples[std::min(wanted, samples.size()) - 1].users;
        const Samples members = samples.first(
            std::ranges::upper_bound(samples, last_users, {}, &ScalePoint::users) - samples.begin());
        samples = samples.subspan(members.size());
        // A stall says nothing about the number of users. Users who think in step do make some seconds empty.
        const std::vector<double> served = all_of(members, &ScalePoint::throughput);
        const double middle = median(served);
        const auto is_stall = [&](const ScalePoint& each) {
            return each.throughput < middle - 4 * noise - 0.1 * middle;
        };
        const bool stalls_are_rare = 10 * std::ranges::count_if(members, is_stall) <= std::ssize(members) + 7;
        Group& group = groups.emplace_back();
        std::ranges::copy_if(members, std::back_inserter(group.seconds), [&](const ScalePoint& each) {
            return members.size() < 3 || !stalls_are_rare || !is_stall(each);
        });
        group.users = mean(all_of(group.seconds, &ScalePoint::users));
        group.throughput = mean(all_of(group.seconds, &ScalePoint::throughput));
        group.error = noise / std::sqrt(static_cast<double>(group.seconds.size()));
    }
    return groups;
}

/// The groups around the best one that are, within chance, as good.
std::vector<ScalePoint> top_of(const std::vector<Group>& groups) {
    const Group& best = *std::ranges::max_element(
        groups, {}, [](const Group& group) { return group.throughput - 2 * group.error; });
    const auto is_top = [&](const Group& group) {
        return group.throughput + 2 * std::hypot(group.error, best.error) >= 0.97 * best.throughput;
    };
    const auto first = std::ranges::find_if(groups, is_top);
    const auto last = std::find_if(groups.rbegin(), groups.rend(), is_top).base();
    std::vector<ScalePoint> top;
    for (auto group = first; group != last; ++group) {
        top.insert(top.end(), group->seconds.begin(), group->seconds.end());
    }
    return top;
}

/// Where a line from the origin through the first point near the peak meets the peak.
double knee_users(const std::vector<Group>& groups, double peak) {
    const auto near = std::ranges::find_if(
        groups, [&](const Group& group) { return group.throughput + group.error >= near_peak * peak; });
    if (near == groups.begin() || near == groups.end()) {
        return groups.front().users;
    }
    const Group& before = *std::prev(near);
    // Between distant steps, the earliest that throughput can have got there is a better guess than their
    // middle.
    const double if_linear = before.users * peak / std::max(before.throughput, 1e-9);
    return std::min(if_linear, near->users * std::max(1.0, peak / std::max(near->throughput, 1e-9)));
}

/// Whether more users were shown to bring less than half as much more throughput.
bool stops_growing(Samples past, double peak) {
    if (past.size() < 4 || past.back().users < 1.15 * past.front().users) {
        return false;
    }
    const Line line = fit_line(all_of(past, &ScalePoint::users), all_of(past, &ScalePoint::throughput));
    const double steepest =
        line.slope + t_factor(0.99, line.count - 2) * line.scatter / std::sqrt(line.spread_x);
    return steepest * line.mean_x / peak < 0.5;
}

std::optional<Scalability::Knee> find_knee(const std::vector<Group>& groups) {
    std::vector<ScalePoint> top = top_of(groups);
    double users = knee_users(groups, median(all_of(top, &ScalePoint::throughput)));
    if (top.back().users >= users && top.size() > 3) {
        const auto past_knee = std::ranges::lower_bound(top, users, {}, &ScalePoint::users);
        top.erase(top.begin(), std::min(past_knee, top.end() - 3));
    }
    const std::vector<double> served = without_outliers(all_of(top, &ScalePoint::throughput));
    if (mean(served) <= 0) {
        return std::nullopt;
    }
    const double rate = mean(served);
    const Estimate peak =
        served.size() >= 3 ? plateau_estimate(served, served) : Estimate{rate, 0.9 * rate, 1.1 * rate, true};
    users = knee_users(groups, rate);

    // Between steps the knee is a point of its own, so that one step past it can show the plateau.
    std::vector<ScalePoint> past;
    for (const Group& group : groups) {
        std::ranges::copy_if(group.seconds, std::back_inserter(past),
                             [&](const ScalePoint& each) { return each.users >= 0.98 * users; });
    }
    const bool far_past = past.size() >= 3 && past.front().users >= 1.25 * users && peak.high < 1.1 * rate;
    if (groups.back().users < 1.25 * users || !(far_past || stops_growing(past, rate))) {
        return std::nullopt;
    }
    return Scalability::Knee{peak, std::max(1.0, std::round(users)),
                             users == groups.front().users && users >= 1.5,
                             groups.back().throughput + 3 * groups.back().error < 0.85 * rate};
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
    return law.gamma * shortest_cycle_s <= 1.1 && top <= 1.1 * best &&
           std::sqrt(squares / static_cast<double>(points.size())) <= 0.1 * best;
}

} // namespace

Scalability find_scalability(const Run& run, const Evidence& evidence) {
    const std::vector<Group> groups = groups_of(samples_of(run, evidence));
    Scalability found{{groups.begin(), groups.end()}};
    if (!groups.empty()) {
        found.knee = find_knee(groups);
        found.usl = groups.back().users >= 2 * groups.front().users ? fit_usl(found.points) : std::nullopt;
        found.usl_fits = found.usl && fits(*found.usl, found.points, run);
    }
    return found;
}

} // namespace kneepoint
