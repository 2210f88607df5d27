#pragma once

#include "core/metrics/readings.h"
#include "core/plan/monitor.h"

#include <QHash>
#include <QSet>

#include <cmath>
#include <deque>

namespace kneepoint {

/// Numbers one source's series, and turns each look at it into a `Reading`. It notices series that go, a
/// restart, and several processes that answer in turn.
class MetricLedger {
public:
    /// The metrics that `rules` name have room of their own, however many others come first. `secrets` are
    /// hidden in labels.
    MetricLedger(const std::vector<ResourceRule>& rules, QStringList secrets);

    /// The number of the series that was written as `key` before, which saves reading its labels.
    std::optional<int> find(const QByteArray& key) const;
    /// Whether a new series of this name would be kept. If only room is lacking, the reading says so.
    bool admits(const QString& name);
    /// The series' number, or nothing if it is not kept. `key` is for `find`.
    std::optional<int> number_of(MetricName name, const QByteArray& key = {});

    /// Without a time of its own, a value is of the moment of the look.
    void put(int metric, double value, std::optional<double> time_s = {});
    void put(MetricName name, double value);
    bool has_values() const { return has_values_; }

    /// Ends a look that gave figures. Those without a time are placed at `time_s`.
    Reading take(double time_s);

private:
    struct State {
        bool is_counter = false;
        bool is_start_time = false;
        bool has_own_times = false;
        bool is_present = false;
        double value = NAN;
        double time_s = -INFINITY;
    };

    QString shown(const QString& label_value);
    Reading::Trouble judge_counters();

    QSet<QString> wanted_;
    QStringList secrets_;
    QHash<QString, QString> shown_values_;
    QHash<QByteArray, int> by_key_;
    QHash<QString, int> by_name_;
    std::vector<State> states_;
    int others_ = 0;
    /// For the last few looks, whether the counters had fallen.
    std::deque<bool> falls_;
    bool was_cut_ = false;

    // The look under way.
    Reading reading_;
    bool has_values_ = false;
    bool is_cut_ = false;
    bool has_new_start_ = false;
    int changed_counters_ = 0;
    int fallen_counters_ = 0;
};

} // namespace kneepoint
