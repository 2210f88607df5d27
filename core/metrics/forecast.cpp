#include "core/metrics/forecast.h"

#include "core/plan/limits.h"

#include <QJsonArray>

namespace kneepoint {
namespace {

constexpr std::array<std::pair<const char*, double Parameters::*>, 7> numeric_parameters{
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
                             {"request", static_cast<int>(step.request)},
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
    for (const auto& [key, member] : numeric_parameters) {
        parameters.*member = read(object[key], parameters.*member);
    }
    parameters.drops_silently = object["drops_silently"].toBool();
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
            path.steps.push_back({read(step["latency_ms"], 0), read(step["work"], 0), think,
                                  static_cast<std::size_t>(std::max(0, step["request"].toInt()))});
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

QJsonObject parameters_json(const Parameters& parameters, const FreeParameters& fitted) {
    QJsonObject object;
    for (const auto& [key, member] : numeric_parameters) {
        if (std::ranges::count(fitted, member) > 0 || parameters.*member != Parameters().*member) {
            object[key] = finite_or_null(parameters.*member);
        }
    }
    if (parameters.drops_silently) {
        object["drops_silently"] = true;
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

QJsonObject forecast_to_json(const Forecast& forecast) {
    QJsonArray fits;
    for (const Forecast::Entry& fit : forecast.fits) {
        fits << QJsonObject{{"model", model_name(fit.model)},
                            {"parameters", parameters_json(fit.parameters, fit.fitted)}};
    }
    return {
        {"source", forecast.source}, {"fits", fits}, {"valid_up_to", finite_or_null(forecast.valid_up_to)}};
}

std::optional<Forecast> forecast_from_json(const QJsonObject& object) {
    Forecast forecast{.source = object["source"].toString(),
                      .valid_up_to = object["valid_up_to"].toDouble(INFINITY)};
    for (const QJsonValue entry : object["fits"].toArray()) {
        const QString model = entry["model"].toString().toLower();
        const auto index =
            std::ranges::find_if(model_names, [&](const char* name) { return model == name; }) -
            model_names.begin();
        const auto parameters = parameters_from_json(entry["parameters"].toObject());
        if (index == std::ssize(model_names) || !parameters) {
            return std::nullopt;
        }
        forecast.fits.push_back({static_cast<ModelId>(index), *parameters});
    }
    return forecast.fits.empty() ? std::nullopt : std::optional(forecast);
}

} // namespace kneepoint
