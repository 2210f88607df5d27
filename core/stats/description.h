#pragma once

#include <optional>
#include <span>

namespace kneepoint {

/// All that a t-test needs of a sample.
struct Moments {
    double count = 0;
    double mean = 0;
    double sd = 0;
};

Moments moments_of(std::span<const double> values);

/// A BCa bootstrap interval. `bias` is the mean of the resamples minus the estimate.
struct Bootstrap {
    double low = 0;
    double high = 0;
    double bias = 0;
};

struct Description {
    double min = 0;
    double q1 = 0;
    double median = 0;
    double q3 = 0;
    double max = 0;
    /// Values more than 1.5 interquartile ranges outside the quartiles. They are counted, and never dropped.
    int outliers_low = 0;
    int outliers_high = 0;
    /// Unset without resamples, or below 8 values, where the interval's coverage is far less than it claims.
    std::optional<Bootstrap> mean_bounds;
    std::optional<Bootstrap> sd_bounds;
};

constexpr int usual_resamples = 10'000;
constexpr int min_for_bootstrap = 8;

/// The number of resamples: fewer than usual if that many would take seconds, and 0 if too few would be left.
int affordable_resamples(std::size_t values_in_all);
/// `confidence` is a fraction. One set of values always gives the same bounds.
Description describe_values(std::span<const double> values, double confidence, int resamples);

/// The share of the variance that criterion and eministat put down to outliers. It depends only on the
/// count and on sd over mean. Nothing unless the mean is above zero.
std::optional<double> outlier_variance(const Moments& moments);
/// "unaffected", "slight", "moderate" or "severe".
const char* outlier_class(double outlier_variance);

} // namespace kneepoint
