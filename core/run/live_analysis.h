#pragma once

#include "core/metrics/collector.h"
#include "core/report/report.h"

namespace kneepoint {

/// Analyses a run again and again while it is going, and notices when a threshold asks to abort it.
class LiveAnalysis {
public:
    explicit LiveAnalysis(std::optional<Forecast> forecast) : forecast_(std::move(forecast)) {}

    bool is_due(const Collector& collector) const;
    void update(const RunInfo& info, const Plan& plan, Collector& collector,
                const std::vector<MetricSource>& sources);

    /// Null before the first update.
    const SharedReport& report() const { return report_; }
    /// A sentence that names the threshold. Empty until one with `abort` has clearly failed.
    const QString& abort_note() const { return abort_note_; }

private:
    std::optional<Forecast> forecast_;
    SharedReport report_;
    QString abort_note_;
    std::int64_t analysed_slice_ = 0;
    Clock::time_point next_update_ = Clock::now();
};

} // namespace kneepoint
