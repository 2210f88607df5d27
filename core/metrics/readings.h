#pragma once

#include <QList>
#include <QMap>
#include <QStringList>

#include <optional>
#include <vector>

namespace kneepoint {

using Labels = QMap<QString, QString>;

/// One series of a source: a name with its labels.
struct MetricName {
    QString name;
    Labels labels;
    bool is_counter = false;

    /// As in `http_requests_total{code="200"}`.
    QString text() const;
    bool operator==(const MetricName&) const = default;
};

/// A value as the source gave it. Times count from the start of the load, and NaN is a gap.
struct MetricSample {
    double time_s = 0;
    double value = 0;
};

/// What one look at a source gave.
struct Reading {
    enum class Trouble {
        None,
        /// There are no figures.
        Failed,
        /// The figures came after a gap.
        Late,
        Restarted,
        /// Some series are left out.
        Cut,
        /// None of the source's figures can be trusted, not even the earlier ones.
        Refused
    };

    struct Entry : MetricSample {
        /// Counts through the `added` of the source's readings.
        int metric = 0;
    };

    int source = 0;
    QString source_name;
    /// When it was asked for, and when it came.
    double from_s = 0;
    double to_s = 0;
    Trouble trouble = Trouble::None;
    /// What went wrong, as the end of a sentence.
    QString reason;
    std::vector<MetricName> added;
    std::vector<Entry> entries;
};

struct WatchedMetric : MetricName {
    /// In order of time. A value that stays the same is kept only at both ends.
    QList<MetricSample> samples;
    std::int64_t times_read = 0;

    /// The mean time between two of its values.
    double spacing_s() const;
};

/// Readings in a row that had the same trouble.
struct SourceTrouble {
    Reading::Trouble kind = Reading::Trouble::None;
    double from_s = 0;
    double to_s = 0;
    QString reason;
};

/// All that a monitor has read. A copy shares its figures.
struct MetricSource {
    QString name;
    QList<WatchedMetric> metrics;
    QList<SourceTrouble> troubles;
    double read_until_s = 0;
};

/// False, with nothing changed, for a reading that cannot follow the earlier ones.
bool add_reading(std::vector<MetricSource>& sources, const Reading& reading);

/// A sentence for each kind of trouble that the source had.
QStringList describe_troubles(const MetricSource& source);

/// Compressed CBOR, as stored in the run file.
QByteArray encode_reading(const Reading& reading);
std::optional<Reading> decode_reading(const QByteArray& bytes);

} // namespace kneepoint
