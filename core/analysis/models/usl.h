#pragma once

#include <optional>
#include <span>

namespace kneepoint {

struct ScalePoint {
    double users = 0;
    double throughput = 0;
};

/// Gunther's Universal Scalability Law: X(N) = γN / (1 + α(N − 1) + βN(N − 1)).
struct Usl {
    /// Contention: the share of the work that users wait for each other on.
    double alpha = 0;
    /// Coherency: the cost of each pair of users, which makes throughput fall.
    double beta = 0;
    /// One user's throughput.
    double gamma = 0;

    double at(double users) const {
        return gamma * users / (1 + alpha * (users - 1) + beta * users * (users - 1));
    }
    /// Nothing where the curve never turns down.
    std::optional<double> peak_users() const;
};

/// By least squares, with α and β from 0 to 1. Nothing for fewer than four points.
std::optional<Usl> fit_usl(std::span<const ScalePoint> points);

} // namespace kneepoint
