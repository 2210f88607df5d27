#pragma once

#include "core/base/result.h"
#include "core/stats/description.h"

#include <QStringList>

#include <vector>

namespace kneepoint {

/// Observations of one thing. Each is a whole iteration or a whole run, never one request.
struct Dataset {
    QString name;
    /// Such as "ms/op" or "ops/s". It may be empty.
    QString unit;
    /// Empty where the source gives only `moments`. NaN stands for a round that gave no score.
    std::vector<double> values;
    Moments moments;
    /// The file and the line, for messages.
    QString place;
    /// What was measured, in a file of several benchmarks. Files are matched by it.
    QString key;
    /// The benchmark mode. Datasets of different modes are not compared.
    QString mode;
    std::vector<double> fork_means;
    /// Datasets that share it were measured in the same rounds, in random order.
    QString rounds_id;
    /// The share of its VUs that failed, where that is known.
    double failed_share = 0;
    QStringList warnings;
};

Dataset dataset_of(const QString& name, std::vector<double> values, const QString& unit = {});
/// Without the rounds that gave no score.
std::vector<double> known_values(const Dataset& dataset);

/// Whether the unit is something a second, of which more is better.
bool is_rate(const QString& unit);
/// Fails unless both are times, or both are rates. An empty unit goes with any.
Result<> convert(Dataset& dataset, const Dataset& like);

} // namespace kneepoint
