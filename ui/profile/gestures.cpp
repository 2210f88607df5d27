#include "ui/profile/gestures.h"

#include "core/base/format.h"
#include "core/plan/limits.h"
#include "core/plan/stroke.h"

#include <cmath>

namespace kneepoint {
namespace {

/// Within this many pixels, a point lines up with its neighbour.
constexpr double magnet_pixels = 4;

double to_multiple(double value, double step) {
    return std::round(std::round(value / step) * step * 1e6) / 1e6;
}

} // namespace

Point EditorScale::grid() const {
    return {round_step(12 * seconds_per_pixel), round_step(3 * level_per_pixel)};
}

Point EditorScale::round(Point point, bool snap) const {
    const Point step =
        snap ? grid() : Point{round_step(seconds_per_pixel / 2), round_step(level_per_pixel / 2)};
    return {std::clamp(to_multiple(point.time_s, step.time_s), 0.0, limits::duration_s),
            std::clamp(to_multiple(point.level, step.level), 0.0, limits::level)};
}

PointDrag::PointDrag(const Profile& profile, std::size_t index, EditorScale scale, QString name)
    : points_(profile.points()), index_(index), scale_(scale), name_(std::move(name)) {}

void PointDrag::move_to(Point place, bool snap) {
    Point point = scale_.round(place, snap);
    for (const std::size_t i : {index_ - 1, index_ + 1}) {
        if (i >= points_.size()) {
            continue;
        }
        if (snap && std::abs(points_[i].level - place.level) < magnet_pixels * scale_.level_per_pixel) {
            point.level = points_[i].level;
        }
        point.time_s = i < index_ ? std::max(point.time_s, points_[i].time_s)
                                  : std::min(point.time_s, points_[i].time_s);
    }
    points_[index_] = point;
}

void PencilStroke::move_to(Point place, bool /*snap*/) {
    Point point = scale_.round(place, false);
    if (place.time_s < 2 * magnet_pixels * scale_.seconds_per_pixel) {
        point.time_s = 0;
    }
    if (last_s_ && *last_s_ != point.time_s) {
        levels_.erase(levels_.upper_bound(std::min(*last_s_, point.time_s)),
                      levels_.lower_bound(std::max(*last_s_, point.time_s)));
    }
    levels_[point.time_s] = point.level;
    last_s_ = point.time_s;
}

Profile PencilStroke::result() const {
    std::vector<Point> stroke;
    stroke.reserve(levels_.size());
    for (const auto& [time_s, level] : levels_) {
        stroke.push_back({time_s, level});
    }
    const Profile drawn = splice_stroke(profile_, simplify_stroke(stroke, 3 * scale_.level_per_pixel));
    return check_points(drawn.points()) ? drawn : profile_;
}

std::size_t place_for(const Profile& profile, double time_s) {
    return std::ranges::upper_bound(profile.points(), time_s, {}, &Point::time_s) - profile.points().begin();
}

Profile with_point(const Profile& profile, Point point) {
    std::vector<Point> points = profile.points();
    points.insert(points.begin() + static_cast<std::ptrdiff_t>(place_for(profile, point.time_s)), point);
    return check_points(points) ? Profile(std::move(points)) : profile;
}

Profile without_point(const Profile& profile, std::size_t index) {
    std::vector<Point> points = profile.points();
    if (points.size() > 2 && index < points.size()) {
        points.erase(points.begin() + static_cast<std::ptrdiff_t>(index));
    }
    return Profile(std::move(points));
}

} // namespace kneepoint
