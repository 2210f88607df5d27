#include "core/analysis/models/predictor.h"

#include "core/plan/limits.h"

#include <QJsonArray>

namespace kneepoint {
namespace {

constexpr std::array<std::pair<const char*, double Parameters::*>, 7> numbers{
    {{"capacity", &Parameters::capacity},
     {"failure_share", &Parameters::failure_share},
     {"queue", &Parameters::queue},
     {"burst", &Parameters::burst},
     {"slowdown", &Parameters::slowdown},
     {"workers", &Parameters::workers},
     {"proxy_timeout_s", &Parameters::proxy_timeout_s}}};

QJsonValue finite_or_null(double value) {
    return std::isfinite(value) ? QJsonValue(value) : QJsonValue();
}

void scale(LatencyFigures& figures, double factor) {
    for (const auto& [key, member] : latency_figure_keys) {
        figures.*member *= factor;
    }
}

QJsonObject figures_json(const LatencyFigures& figures) {
    QJsonObject object;
    for (const auto& [key, member] : latency_figure_keys) {
        object[key] = figures.*member;
    }
    return object;
}

QJsonValue path_json(const Path& path) {
    QJsonArray steps;
    for (const Path::Step& step : path.steps) {
        steps << QJsonObject{{"latency_ms", step.latency_ms},
                             {"work", step.work},
                             {"think_s", QJsonArray{step.think.min_s, step.think.max_s}}};
    }
    return QJsonObject{
        {"share", path.share}, {"steps", steps}, {"light_latency_ms", figures_json(path.light_ms)}};
}

std::optional<Parameters> parameters_from_json(const QJsonObject& object) {
    Parameters parameters;
    bool possible = true;
    const auto read = [&](const QJsonValue& value, double absent) {
        possible = possible && value.toDouble() >= 0 && value.toDouble() < 1e15;
        return value.toDouble(absent);
    };
    for (const auto& [key, member] : numbers) {
        parameters.*member = read(object[key], parameters.*member);
    }
    if (object["lti_delay_s"].isDouble()) {
        parameters.lti_delay_s = read(object["lti_delay_s"], 0);
    }
    for (const auto& tap : object["taps"].toArray()) {
        parameters.taps.push_back(read(tap, 0));
    }
    const auto read_figures = [&](const QJsonValue& value) {
        LatencyFigures figures;
        for (const auto& [key, member] : latency_figure_keys) {
            figures.*member = read(value[key], 0);
        }
        return figures;
    };
    if (object["light_latency_ms"].isObject()) {
        parameters.light_ms = read_figures(object["light_latency_ms"]);
    }
    for (const QJsonValue entry : object["journey"].toArray()) {
        Path& path = parameters.journey.emplace_back(
            Path{read(entry["share"], 0), {}, read_figures(entry["light_latency_ms"])});
        double length_s = 0;
        for (const QJsonValue step : entry["steps"].toArray()) {
            const Think think{read(step["think_s"][0], 0), read(step["think_s"][1], 0)};
            path.steps.push_back({read(step["latency_ms"], 0), read(step["work"], 0), think});
            length_s += path.steps.back().latency_ms / 1000 + std::max(think.min_s, think.max_s);
        }
        possible = possible && path.share <= 1 && length_s <= limits::duration_s;
    }
    possible = possible && parameters.capacity > 0 && parameters.workers > 0 &&
               parameters.proxy_timeout_s > 0 && parameters.failure_share < 1 &&
               parameters.taps.size() <= 100;
    return possible ? std::optional(parameters) : std::nullopt;
}

} // namespace

Predictor assuming(double capacity) {
    return {.fits = {{find_model("saturation"), {capacity}}, {find_model("lti"), {capacity}}}};
}

Predictor altered(Predictor predictor, const WhatIf& change) {
    predictor.is_altered = change != WhatIf();
    for (auto& [model, parameters, ruled_out] : predictor.fits) {
        parameters.capacity *= change.capacity;
        parameters.workers *= change.capacity * change.latency;
        parameters.queue *= change.queue;
        parameters.burst *= change.queue;
        // The slowdown belongs to each waiting VU, and is stated for a second's worth of them.
        parameters.slowdown *= change.capacity;
        if (parameters.lti_delay_s) {
            *parameters.lti_delay_s *= change.capacity;
        }
        if (parameters.light_ms) {
            scale(*parameters.light_ms, change.latency);
        }
        for (Path& path : parameters.journey) {
            scale(path.light_ms, change.latency);
            for (Path::Step& step : path.steps) {
                step.latency_ms *= change.latency;
            }
        }
    }
    return predictor;
}

Prediction predict(const Predictor& predictor, const Profile& profile, double timeout_s) {
    Prediction prediction{.unknown_from_s = profile.first_time_at_least(predictor.valid_up_to * (1 + 1e-9))};
    const Profile known = profile.cut_at(prediction.unknown_from_s.value_or(INFINITY));
    for (const Fit& fit : predictor.fits) {
        Fit in_time = fit;
        // Saturation knows no timeout, but nothing succeeds that is slower than it under light load.
        if (fit.model->free.empty() && fit.parameters.light_ms &&
            fit.parameters.light_ms->p50 > 1000 * timeout_s) {
            in_time.parameters.failure_share = 1;
        }
        prediction.simulations.push_back(simulate(in_time, known, timeout_s));
    }
    return prediction;
}

QJsonObject parameters_json(const Fit& fit) {
    const Parameters& parameters = fit.parameters;
    QJsonObject object;
    for (const auto& [key, member] : numbers) {
        if (std::ranges::count(fit.model->free, member) > 0 || parameters.*member != Parameters().*member) {
            object[key] = finite_or_null(parameters.*member);
        }
    }
    if (parameters.lti_delay_s) {
        object["lti_delay_s"] = *parameters.lti_delay_s;
    }
    if (!parameters.taps.empty()) {
        QJsonArray taps;
        std::ranges::copy(parameters.taps, std::back_inserter(taps));
        object["taps"] = taps;
    }
    if (parameters.light_ms) {
        object["light_latency_ms"] = figures_json(*parameters.light_ms);
    }
    if (!parameters.journey.empty()) {
        QJsonArray paths;
        std::ranges::transform(parameters.journey, std::back_inserter(paths), path_json);
        object["journey"] = paths;
    }
    return object;
}

QJsonObject predictor_json(const Predictor& predictor) {
    QJsonArray fits;
    for (const Fit& fit : predictor.fits) {
        fits << QJsonObject{{"model", fit.model->name}, {"parameters", parameters_json(fit)}};
    }
    return {
        {"source", predictor.source}, {"fits", fits}, {"valid_up_to", finite_or_null(predictor.valid_up_to)}};
}

std::optional<Predictor> predictor_from_json(const QJsonObject& object) {
    Predictor predictor{.source = object["source"].toString(),
                        .valid_up_to = object["valid_up_to"].toDouble(INFINITY)};
    for (const QJsonValue entry : object["fits"].toArray()) {
        const Model* model = find_model(entry["model"].toString());
        const auto parameters = parameters_from_json(entry["parameters"].toObject());
        if (model == nullptr || !parameters) {
            return std::nullopt;
        }
        predictor.fits.push_back({model, *parameters});
    }
    return predictor.fits.empty() ? std::nullopt : std::optional(predictor);
}

} // namespace kneepoint
