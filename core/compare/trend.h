#pragma once

#include "core/report/report.h"
#include "core/report/text_table.h"

namespace kneepoint {

/// What a trend keeps of one run.
struct TrendPoint {
    QString name;
    QDateTime started;
    /// Equal for runs that send the same requests to the same hosts.
    QString subject;
    /// Equal for runs whose latencies can be compared, since they applied the same load in full.
    QByteArray load;
    QString load_in_words;
    std::optional<Estimate> capacity;
    std::optional<double> p95_ms;
    std::optional<double> error_rate;
    QString comment;
};

TrendPoint trend_point_of(const Report& report);
/// The points must be oldest first, here and below.
Wording word_trend(const std::vector<TrendPoint>& points);
TextTable trend_table(const std::vector<TrendPoint>& points);

} // namespace kneepoint
