#pragma once

#include "core/base/result.h"
#include "core/monitor/metric_ledger.h"

namespace kneepoint {

struct MetricPage {
    QByteArray content_type;
    QByteArray body;
    /// What to add to a time on the source's clock, in seconds since 1970, to get the monitor's time.
    double clock_offset_s = 0;
};

/// Reads Prometheus text, OpenMetrics, the result of a query to a Prometheus server, or the status page of
/// nginx or PHP-FPM. An error's message is the end of a sentence.
Result<> read_metric_page(const MetricPage& page, MetricLedger& ledger);

} // namespace kneepoint
