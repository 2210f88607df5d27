#pragma once

#include "core/metrics/run.h"
#include "core/report/text_table.h"

namespace kneepoint {

/// A row for each figure of each step that has any.
TextTable figures_table(const Run& run);

/// The streams' rates, and what makes their figures less sure.
QStringList stream_sentences(const Run& run);
/// Those among them that cast doubt on a figure.
QStringList stream_warnings(const Traffic& all);

/// Nothing where no language model was asked.
std::optional<double> tokens_per_s(const Traffic& traffic, const Run& run);
/// The streams a second that succeeded and each met all thresholds. Nothing if none was judged.
std::optional<double> goodput_of(const Traffic& traffic, const Run& run);

} // namespace kneepoint
