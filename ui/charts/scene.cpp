#include "ui/charts/scene.h"

#include "core/base/format.h"

#include <QLocale>
#include <QObject>

namespace kneepoint {

Scene scene_of(const SharedReport& report) {
    Scene scene{.profile = report->run.plan.profile,
                .report = report,
                .basis = Scene::Basis::Fitted,
                .wording = report->wording,
                .figures = headline_figures(report->run)};
    if (const auto& point = report->verdict.breaking_point) {
        scene.simulations = report->simulations;
        scene.capacity = point->rate;
    }
    if (const QString ending = describe_early_end(report->run.info); !ending.isEmpty()) {
        scene.wording.detail.prepend(ending + ". ");
    }
    return scene;
}

Scene simulated_scene(const Profile& profile, double assumed_capacity) {
    Scene scene{.profile = profile,
                .simulations = simulate_all({assumed_capacity}, profile),
                .capacity = assumed_capacity};
    scene.wording = {
        QObject::tr("Simulated, for an assumed capacity of %1 VU/s").arg(format_number(assumed_capacity)),
        QObject::tr("Nothing has been sent. Drag the capacity line to see other servers, or press Run to "
                    "measure yours.")};
    for (const Simulation& simulation : scene.simulations) {
        scene.figures.push_back({format_percent(simulation.total().error_rate().value_or(0)),
                                 QObject::tr("fail by %1").arg(simulation.model->title)});
    }
    return scene;
}

QString caption_of(const Scene& scene) {
    if (!scene.report) {
        return describe(scene.profile);
    }
    const Run& run = scene.report->run;
    return QStringList{run.info.name.simplified(),
                       run.info.started.toLocalTime().toString("yyyy-MM-dd HH:mm"), describe(scene.profile)}
        .join(" · ");
}

} // namespace kneepoint
