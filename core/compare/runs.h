#pragma once

#include "core/compare/comparison.h"
#include "core/plan/parts.h"
#include "core/report/report.h"

namespace kneepoint {

/// A figure to compare runs by. Each run gives one observation.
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

/// A comparison of two single runs by their breaking points.
struct RunPair {
    SharedReport baseline;
    SharedReport candidate;
    /// The change in the breaking point, in VU/s. Unset unless both runs reached it.
    std::optional<Estimate> change;
    Outcome outcome = Outcome::Unproven;
    Wording wording;

    /// Whether the candidate is worse by more than `percent`, even at the favourable end of the interval.
    bool is_worse_than(double percent) const;
};

/// A request, a transaction or a scenario that one of two runs has, or both.
struct StepPair {
    QString label;
    std::array<std::optional<Part>, 2> parts;
};

/// Steps are matched by their labels, and those with one label by their order. The baseline's come first.
std::vector<StepPair> pair_steps(const RunPair& pair);

RunPair compare_two_runs(SharedReport baseline, SharedReport candidate);

} // namespace kneepoint
