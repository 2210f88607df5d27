#include "core/analysis/plateau.h"

#include "core/stats/descriptive.h"

#include <algorithm>
#include <cmath>

namespace kneepoint {
namespace {

/// Long requests slow several seconds in a row, so those seconds are worth fewer independent ones.
double variance_inflation(const std::vector<double>& served) {
    const double centre = mean(served);
    double neighbours = 0;
    for (std::size_t i = 1; i < served.size(); ++i) {
        neighbours += (served[i] - centre) * (served[i - 1] - centre);
    }
    const auto n = static_cast<double>(served.size());
    // A short series shows less correlation than it has, by about 2/n.
    const double correlation = std::clamp(neighbours / ((n - 1) * variance(served) + 1e-9) + 2 / n, 0.0, 0.5);
    return (1 + correlation) / (1 - correlation);
}

} // namespace

Estimate plateau_estimate(const std::vector<double>& served, const std::vector<double>& in_order) {
    const auto n = static_cast<double>(served.size());
    const double rate = mean(served);
    // Sampling noise, an allowance for the machine, and the one VU that counting can be off by.
    const double half_width =
        std::hypot(t_factor(0.95, n - 1) * std::sqrt(variance_inflation(in_order) * variance(served) / n),
                   0.005 * rate, 1 / n);
    return {rate, std::max(0.0, rate - half_width), rate + half_width};
}

// A steady server has no spread, so even a brief stall stands out.
OutlierTest::OutlierTest(const std::vector<double>& served)
    : middle_(median(served)),
      spread_(4 * std::max(robust_sd(served), std::min(std::sqrt(middle_), 0.01 * middle_ + 0.5))) {}

bool OutlierTest::operator()(double count) const {
    return std::abs(count - middle_) > spread_;
}

std::vector<double> without_outliers(std::vector<double> served) {
    // Many of them are no accident, but users who think in step.
    if (const OutlierTest is_outlier(served);
        5 * std::ranges::count_if(served, is_outlier) <= std::ssize(served)) {
        std::erase_if(served, is_outlier);
    }
    return served;
}

} // namespace kneepoint
