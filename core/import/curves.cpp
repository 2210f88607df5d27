#include "core/import/curves.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace kneepoint {
namespace {

/// Removes floating-point noise, so that 20 is not saved as 19.999999999999996.
double rounded(double value) {
    return value < 1e-7 ? 0 : QString::number(value, 'g', 13).toDouble();
}

bool is_between(const Point& from, const Point& point, const Point& to) {
    if (from.time_s == to.time_s) {
        return true;
    }
    const double share = (point.time_s - from.time_s) / (to.time_s - from.time_s);
    return std::abs(std::lerp(from.level, to.level, share) - point.level) <= 1e-9 * point.level;
}

/// Appends points after `from`, up to `to`, halving the span until the curve is nearly straight.
void follow(const std::function<double(double time_s)>& level_at, Point from, Point to, int halvings,
            std::vector<Point>& points) {
    const double time_s = std::midpoint(from.time_s, to.time_s);
    const Point middle{time_s, level_at(time_s)};
    if (halvings > 0 && std::abs(middle.level - std::midpoint(from.level, to.level)) > 1e-3 * middle.level) {
        follow(level_at, from, middle, halvings - 1, points);
        follow(level_at, middle, to, halvings - 1, points);
    } else {
        points.push_back(to);
    }
}

} // namespace

Profile tidied(const Profile& profile) {
    std::vector<Point> points;
    const auto add = [&](const Point& point) {
        if (points.size() > 1 && is_between(points[points.size() - 2], points.back(), point)) {
            points.pop_back();
        }
        if (points.empty() || points.back() != point) {
            points.push_back(point);
        }
    };
    if (!profile.points().empty() && profile.points().front().time_s > 0) {
        add({0, 0});
        add({rounded(profile.points().front().time_s), 0});
    }
    for (const Point& point : profile.points()) {
        add({rounded(point.time_s), rounded(point.level)});
    }
    while (points.size() > 1 && (points.back().time_s == points[points.size() - 2].time_s ||
                                 points.back().level + points[points.size() - 2].level == 0)) {
        points.pop_back();
    }
    if (points.size() > 1 && points[0].time_s == points[1].time_s) {
        points.erase(points.begin());
    }
    return Profile(std::move(points));
}

Profile delayed(const Profile& profile, double delay_s) {
    std::vector<Point> points = profile.points();
    for (Point& point : points) {
        point.time_s += delay_s;
    }
    return tidied(Profile(std::move(points)));
}

Profile traced(const std::vector<Profile>& inputs,
               const std::function<double(const std::vector<double>&)>& level) {
    std::set<double> times{0};
    for (const Profile& input : inputs) {
        std::ranges::transform(input.points(), std::inserter(times, times.end()), &Point::time_s);
    }
    std::vector<Point> points;
    std::vector<double> levels(inputs.size());
    for (auto next = std::next(times.begin()); next != times.end(); ++next) {
        const double from_s = *std::prev(next);
        const double middle_s = std::midpoint(from_s, *next);
        // Each input is linear here, so extrapolating through its middle gives the level just before any step
        // at the end.
        const auto level_at = [&](double time_s) {
            std::ranges::transform(inputs, levels.begin(), [&](const Profile& input) {
                const double middle = input.level_at(middle_s);
                const double share = 2 * (time_s - from_s) / (*next - from_s);
                return middle == 0 ? 0 : std::max(0.0, std::lerp(input.level_at(from_s), middle, share));
            });
            return inputs.front().level_at(middle_s) == 0 ? 0 : level(levels);
        };
        constexpr int max_halvings = 8;
        points.push_back({from_s, level_at(from_s)});
        follow(level_at, points.back(), {*next, level_at(*next)}, max_halvings, points);
    }
    return tidied(Profile(std::move(points)));
}

Profile lower_of(const Profile& first, const Profile& second) {
    return traced({first, second},
                  [](const std::vector<double>& levels) { return std::ranges::min(levels); });
}

std::optional<Profile> slope_of(const Profile& count) {
    std::vector<Point> points;
    Point from;
    for (const Point& to : count.points()) {
        if (to.time_s > from.time_s) {
            const double slope = (to.level - from.level) / (to.time_s - from.time_s);
            points.insert(points.end(), {{from.time_s, slope}, {to.time_s, slope}});
        } else if (to.level > from.level) {
            return std::nullopt;
        }
        from = to;
    }
    return tidied(Profile(std::move(points)));
}

} // namespace kneepoint
