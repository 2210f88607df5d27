#include "core/plan/shapes.h"

#include <QObject>

#include <cmath>
#include <numbers>

namespace kneepoint {
namespace {

Profile staircase() {
    constexpr int steps = 5;
    std::vector<Point> points;
    for (int step = 0; step < steps; ++step) {
        const double level = (step + 1.0) / steps;
        points.push_back({static_cast<double>(step) / steps, level});
        points.push_back({level, level});
    }
    return Profile(std::move(points));
}

Profile wave() {
    constexpr int segments = 20;
    constexpr double periods = 2;
    std::vector<Point> points;
    for (int i = 0; i <= segments; ++i) {
        const double time = static_cast<double>(i) / segments;
        const double level = 0.6 - 0.4 * std::cos(2 * std::numbers::pi * periods * time);
        points.push_back({time, std::round(level * 100) / 100});
    }
    return Profile(std::move(points));
}

} // namespace

const std::vector<Shape>& shapes() {
    static const std::vector<Shape> all{
        {QObject::tr("Ramp"), QObject::tr("Rises steadily. The best shape to find a breaking point."),
         Profile({{0, 0}, {1, 1}})},
        {QObject::tr("Steps"), QObject::tr("Holds five rising levels."), staircase()},
        {QObject::tr("Trapezoid"), QObject::tr("Rises, holds and falls. Shows whether the server recovers."),
         Profile({{0, 0}, {0.3, 1}, {0.7, 1}, {1, 0}})},
        {QObject::tr("Spike"), QObject::tr("A light load with one sudden burst."),
         Profile({{0, 0.2}, {0.36, 0.2}, {0.4, 1}, {0.6, 1}, {0.64, 0.2}, {1, 0.2}})},
        {QObject::tr("Wave"), QObject::tr("Swells and ebbs twice, like daily traffic."), wave()},
    };
    return all;
}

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
