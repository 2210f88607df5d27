#include "core/report/prediction_output.h"

#include "core/base/format.h"
#include "core/base/json.h"
#include "core/report/model_wording.h"
#include "core/report/summary_text.h"

#include <QJsonArray>

namespace kneepoint {

QJsonObject simulation_json(const Simulation& simulation) {
    const SimulatedSecond total = simulation.total();
    QJsonObject latency;
    const auto figures = simulation.latency_ms();
    for (const auto& [key, member] : latency_figure_keys) {
        latency[key] = figures && member != &LatencyFigures::min && member != &LatencyFigures::max
                           ? QJsonValue((*figures).*member)
                           : QJsonValue();
    }
    QJsonObject object{{"model", simulation.model->name},
                       {"planned", total.planned},
                       {"ok", total.ok},
                       {"failed", total.failed},
                       {"error_rate", json_or_null(total.error_rate())},
                       {"latency_ms", figures ? latency : QJsonValue()},
                       {"parameters", parameters_json(simulation.parameters, simulation.model->free)},
                       {"description", describe(simulation)}};
    if (const auto& score = simulation.score) {
        object["score"] = QJsonObject{{"throughput_error", score->throughput_error},
                                      {"failed_error", score->failed_error},
                                      {"latency_error", json_or_null(score->latency_error)}};
    }
    return object;
}

QJsonObject prediction_json(const Predictor& predictor, const Profile& profile,
                            const Prediction& prediction) {
    QJsonObject object = simulation_json(prediction.chosen());
    QJsonArray all;
    if (prediction.unknown_from_s) {
        for (const char* key : {"ok", "failed", "error_rate", "latency_ms"}) {
            object[key] = QJsonValue();
        }
    } else {
        std::ranges::transform(prediction.simulations, std::back_inserter(all), simulation_json);
    }
    object["planned"] = profile.area();
    object["models"] = all;
    object["unknown_from_s"] = json_or_null(prediction.unknown_from_s);
    object["sentence"] = word_prediction(predictor, prediction).whole();
    return object;
}

QString prediction_text(const Predictor& predictor, const Profile& profile, const Prediction& prediction) {
    QString text = verdict_text(word_prediction(predictor, prediction));
    const auto row = [&](const QString& label, const QString& load, const auto& cell_of) {
        text += label.rightJustified(14) + load.rightJustified(9);
        for (const Simulation& simulation : prediction.simulations) {
            text += QString(cell_of(simulation)).rightJustified(11);
        }
        text += '\n';
    };
    const QString none = "-";
    text += QObject::tr("Ok VUs a second, for %1:\n").arg(describe(profile));
    row(QObject::tr("second"), QObject::tr("load"),
        [](const Simulation& each) { return label_of(*each.model); });
    const std::vector<double> load = area_by_second(profile);
    const auto step =
        static_cast<std::size_t>(std::max(1.0, round_step(static_cast<double>(load.size()) / 15)));
    for (std::size_t i = 0; i < load.size(); i += step) {
        const bool known = static_cast<double>(i + 1) <= prediction.unknown_from_s.value_or(INFINITY);
        row(format_count(static_cast<std::int64_t>(i)), format_number(load[i]), [&](const Simulation& each) {
            return known ? format_number(std::round(each.seconds[i].ok * 1000) / 1000) : none;
        });
    }
    if (prediction.unknown_from_s) {
        return text;
    }
    text += '\n';
    row(QObject::tr("ok in all"), {}, [](const Simulation& each) { return format_number(each.total().ok); });
    row(QObject::tr("failed"), {},
        [](const Simulation& each) { return format_percent(each.total().error_rate().value_or(0)); });
    if (prediction.chosen().latency_ms()) {
        row(QObject::tr("p50 latency"), {}, [&](const Simulation& each) {
            return each.latency_ms() ? format_latency(each.latency_ms()->p50) : none;
        });
    }
    if (prediction.chosen().score) {
        row(QObject::tr("off by"), {}, [&](const Simulation& each) {
            return each.score ? format_percent(each.score->throughput_error) : none;
        });
        text += '\n' + wrapped(word_forecast(prediction.simulations));
    }
    return text;
}

} // namespace kneepoint
