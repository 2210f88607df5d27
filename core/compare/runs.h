#pragma once

#include "core/compare/comparison.h"
#include "core/report/report.h"

namespace kneepoint {

/// A figure of which one run is one observation.
struct Metric {
    QString key;
    QString unit;
    std::function<std::optional<double>(const Report&)> of;
};

const std::vector<Metric>& run_metrics();

struct RunGroup {
    QString name;
    QStringList paths;
};

/// Reads the runs one at a time. The first group is the baseline.
Result<Comparison> compare_run_groups(const std::vector<RunGroup>& groups, const Metric& metric,
                                      const CompareOptions& options);

/// Two single runs, by their breaking points.
struct RunPair {
    SharedReport baseline;
    SharedReport candidate;
    /// In VU/s. Nothing unless both broke.
    std::optional<Estimate> change;
    Outcome outcome = Outcome::Unproven;
    Wording wording;

    /// By more than `percent`, even at the kinder end of the interval.
    bool is_worse_than(double percent) const;
};

RunPair compare_two_runs(SharedReport baseline, SharedReport candidate);

} // namespace kneepoint
