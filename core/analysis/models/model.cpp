#include "core/analysis/models/model.h"

#include <cmath>

namespace kneepoint {

extern const Model saturation_model, lti_model, queue_model, limiter_model, collapse_model, pool_model,
    impulse_model;

const std::vector<const Model*>& models() {
    // CSV columns follow this order, so a new model goes last.
    static const std::vector<const Model*> all{&saturation_model, &lti_model,  &queue_model,  &limiter_model,
                                               &collapse_model,   &pool_model, &impulse_model};
    return all;
}

const Model* find_model(const QString& name) {
    const auto found =
        std::ranges::find_if(models(), [&](const Model* model) { return name.toLower() == model->name; });
    return found == models().end() ? nullptr : *found;
}

// A fit asks hundreds of times, so this walks the points and searches none.
std::vector<double> area_by_tick(const Profile& profile, int ticks_per_second) {
    std::vector<double> areas(static_cast<std::size_t>(std::ceil(profile.duration_s() * ticks_per_second)));
    const std::vector<Point>& points = profile.points();
    for (std::size_t i = 1; i < points.size(); ++i) {
        const double begin = points[i - 1].time_s * ticks_per_second;
        const double end = points[i].time_s * ticks_per_second;
        for (double from = begin; from < end;) {
            const double until = std::min(end, std::floor(from) + 1);
            const double level =
                std::lerp(points[i - 1].level, points[i].level, ((from + until) / 2 - begin) / (end - begin));
            areas[static_cast<std::size_t>(from)] += level * (until - from) / ticks_per_second;
            from = until;
        }
    }
    return areas;
}

std::vector<double> area_by_second(const Profile& profile, double delay_s) {
    std::vector<double> areas(static_cast<std::size_t>(std::ceil(profile.duration_s())));
    double before = 0;
    for (std::size_t i = 0; i < areas.size(); ++i) {
        const double until =
            profile.area_until(std::min(static_cast<double>(i + 1), profile.duration_s()) - delay_s);
        areas[i] = std::max(0.0, until - std::exchange(before, until));
    }
    return areas;
}

ModelResponse instant_response(const Profile& profile, const std::vector<double>& ok) {
    ModelResponse response;
    std::ranges::transform(area_by_second(profile), ok, std::back_inserter(response.seconds),
                           [](double planned, double served) {
                               // Two sums of the same area differ in their last digits, which must not read
                               // as failures.
                               const double failed = planned - served > 1e-7 * planned ? planned - served : 0;
                               return SimulatedSecond{planned, planned - failed, failed};
                           });
    return response;
}

} // namespace kneepoint
