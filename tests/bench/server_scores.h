#pragma once

#include "tests/bench/true_capacity.h"

#include <numeric>

namespace kneepoint::bench {

/// What Kneepoint said of one case, as its JSON has it, beside the truth.
struct CaseResult {
    /// Measured before and after Kneepoint's runs. Their difference shows how well the truth is known.
    TrueCapacity before;
    TrueCapacity after;
    QJsonObject ramp;
    QJsonObject search;
    /// The score of the ramp's prediction of a trapezoid. Empty where it made none.
    QJsonObject prediction;
    /// By how much two runs of that trapezoid scatter, in the terms of its throughput error.
    double noise = 0;

    double capacity() const { return std::midpoint(before.vus_per_s, after.vus_per_s); }
};

void report_case(const QString& name, const CaseResult& result);
void report_summary(const std::vector<CaseResult>& results);

} // namespace kneepoint::bench
