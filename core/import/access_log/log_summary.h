#pragma once

#include "core/base/result.h"
#include "core/base/stop_flag.h"

#include <QStringList>

#include <deque>
#include <set>

namespace kneepoint::access_log {

/// The requests of one template, or those that are set aside for one reason.
struct UrlGroup {
    QString name;
    QString method = "GET";
    /// Why it is left out by default. Empty for a template.
    QString reason;
    std::int64_t count = 0;
    std::set<int> statuses;
    /// A line of CSV for each request, or for a fair sample of them.
    QByteArray rows;
    std::int64_t row_count = 0;
    /// Unless its requests differ.
    std::optional<QByteArray> only_target;
};

/// So many requests of one group began in one second. Several entries may be about the same.
struct Tally {
    std::uint32_t time_s = 0;
    std::uint16_t group = 0;
    std::uint16_t count = 0;
};

/// All that a plan needs of a log, in bounded memory.
struct LogSummary {
    std::vector<UrlGroup> groups;
    /// In order of time.
    std::deque<Tally> tallies;
    /// Of the log's clock, from UTC.
    int offset_s = 0;
    /// All requests, with those of other methods and those that were not proper.
    std::int64_t requests = 0;
    std::int64_t other_methods = 0;
    std::int64_t malformed = 0;
    QStringList unsupported;
};

/// Reads the files twice: once to learn the templates, and once to count. `hosts` is empty for the busiest.
Result<LogSummary> summarise(const QStringList& paths, const QStringList& hosts, const StopFlag& stop);

} // namespace kneepoint::access_log
