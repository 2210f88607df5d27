#pragma once

#include "core/stats/description.h"

#include <vector>

namespace kneepoint {

// A is the baseline and B the candidate. Differences are B minus A, tests are two-sided, and `confidence` is
// a fraction.

struct TTest {
    double difference = 0;
    double half_width = 0;
    /// Relative to A's mean, whose own error is included in the half-width. Unset if that mean is zero.
    std::optional<double> percent;
    std::optional<double> percent_half_width;
    double t = 0;
    double df = 0;
    double p = 1;
};

// Each returns nothing if the values do not vary.
std::optional<TTest> pooled_t(const Moments& a, const Moments& b, double confidence);
std::optional<TTest> welch_t(const Moments& a, const Moments& b, double confidence);
std::optional<TTest> paired_t(std::span<const double> a, std::span<const double> b, double confidence);

struct RankTest {
    /// The U statistic of B.
    double u = 0;
    double p = 1;
    bool exact = false;
};

RankTest mann_whitney(std::span<const double> a, std::span<const double> b);
/// The p-value of equal variances, by Brown and Forsythe.
double equal_spread_p(std::span<const double> a, std::span<const double> b);
/// Holm's adjusted p-values, in the same order.
std::vector<double> holm(const std::vector<double>& p_values);

/// Whether a few far values, or a long tail, carry the mean.
bool is_far_from_normal(std::span<const double> values);
/// How much a series rises from its start to its end, as a share of its mean. Nothing unless that is beyond
/// chance.
std::optional<double> trend_in(const std::vector<double>& values);

} // namespace kneepoint
