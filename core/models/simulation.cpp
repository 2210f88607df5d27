#include "core/models/simulation.h"

namespace kneepoint {

SimulatedSecond Simulation::total() const {
    SimulatedSecond sum;
    for (const SimulatedSecond& second : seconds) {
        sum.planned += second.planned;
        sum.ok += second.ok;
        sum.failed += second.failed;
        sum.wait_ms += second.wait_ms * second.ok;
    }
    sum.wait_ms = sum.ok > 0 ? sum.wait_ms / sum.ok : 0;
    return sum;
}

std::optional<double> Simulation::p50_ms(std::size_t second) const {
    if (!parameters.light_ms || second >= seconds.size() || seconds[second].ok < 1e-6) {
        return std::nullopt;
    }
    return parameters.light_ms->p50 + seconds[second].wait_ms;
}

std::optional<LatencyFigures> Simulation::latency_ms() const {
    const SimulatedSecond sum = total();
    if (!parameters.light_ms || sum.ok <= 0) {
        return std::nullopt;
    }
    // Weights that give each light-load percentile back where nothing waits.
    const LatencyFigures& light = *parameters.light_ms;
    const std::array<std::pair<double, double>, 5> spread{
        {{light.p50, 0.7}, {light.p90, 0.225}, {light.p95, 0.045}, {light.p99, 0.025}, {light.p999, 0.005}}};
    const double longest_wait = std::ranges::max(seconds, {}, &SimulatedSecond::wait_ms).wait_ms;
    // Waits are pooled in bins, so that a week-long profile needs no sort of its seconds.
    constexpr std::size_t bins = 1000;
    std::vector<SimulatedSecond> pooled(bins + 1);
    for (const SimulatedSecond& second : seconds) {
        SimulatedSecond& bin =
            pooled[static_cast<std::size_t>(bins * std::sqrt(second.wait_ms / (longest_wait + 1e-9)))];
        bin.ok += second.ok;
        bin.wait_ms += second.ok * second.wait_ms;
    }
    std::vector<std::pair<double, double>> weighted;
    for (const SimulatedSecond& bin : pooled) {
        for (const auto& [latency, weight] : spread) {
            if (bin.ok > 0) {
                weighted.emplace_back(latency + bin.wait_ms / bin.ok, weight * bin.ok / sum.ok);
            }
        }
    }
    std::ranges::sort(weighted);
    const auto percentile = [&](double fraction) {
        auto entry = weighted.begin();
        double seen = entry->second;
        while (seen < fraction && entry + 1 != weighted.end()) {
            seen += (++entry)->second;
        }
        return entry->first;
    };
    return LatencyFigures{.mean = light.mean + sum.wait_ms,
                          .p50 = percentile(0.5),
                          .p90 = percentile(0.9),
                          .p95 = percentile(0.95),
                          .p99 = percentile(0.99),
                          .p999 = percentile(0.999)};
}

Simulation simulate(const Fit& fit, const Profile& profile, double timeout_s) {
    Response response = fit.model->respond(fit.parameters, profile, timeout_s);
    return {fit, profile.duration_s(), std::max(profile.duration_s(), response.last_answer_s),
            std::move(response.seconds)};
}

const Simulation* find_simulation(const std::vector<Simulation>& simulations, const Model* model) {
    const auto found = std::ranges::find(simulations, model, &Simulation::model);
    return found == simulations.end() ? nullptr : &*found;
}

} // namespace kneepoint
