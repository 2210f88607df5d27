#pragma once

#include "core/stats/estimate.h"

#include <vector>

namespace kneepoint {

/// The mean of two or more seconds' counts, with its interval. `in_order` are the seconds that they were
/// chosen from, whose correlation widens it.
Estimate plateau_estimate(const std::vector<double>& served, const std::vector<double>& in_order);

/// Whether a second's count is a stall, or the burst after one, beside the others.
class OutlierTest {
public:
    explicit OutlierTest(const std::vector<double>& served);
    bool operator()(double count) const;

private:
    double middle_;
    double spread_;
};

std::vector<double> without_outliers(std::vector<double> served);

} // namespace kneepoint
