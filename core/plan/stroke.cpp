#include "core/plan/stroke.h"

#include <algorithm>
#include <cmath>

namespace kneepoint {

// Douglas-Peucker on the vertical distance, since an error in level is what changes the load.
std::vector<Point> simplify_stroke(std::span<const Point> stroke, double tolerance) {
    if (stroke.size() <= 2) {
        return {stroke.begin(), stroke.end()};
    }
    const Profile chord({stroke.front(), stroke.back()});
    std::size_t farthest = 0;
    double distance = tolerance;
    for (std::size_t i = 1; i + 1 < stroke.size(); ++i) {
        if (const double off = std::abs(stroke[i].level - chord.level_at(stroke[i].time_s)); off > distance) {
            distance = off;
            farthest = i;
        }
    }
    if (farthest == 0) {
        return chord.points();
    }
    std::vector<Point> points = simplify_stroke(stroke.first(farthest + 1), tolerance);
    const std::vector<Point> rest = simplify_stroke(stroke.subspan(farthest), tolerance);
    points.insert(points.end(), rest.begin() + 1, rest.end());
    return points;
}

Profile splice_stroke(const Profile& profile, std::span<const Point> stroke) {
    if (stroke.size() < 2) {
        return profile;
    }
    const double from_s = stroke.front().time_s;
    const double to_s = stroke.back().time_s;
    std::vector<Point> points;
    std::ranges::copy_if(profile.points(), std::back_inserter(points),
                         [&](const Point& point) { return point.time_s < from_s; });
    points.insert(points.end(), stroke.begin(), stroke.end());
    std::ranges::copy_if(profile.points(), std::back_inserter(points),
                         [&](const Point& point) { return point.time_s > to_s; });
    return Profile(std::move(points));
}

} // namespace kneepoint
