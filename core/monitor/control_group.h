#pragma once

#include "core/monitor/metric_ledger.h"

namespace kneepoint {

/// The folder of the nearest control group around the process that has a CPU quota or, failing that, a memory
/// limit. Empty if none has.
QString limiting_group_of(int pid);

/// The processes in the group and in those below it.
std::vector<int> members_of(const QString& group);

/// Puts the group's figures in the ledger, under cAdvisor's names. `members_cpu_s` stands in where the group
/// does not count its own CPU time, as in version 1.
void read_control_group(const QString& group, double members_cpu_s, MetricLedger& ledger);

} // namespace kneepoint
