#pragma once

#include "core/metrics/model_parameters.h"

#include <QJsonObject>

namespace kneepoint {

/// The models that a run file may name. Their maths is in core/analysis/models.
enum class ModelId { Saturation, Lti, Queue, Limiter, Collapse, Pool, Impulse };

/// By `ModelId`, as in the run file, in JSON, in CSV columns and on the command line.
inline constexpr std::array model_names{"saturation", "lti",  "queue",  "limiter",
                                        "collapse",   "pool", "impulse"};

constexpr const char* model_name(ModelId id) {
    return model_names.at(static_cast<std::size_t>(id));
}

/// The parameters that fitting a model may change.
using FreeParameters = std::vector<double Parameters::*>;

/// The fitted models that were frozen before a run, so that the run can score their prediction.
struct Forecast {
    struct Entry {
        ModelId model = ModelId::Saturation;
        Parameters parameters;
        /// As `Fit::ruled_out`. The run file does not keep it.
        bool ruled_out = false;
        /// Only for `parameters_json`.
        FreeParameters fitted;
    };

    /// The name of the run that the models were fitted to.
    QString source;
    /// The best first.
    std::vector<Entry> fits;
    /// In VU/s. Nothing is predicted above this load.
    double valid_up_to = INFINITY;
};

/// Leaves out a parameter that has its default value, unless it is one of `fitted`.
QJsonObject parameters_json(const Parameters& parameters, const FreeParameters& fitted);

QJsonObject forecast_to_json(const Forecast& forecast);
/// Nothing unless it has a model, all its models are known, and its values are possible.
std::optional<Forecast> forecast_from_json(const QJsonObject& object);

} // namespace kneepoint
