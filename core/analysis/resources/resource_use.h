#pragma once

#include "core/analysis/resources/metric_traces.h"
#include "core/plan/monitor.h"

namespace kneepoint {

/// One resource of one source over a run. A figure that its rule does not have is empty.
struct ResourceUse {
    ResourceRule rule;
    /// The rule's, with its labels filled in.
    QString name;
    /// The monitor's name and, where it reports on several machines, which one.
    QString source;
    MetricTrace used;
    MetricTrace limit;
    MetricTrace waiting;
    MetricTrace refused;
    MetricTrace throttled;
    /// The time between two of its readings.
    double spacing_s = 1;
    /// The series that it is made of.
    std::vector<QString> metrics;

    /// From 0 to 1.
    MetricTrace utilisation() const;
};

/// What the known rules and `own_rules` find in the source.
std::vector<ResourceUse> find_resources(const MetricSource& source,
                                        const std::vector<ResourceRule>& own_rules, const TimeGrid& grid,
                                        Gaps gaps);

} // namespace kneepoint
