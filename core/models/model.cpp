#include "core/models/model.h"

#include <cmath>

namespace kneepoint {

extern const Model saturation_model;
extern const Model lti_model;

const std::vector<const Model*>& models() {
    static const std::vector<const Model*> all{&saturation_model, &lti_model};
    return all;
}

const Model* find_model(const QString& name) {
    const auto found =
        std::ranges::find_if(models(), [&](const Model* model) { return name.toLower() == model->name; });
    return found == models().end() ? nullptr : *found;
}

SimulatedSecond Simulation::total() const {
    SimulatedSecond sum;
    for (const SimulatedSecond& second : seconds) {
        sum.planned += second.planned;
        sum.ok += second.ok;
    }
    return sum;
}

Simulation simulate(const Model& model, const ModelParameters& parameters, const Profile& profile) {
    Simulation simulation{&model, profile.duration_s()};
    std::ranges::transform(area_by_second(profile), model.throughput(parameters, profile),
                           std::back_inserter(simulation.seconds), [](double planned, double ok) {
                               return SimulatedSecond{planned, std::min(ok, planned)};
                           });
    return simulation;
}

std::vector<Simulation> simulate_all(const ModelParameters& parameters, const Profile& profile) {
    std::vector<Simulation> all;
    for (const Model* model : models()) {
        all.push_back(simulate(*model, parameters, profile));
    }
    return all;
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

} // namespace kneepoint
