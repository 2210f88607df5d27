#pragma once

#include <span>
#include <vector>

namespace kneepoint {

/// The variance of one value about a level that may drift or jump, from the differences between neighbours.
/// The largest tenth of them is left out, since those may be jumps. Zero for fewer than three values.
double noise_variance(std::span<const double> values);

/// The indices at which the level of `values` changes, in order, by binary segmentation. A change must be
/// beyond chance for values of this `variance`, and at least the share `min_change` of the higher level.
std::vector<std::size_t> change_points(std::span<const double> values, double variance, double min_change);

/// The sum of squared distances from two levels, the second no higher than the first, at their best split.
double squares_about_step_down(std::span<const double> values);

/// The factor by which the correlation of neighbours inflates the variance of the mean. At least 1.
double variance_inflation(std::span<const double> values);

} // namespace kneepoint
