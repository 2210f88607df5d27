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

std::vector<Shape> shapes() {
    return {
        {QObject::tr("Ramp"), QObject::tr("Rises steadily. The best shape to find a breaking point."),
         Profile({{0, 0}, {1, 1}})},
        {QObject::tr("Stairs"), QObject::tr("Holds five rising levels."), staircase()},
        {QObject::tr("Trapezoid"), QObject::tr("Rises, holds and falls. Shows whether the server recovers."),
         Profile({{0, 0}, {0.3, 1}, {0.7, 1}, {1, 0}})},
        {QObject::tr("Spike"), QObject::tr("A light load with one sudden burst."),
         Profile({{0, 0.2}, {0.36, 0.2}, {0.4, 1}, {0.6, 1}, {0.64, 0.2}, {1, 0.2}})},
        {QObject::tr("Wave"), QObject::tr("Swells and ebbs twice, like daily traffic."), wave()},
    };
}

} // namespace kneepoint
