#pragma once

#include <span>
#include <vector>

namespace kneepoint {

// Each needs at least one value.

double mean(std::span<const double> values);
/// With the divisor n - 1, and 0 for one value.
double variance(std::span<const double> values);
/// A type 7 quantile: linear between the sorted values, as in NumPy and R.
double quantile(std::vector<double> values, double fraction);
/// A type 6 quantile, as JMH computes it.
double jmh_quantile(std::vector<double> values, double fraction);
double median(std::vector<double> values);

/// The factor of a two-sided interval from Student's t.
double t_factor(double confidence, double degrees_of_freedom);

} // namespace kneepoint
