#include "core/formats/prediction_output.h"

#include "core/base/format.h"
#include "core/base/json.h"

#include <QJsonArray>

namespace kneepoint {
namespace {

QJsonObject totals_json(const Simulation& simulation) {
    const SimulatedSecond total = simulation.total();
    return {{"model", simulation.model->name},
            {"planned", total.planned},
            {"ok", total.ok},
            {"failed", total.failed()},
            {"error_rate", json_or_null(total.error_rate())},
            {"latency_ms", QJsonValue()}};
}

} // namespace

QJsonObject prediction_json(const Simulation& chosen, const std::vector<Simulation>& all) {
    QJsonObject object = totals_json(chosen);
    QJsonArray others;
    std::ranges::transform(all, std::back_inserter(others), totals_json);
    object["models"] = others;
    return object;
}

QString prediction_text(const Profile& profile, const std::vector<Simulation>& all) {
    QString text = QObject::tr("Simulated, with nothing sent: %1\n\n").arg(describe(profile));
    const auto row = [&](const QString& label, const QString& load, const auto& cell_of) {
        text += label.rightJustified(12) + load.rightJustified(12);
        for (const Simulation& simulation : all) {
            text += QString(cell_of(simulation)).rightJustified(12);
        }
        text += '\n';
    };
    row(QObject::tr("second"), QObject::tr("load"), [](const Simulation& each) { return each.model->title; });
    const auto seconds = all.front().seconds.size();
    const auto step = static_cast<std::size_t>(std::max(1.0, round_step(static_cast<double>(seconds) / 15)));
    for (std::size_t i = 0; i < seconds; i += step) {
        row(format_count(static_cast<std::int64_t>(i)), format_number(all.front().seconds[i].planned),
            [&](const Simulation& each) { return format_number(each.seconds[i].ok); });
    }
    text += '\n';
    row(QObject::tr("ok in all"), {}, [](const Simulation& each) { return format_number(each.total().ok); });
    row(QObject::tr("failed"), {},
        [](const Simulation& each) { return format_number(each.total().failed()); });
    row(QObject::tr("error rate"), {},
        [](const Simulation& each) { return format_percent(each.total().error_rate().value_or(0)); });
    return text;
}

} // namespace kneepoint
