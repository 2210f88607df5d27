#include "core/report/model_wording.h"

#include "core/base/format.h"

#include <QObject>

namespace kneepoint {

namespace {

/// For a profile that ends within the capacity, after an overload whose backlog is no longer shrinking.
QString stays_down_sentence(const Simulation& simulation) {
    constexpr std::size_t watched_s = 5;
    const auto end = std::min(static_cast<std::size_t>(simulation.duration_s), simulation.seconds.size());
    const auto is_down = [&](const SimulatedSecond& second) {
        return second.planned > 0 && second.planned < simulation.parameters.capacity &&
               second.ok < second.planned / 2;
    };
    return end > watched_s && !simulation.model->is_lti && simulation.parameters.failure_share < 0.5 &&
                   std::ranges::all_of(std::span(simulation.seconds).subspan(end - watched_s, watched_s),
                                       is_down) &&
                   std::ranges::any_of(simulation.seconds,
                                       [&](const SimulatedSecond& each) {
                                           return each.planned > simulation.parameters.capacity;
                                       })
               ? QObject::tr("It is still down at the end, though the load is back within its capacity.")
               : QString();
}

} // namespace

Wording word_prediction(const Predictor& predictor, const Prediction& prediction) {
    const Simulation& chosen = prediction.chosen();
    const QString source = predictor.source.simplified();
    if (prediction.unknown_from_s) {
        const QString limit = format_number(predictor.valid_up_to);
        return {QObject::tr("No prediction above %1 VU/s").arg(limit),
                QObject::tr("The run \"%1\" never broke, so it says nothing about higher loads, and this "
                            "profile passes %2 VU/s at %3. "
                            "Run a ramp that reaches the breaking point.")
                    .arg(source, limit, format_duration(*prediction.unknown_from_s))};
    }
    const double failed = chosen.total().error_rate().value_or(0);
    QString outcome =
        failed < 1e-6 ? QObject::tr("none fail") : QObject::tr("%1 fail").arg(format_percent(failed));
    if (const auto latency = chosen.latency_ms()) {
        outcome = QObject::tr("%1, and p95 latency is %2").arg(outcome, format_latency(latency->p95));
    }
    const QString server = (stays_down_sentence(chosen) + ' ' + describe(chosen)).trimmed();
    if (predictor.is_altered) {
        return {QObject::tr("What if: %1").arg(outcome),
                QObject::tr("By the %1 model, for a server changed from that of the run \"%2\". %3")
                    .arg(label_of(*chosen.model), source, server)};
    }
    if (predictor.source.isEmpty()) {
        return {QObject::tr("Simulated: %1").arg(outcome),
                QObject::tr("By the %1 model, with assumed values. %2").arg(label_of(*chosen.model), server)};
    }
    return {
        QObject::tr("Predicted: %1").arg(outcome),
        QObject::tr("By the %1 model, from the run \"%2\". %3").arg(label_of(*chosen.model), source, server)};
}

QString word_forecast(const std::vector<Simulation>& forecast) {
    if (forecast.empty() || !forecast.front().score) {
        return {};
    }
    QStringList rivals;
    for (const Simulation& each : forecast) {
        if (each.model->is_lti && each.score) {
            rivals << QObject::tr("%1 by %2")
                          .arg(label_of(*each.model), format_percent(each.score->throughput_error));
        }
    }
    return QObject::tr("The prediction (%1) missed throughput by %2; %3.")
        .arg(label_of(*forecast.front().model), format_percent(forecast.front().score->throughput_error),
             rivals.join(", "));
}

} // namespace kneepoint
