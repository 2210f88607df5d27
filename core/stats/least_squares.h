#pragma once

#include <cmath>
#include <functional>
#include <vector>

namespace kneepoint {

using Residuals = std::function<std::vector<double>(const std::vector<double>& values)>;

/// The values near `start` with the least sum of squared residuals, by Levenberg-Marquardt.
std::vector<double> least_squares(const Residuals& residuals, const std::vector<double>& start);

/// A straight line through points, by least squares.
struct Line {
    double slope = 0;
    double mean_x = 0;
    double mean_y = 0;
    /// The standard deviation of the points about the line.
    double scatter = 0;
    double count = 0;
    /// The sum of squared distances of x from its mean.
    double spread_x = 0;

    double at(double x) const { return mean_y + slope * (x - mean_x); }
    /// The slope's standard error.
    double slope_error() const { return scatter / std::sqrt(spread_x); }
    double standard_error_at(double x) const;
};

/// Needs three points, and two values of x.
Line fit_line(const std::vector<double>& x, const std::vector<double>& y);

} // namespace kneepoint
