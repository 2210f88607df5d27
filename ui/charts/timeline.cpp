#include "ui/charts/timeline.h"

#include "ui/charts/measured.h"
#include "ui/charts/model_curves.h"

#include <QObject>

namespace kneepoint {

TimeRange time_range_of(const Scene& scene) {
    double end_s = scene.profile.duration_s();
    if (scene.report) {
        const RunInfo& info = scene.report->run.info;
        end_s = info.state == RunState::Running ? std::max(end_s, info.observed_s) : end_of_responses_s(info);
    }
    if (!scene.simulations.empty() && (!scene.report || scene.basis == Scene::Basis::WhatIf)) {
        end_s = std::max(end_s, end_of_responses_s(scene.simulations.front()));
    }
    return {0, std::max(1.0, end_s)};
}

std::vector<Marker> markers_of(const Scene& scene) {
    std::vector<Marker> markers = event_markers(scene.plan);
    if (scene.unknown_from_s) {
        markers.push_back({*scene.unknown_from_s, QObject::tr("not known from here"), colour::muted});
    }
    if (!scene.report || scene.basis == Scene::Basis::WhatIf) {
        if (const auto time_s = scene.profile.first_time_at_least(scene.capacity.value_or(INFINITY))) {
            markers.push_back({*time_s, QObject::tr("capacity"), colour::amber});
        }
        return markers;
    }
    if (const auto& time_s = scene.report->verdict.time_s) {
        markers.push_back({*time_s,
                           is_closed(scene.plan) ? QObject::tr("peak") : QObject::tr("breaking point"),
                           colour::vermilion});
    }
    if (const RunInfo& info = scene.report->run.info; info.state != RunState::Finished) {
        markers.push_back({info.state == RunState::Running ? info.observed_s : info.duration_s,
                           {},
                           colour::muted,
                           Qt::SolidLine});
    }
    return markers;
}

std::vector<Band> bands_of(const Scene& scene) {
    const bool has_ended = scene.report && scene.report->run.info.state != RunState::Running &&
                           scene.basis != Scene::Basis::WhatIf;
    const TimeRange tail{has_ended ? scene.report->run.info.duration_s : scene.profile.duration_s(),
                         time_range_of(scene).to_s};
    std::vector<Band> bands;
    if (scene.plan.warmup_s > 0) {
        bands.push_back({{0, scene.plan.warmup_s}, QObject::tr("warm-up")});
    }
    if (tail.length_s() >= 1 && tail.from_s > 0) {
        bands.push_back({tail, tail.length_s() > 0.15 * tail.to_s ? QObject::tr("no new load") : QString()});
    }
    return bands;
}

std::vector<Marker> event_markers(const Plan& plan) {
    std::vector<Marker> markers;
    std::ranges::transform(plan.events, std::back_inserter(markers), [](const Event& event) {
        return Marker{event.time_s, label_of(event).left(24), colour::text, Qt::DashDotLine};
    });
    return markers;
}

QList<QPointF> outline_of(const Profile& profile) {
    QList<QPointF> outline;
    for (const Point& point : profile.points()) {
        if (outline.isEmpty() && point.time_s > 0) {
            outline << QPointF(0, 0) << QPointF(point.time_s, 0);
        }
        outline.append({point.time_s, point.level});
    }
    return outline;
}

ChartSpec chart_over_time(const Scene& scene, const QString& name, const QString& title,
                          const QString& unit) {
    return {.name = name,
            .title = title,
            .unit = unit,
            .time = time_range_of(scene),
            .markers = markers_of(scene),
            .placeholder = QObject::tr("No figures yet."),
            .step_s = static_cast<double>(scene.report->diagnosis.grid.step_s),
            .bands = bands_of(scene)};
}

} // namespace kneepoint
