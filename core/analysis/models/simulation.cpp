#include "core/analysis/models/simulation.h"

namespace kneepoint {
namespace {

/// Latencies, each with its weight.
using Mixture = std::vector<std::pair<double, double>>;

double percentile_of(const Mixture& sorted, double fraction) {
    double left = 0;
    for (const auto& [latency_ms, weight] : sorted) {
        left += fraction * weight;
    }
    return std::find_if(sorted.begin(), sorted.end() - 1,
                        [&](const auto& each) { return (left -= each.second) <= 0; })
        ->first;
}

/// Adds the waits of these seconds, each on top of the light-load latencies.
void add_latencies(const std::vector<SimulatedSecond>& seconds, const LatencyFigures& light,
                   Mixture& mixture) {
    // Weights that give each light-load percentile back where nothing waits.
    const Mixture spread{
        {light.p50, 0.7}, {light.p90, 0.225}, {light.p95, 0.045}, {light.p99, 0.025}, {light.p999, 0.005}};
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
    for (const SimulatedSecond& bin : pooled) {
        for (const auto& [latency, weight] : spread) {
            if (bin.ok > 0) {
                mixture.emplace_back(latency + bin.wait_ms / bin.ok, weight * bin.ok);
            }
        }
    }
}

} // namespace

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
    if (by_path.empty()) {
        return parameters.light_ms->p50 + seconds[second].wait_ms;
    }
    Mixture medians;
    for (std::size_t i = 0; i < by_path.size(); ++i) {
        const SimulatedSecond& own = by_path[i][second];
        medians.emplace_back(parameters.journey[i].light_ms.p50 + own.wait_ms, own.ok);
    }
    std::ranges::sort(medians);
    return percentile_of(medians, 0.5);
}

std::optional<LatencyFigures> Simulation::latency_ms() const {
    const SimulatedSecond sum = total();
    if (!parameters.light_ms || sum.ok <= 0) {
        return std::nullopt;
    }
    Mixture mixture;
    if (by_path.empty()) {
        add_latencies(seconds, *parameters.light_ms, mixture);
    }
    for (std::size_t i = 0; i < by_path.size(); ++i) {
        add_latencies(by_path[i], parameters.journey[i].light_ms, mixture);
    }
    std::ranges::sort(mixture);
    return LatencyFigures{.mean = parameters.light_ms->mean + sum.wait_ms,
                          .p50 = percentile_of(mixture, 0.5),
                          .p90 = percentile_of(mixture, 0.9),
                          .p95 = percentile_of(mixture, 0.95),
                          .p99 = percentile_of(mixture, 0.99),
                          .p999 = percentile_of(mixture, 0.999)};
}

Simulation simulate(const Fit& fit, const Profile& profile, const Client& client) {
    ModelResponse response = fit.model->respond(fit.parameters, profile, client);
    return {fit, profile.duration_s(), std::max(profile.duration_s(), response.last_response_s),
            std::move(response.seconds), std::move(response.by_path)};
}

const Simulation* find_simulation(const std::vector<Simulation>& simulations, const Model* model) {
    const auto found = std::ranges::find(simulations, model, &Simulation::model);
    return found == simulations.end() ? nullptr : &*found;
}

} // namespace kneepoint
