#include "core/analysis/models/usl.h"

#include <boost/math/tools/minima.hpp>

#include <cmath>

namespace kneepoint {
namespace {

/// For given α and β, the best γ has a closed form.
std::pair<Usl, double> scaled_to(std::span<const ScalePoint> points, double alpha, double beta) {
    Usl law{alpha, beta, 1};
    double products = 0;
    double squares = 0;
    for (const auto& [users, throughput] : points) {
        products += law.at(users) * throughput;
        squares += law.at(users) * law.at(users);
    }
    law.gamma = products / squares;
    double cost = 0;
    for (const auto& [users, throughput] : points) {
        cost += std::pow(law.at(users) - throughput, 2);
    }
    return {law, cost};
}

/// The value from 0 to 1 with the lowest cost. Its order of magnitude is unknown, so the exponent is
/// searched: by steps, then by Brent's method.
template <typename Cost>
double best_fraction(Cost cost_of) {
    const auto cost_at = [&](double exponent) { return cost_of(std::pow(10, exponent)); };
    int best = 0;
    for (int exponent = -1; exponent >= -15; --exponent) {
        best = cost_at(exponent) < cost_at(best) ? exponent : best;
    }
    const auto [exponent, cost] =
        boost::math::tools::brent_find_minima(cost_at, best - 1.0, std::min(0.0, best + 1.0), 24);
    return cost_of(0) <= cost * (1 + 1e-7) ? 0 : std::pow(10, exponent);
}

} // namespace

std::optional<double> Usl::peak_users() const {
    return beta > 0 ? std::optional(std::max(1.0, std::sqrt((1 - alpha) / beta))) : std::nullopt;
}

std::optional<Usl> fit_usl(std::span<const ScalePoint> points) {
    if (points.size() < 4) {
        return std::nullopt;
    }
    const auto best_for = [&](double alpha) {
        return scaled_to(points, alpha,
                         best_fraction([&](double beta) { return scaled_to(points, alpha, beta).second; }));
    };
    const Usl law = best_for(best_fraction([&](double alpha) { return best_for(alpha).second; })).first;
    return law.gamma > 0 ? std::optional(law) : std::nullopt;
}

} // namespace kneepoint
