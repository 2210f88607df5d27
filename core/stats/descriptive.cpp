#include "core/stats/descriptive.h"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>

#include <algorithm>

namespace kneepoint {

double mean(std::span<const double> values) {
    return boost::math::statistics::mean(values.begin(), values.end());
}

double variance(std::span<const double> values) {
    return values.size() < 2 ? 0 : boost::math::statistics::sample_variance(values.begin(), values.end());
}

double quantile(std::vector<double> values, double fraction) {
    const double place = static_cast<double>(values.size() - 1) * fraction;
    const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
    std::ranges::nth_element(values, below);
    return below + 1 == values.end()
               ? *below
               : std::lerp(*below, *std::min_element(below + 1, values.end()), place - std::floor(place));
}

double jmh_quantile(std::vector<double> values, double fraction) {
    const auto count = static_cast<double>(values.size());
    return quantile(std::move(values),
                    std::clamp((fraction * (count + 1) - 1) / std::max(1.0, count - 1), 0.0, 1.0));
}

double median(std::vector<double> values) {
    return quantile(std::move(values), 0.5);
}

double t_factor(double confidence, double degrees_of_freedom) {
    return boost::math::quantile(boost::math::students_t(degrees_of_freedom), (1 + confidence) / 2);
}

} // namespace kneepoint
