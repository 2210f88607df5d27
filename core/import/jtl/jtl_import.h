#pragma once

#include "core/base/stop_flag.h"
#include "core/metrics/run.h"

#include <functional>

namespace kneepoint {

struct JtlOptions {
    /// Rate or users. By default, users where the file has thread counts.
    std::optional<Unit> as;
    enum class Stamps { Start, End };
    /// Whether a timestamp marks a sample's start or its end. By default the start, unless the file shows
    /// otherwise.
    std::optional<Stamps> timestamps;
    /// If not empty, a run file is written there, as a live run's would be.
    QString store_path;
    std::vector<Threshold> thresholds;
};

/// Reads JMeter's results, as CSV or XML, with one VU for each sample. The plan has a scenario of one step
/// for each label, and no URL, so it cannot be run. Cancelling is an error, and leaves no part of a run file.
Result<Run> import_jtl(const QString& path, const JtlOptions& options, const StopFlag& cancel,
                       const std::function<void(double fraction)>& on_progress = {});

} // namespace kneepoint
