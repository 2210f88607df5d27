#pragma once

#include "core/analysis/analysis.h"
#include "core/report/text_table.h"

namespace kneepoint {

/// The resource's name with a capital, to stand alone.
QString title_of(const ResourceFinding& resource);
QString label_of(const ChartedMetric& metric);

/// What was full and its evidence, or that nothing was. Empty for a run with no monitor.
QString cause_sentence(const Run& run, const Analysis& analysis);
/// That sentence, and all else that the server's figures show.
QString diagnosis_text(const Run& run, const Analysis& analysis);

/// The resources' indexes: the cause, and then the fullest first.
std::vector<std::size_t> resources_by_use(const Diagnosis& diagnosis);
/// A row for each of those.
TextTable resources_table(const Analysis& analysis);
TextTable suspects_table(const Diagnosis& diagnosis);
/// Each step's spans of `Server-Timing`, beside the latency of that step.
TextTable server_timing_table(const Run& run);

} // namespace kneepoint
