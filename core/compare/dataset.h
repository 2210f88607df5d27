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
    /// The benchmark's name, in a file of several. Datasets of different files are matched by it.
    QString key;
    /// The benchmark mode. Datasets of different modes are not compared.
    QString mode;
    std::vector<double> fork_means;
    /// Datasets with the same id were measured in the same rounds, in random order.
    QString rounds_id;
    /// The share of its VUs that failed, where that is known.
    double failed_share = 0;
    QStringList warnings;
    /// How far the true mean and sd may lie from `moments`, where those were read from rounded figures.
    double mean_rounding = 0;
    double sd_rounding = 0;
    /// If not empty, why no test can use this dataset, as the end of a sentence.
    QString untestable;
};

Dataset dataset_of(const QString& name, std::vector<double> values, const QString& unit = {});
/// The values, without the rounds that gave no score.
std::vector<double> known_values(const Dataset& dataset);

/// Whether the unit is a rate, such as ops/s, so that more is better.
bool is_rate(const QString& unit);
/// Converts `dataset` to the unit of `like`. Fails unless both are times or both are rates. An empty unit is
/// compatible with any.
Result<> convert(Dataset& dataset, const Dataset& like);

} // namespace kneepoint
