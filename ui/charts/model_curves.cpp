#include "ui/charts/model_curves.h"

#include "ui/charts/measured.h"
#include "ui/charts/timeline.h"

#include <QObject>

namespace kneepoint {
namespace {

QString legend_word(Scene::Basis basis) {
    const std::array words{QObject::tr("assumed"), QObject::tr("fitted"), QObject::tr("predicted"),
                           QObject::tr("what if")};
    return words.at(static_cast<std::size_t>(basis));
}

} // namespace

Ink colour_of(const Model& model) {
    const std::array colours{colour::amber, colour::purple, colour::indigo, colour::rose,
                             colour::wine,  colour::teal,   colour::olive};
    return colours.at(std::ranges::find(models(), &model) - models().begin());
}

double end_of_responses_s(const Simulation& simulation) {
    return end_of_responses_s(simulation.duration_s, simulation.last_response_s);
}

Curve model_curve(const Scene& scene, const Simulation& simulation,
                  const std::function<double(const SimulatedSecond&)>& count_of) {
    return {.label = label_of(*simulation.model),
            .colour = colour_of(*simulation.model),
            .points = rates(end_of_responses_s(simulation),
                            [&](std::size_t i) {
                                return i < simulation.seconds.size() ? count_of(simulation.seconds[i]) : 0;
                            }),
            .stroke = Qt::DashLine,
            .width = 1.6,
            .group = legend_word(scene.basis)};
}

Curve latency_curve(const Scene& scene, const Simulation& simulation) {
    Curve curve = model_curve(scene, simulation, &SimulatedSecond::ok);
    for (qsizetype i = 0; i < curve.points.size(); ++i) {
        curve.points[i].setY(simulation.p50_ms(i).value_or(gap));
    }
    return curve;
}

std::vector<ChartSpec> residual_charts(const Scene& scene) {
    const Measured run(scene.report->run);
    const QList<QPointF> served = run.by_completion([](const Second::Side& side) { return side.ok; });
    const QList<QPointF> p50 = run.latency(&LatencyFigures::p50);
    const auto residual = [](Curve curve, const QList<QPointF>& measured) {
        // Leave out the last point, which may cover a different length of time in each curve.
        curve.points.resize(std::max<qsizetype>(0, std::min(curve.points.size(), measured.size()) - 1));
        for (qsizetype i = 0; i < curve.points.size(); ++i) {
            curve.points[i].setY(measured[i].y() - curve.points[i].y());
        }
        curve.group.clear();
        return curve;
    };
    const TimeRange time{
        0, std::max({1.0, scene.report->run.info.observed_s,
                     scene.report->run.info.state == RunState::Running ? scene.profile.duration_s() : 0})};
    const QString none = QObject::tr("No model is drawn.");
    ChartSpec throughput{"throughput_residuals",
                         QObject::tr("Throughput residuals"),
                         QObject::tr("measured minus model"),
                         time,
                         {},
                         markers_of(scene),
                         none};
    ChartSpec latency{"latency_residuals",
                      QObject::tr("Latency residuals"),
                      QObject::tr("of p50"),
                      time,
                      {},
                      markers_of(scene),
                      none};
    latency.quantity = ChartSpec::Quantity::Milliseconds;
    for (const Simulation& simulation : scene.simulations) {
        throughput.curves.push_back(residual(model_curve(scene, simulation, &SimulatedSecond::ok), served));
        if (simulation.parameters.light_ms) {
            latency.curves.push_back(residual(latency_curve(scene, simulation), p50));
        }
    }
    return {throughput, latency};
}

} // namespace kneepoint
