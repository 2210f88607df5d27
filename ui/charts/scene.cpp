#include "ui/charts/scene.h"

#include "core/base/format.h"
#include "core/report/model_wording.h"

#include <QObject>

namespace kneepoint {

namespace {

/// How many thresholds passed, and the first few that did not.
QString thresholds_sentence(const Report& report) {
    const std::optional<bool> passed = all_passed(report.thresholds);
    if (report.thresholds.empty() || (report.run.info.state == RunState::Running && passed != false)) {
        return {};
    }
    QStringList faults;
    for (const ThresholdResult& each : report.thresholds) {
        if (each.passed == passed && faults.size() < 3) {
            faults << describe(each);
        }
    }
    return summarise(report.thresholds) + (passed == true ? "." : ": " + faults.join(' '));
}

} // namespace

bool ModelChoice::shows(const Model* model, const Model* best) const {
    const auto switched = switched_.find(model);
    return switched != switched_.end()
               ? switched->second
               : model == best || model == find_model("saturation") || model == find_model("lti");
}

std::vector<Simulation> ModelChoice::pick(const std::vector<Simulation>& ranked) const {
    std::vector<Simulation> shown;
    std::ranges::copy_if(ranked, std::back_inserter(shown),
                         [&](const Simulation& each) { return shows(each.model, ranked.front().model); });
    return shown;
}

Scene fitted_scene(const SharedReport& report, const ModelChoice& choice) {
    Scene scene{.plan = report->run.plan,
                .profile = report->run.profile,
                .report = report,
                .basis = Scene::Basis::Fitted,
                .wording = report->wording,
                .figures = headline_figures(report->run),
                .choice = choice};
    if (const auto& point = report->verdict.breaking_point; point && !report->simulations.empty()) {
        scene.simulations = choice.pick(report->simulations);
        scene.capacity = point->value;
    }
    QStringList detail{scene.wording.detail};
    if (const QString ending = describe_early_end(report->run.info); !ending.isEmpty()) {
        detail.prepend(ending + '.');
    }
    detail << thresholds_sentence(*report);
    if (report->within_thresholds) {
        detail << describe(*report->within_thresholds, report->run.plan);
    }
    detail << notes_of(report->run);
    for (const EventEffect& effect : report->events) {
        // While the run is going, "not back to normal by the end" would be premature.
        if (report->run.info.state != RunState::Running || (effect.disturbed && effect.recovery_s) ||
            !effect.fault.isEmpty()) {
            detail << describe(effect);
        }
    }
    detail.removeAll(QString());
    scene.wording.detail = detail.mid(0, 8).join(' ');
    return scene;
}

Scene scene_of(const SharedReport& report, const ModelChoice& choice) {
    Scene scene = fitted_scene(report, choice);
    if (!report->forecast.empty()) {
        scene.simulations = choice.pick(report->forecast);
        scene.basis = Scene::Basis::Predicted;
        scene.wording.detail = (scene.wording.detail + ' ' + word_forecast(report->forecast)).trimmed();
    }
    return scene;
}

std::optional<Scene> what_if_scene(const SharedReport& report, const ModelChoice& choice,
                                   const WhatIf& change, double load) {
    const auto fitted = predictor_of(*report);
    if (!fitted) {
        return std::nullopt;
    }
    Scene scene{.plan = report->run.plan, .report = report, .basis = Scene::Basis::WhatIf, .choice = choice};
    scene.profile = report->run.profile.cut_at(report->simulations.front().duration_s).scaled(1, load);
    const Predictor predictor = altered(*fitted, change);
    const Prediction prediction = predict(predictor, scene.profile, Client(scene.plan));
    scene.simulations = choice.pick(prediction.simulations);
    scene.capacity = predictor.capacity();
    scene.wording = word_prediction(predictor, prediction);
    const std::vector<Figure> as_run = headline_figures(report->run);
    scene.figures = {{as_run[2].value, QObject::tr("failed as run")},
                     {as_run[3].value, QObject::tr("p95 as run")}};
    return scene;
}

Scene predicted_scene(const Plan& plan, Predictor predictor, const ModelChoice& choice) {
    Scene scene{.plan = plan, .profile = total_profile(plan), .choice = choice};
    if (growing_body(plan) != nullptr) {
        scene.wording = {QObject::tr("The body grows along the curve, at a steady %1 VU/s")
                             .arg(format_number(scene.profile.peak())),
                         QObject::tr("Press Run to find the size at which the server breaks. The body is "
                                     "padded where it says %1, or else at its end.")
                             .arg(filler_mark)};
        return scene;
    }
    if (has_measured_load(plan) && !is_closed(plan)) {
        scene.wording = {
            QObject::tr("The scenarios mix rates and concurrent users"),
            QObject::tr(
                "What users send depends on the server, so nothing is predicted. Press Run to measure it.")};
        return scene;
    }
    if (is_closed(plan)) {
        scene.wording = {QObject::tr("The curve sets the number of concurrent users"),
                         QObject::tr("Each starts a VU when its last has ended, after the pauses on the "
                                     "Requests page. Press Run to find the peak throughput. A slow server "
                                     "slows its users, so this hides waiting that a rate would show.")};
        return scene;
    }
    // Simulate only the models that are drawn, since this runs at every move of the mouse.
    const Model* best = predictor.fits.front().model;
    std::erase_if(predictor.fits,
                  [&](const Fit& fit) { return fit.model != best && !choice.shows(fit.model, best); });
    const Prediction prediction = predict(predictor, scene.profile, Client(plan));
    scene.simulations = choice.pick(prediction.simulations);
    scene.unknown_from_s = prediction.unknown_from_s;
    scene.capacity = std::isfinite(predictor.capacity()) ? std::optional(predictor.capacity()) : std::nullopt;
    if (predictor.source.isEmpty()) {
        scene.wording = {
            QObject::tr("Simulated, for an assumed capacity of %1 VU/s")
                .arg(format_number(predictor.capacity())),
            QObject::tr("This is no measurement. Drag the capacity line to see other servers, or "
                        "press Run to measure yours.")};
    } else {
        scene.basis = Scene::Basis::Predicted;
        scene.wording = word_prediction(predictor, prediction);
    }
    if (!prediction.unknown_from_s && scene.capacity && predictor.source.isEmpty()) {
        scene.wording.headline =
            QObject::tr("%1 would fail if the server takes %2 VU/s")
                .arg(format_percent(prediction.chosen().total().error_rate().value_or(0)),
                     format_number(predictor.capacity()));
    }
    return scene;
}

QString caption_of(const Scene& scene) {
    if (!scene.report) {
        return describe_load(scene.plan);
    }
    const RunInfo& info = scene.report->run.info;
    return QStringList{info.name.simplified(), info.started.toLocalTime().toString("yyyy-MM-dd HH:mm"),
                       describe_load(scene.plan)}
        .join(" · ");
}

} // namespace kneepoint
