#include "ui/shell/run_status.h"

#include "core/base/format.h"
#include "core/report/generator_wording.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QProgressBar>

namespace kneepoint {

QStatusBar* make_status_bar(Workspace& workspace) {
    auto* bar = new QStatusBar;
    auto* progress = named(new QProgressBar, "progress", QObject::tr("Progress"));
    progress->setRange(0, 1000);
    progress->setTextVisible(false);
    progress->setFixedWidth(180);
    QLabel* state = make_label({}, "caption");
    state->setObjectName("state");
    QLabel* health = make_label({}, "caption");
    bar->setSizeGripEnabled(false);
    bar->setContentsMargins(10, 1, 10, 1);
    bar->addWidget(progress);
    bar->addWidget(state, 1);
    bar->addPermanentWidget(health);
    auto refresh = [=, &workspace, was_busy = false]() mutable {
        // A benchmark has no probe, and the chosen run is not what is being sent.
        const SharedReport& report = workspace.experiments().current()
                                         ? workspace.experiments().current()->probe
                                         : workspace.scene().report;
        const bool busy = workspace.is_busy();
        const bool live = report && busy;
        // A message and the progress bar have the same place.
        if (busy && !was_busy) {
            bar->clearMessage();
        }
        was_busy = busy;
        progress->setVisible(busy && bar->currentMessage().isEmpty());
        progress->setValue(
            live ? static_cast<int>(1000 * report->run.info.duration_s / report->run.profile.duration_s())
                 : 0);
        state->setText(live                          ? describe_time_left(report->run)
                       : workspace.trial().is_busy() ? QObject::tr("Trying the steps…")
                                                     : QString());
        if (const auto& experiment = workspace.experiments().current()) {
            const double elapsed_s = static_cast<double>(experiment->clock.elapsed()) / 1000;
            progress->setValue(static_cast<int>(1000 * elapsed_s / experiment->longest_s));
            state->setText(
                QObject::tr("at most %1 left")
                    .arg(format_duration(std::max(0.0, std::ceil(experiment->longest_s - elapsed_s)))) +
                (live ? "  ·  " + report->run.info.name : QString()));
        }
        const QStringList figures = report ? describe_health(report->run) : QStringList();
        health->setText(figures.isEmpty() ? QString()
                                          : (QStringList{report->verdict.generator_limit
                                                             ? QObject::tr("Generator limited")
                                                             : QObject::tr("Generator healthy")} +
                                             figures.mid(0, 3))
                                                .join("  ·  "));
        health->setToolTip(figures.value(3));
    };
    QObject::connect(&workspace, &Workspace::results_changed, bar, refresh);
    QObject::connect(&workspace.trial(), &Trial::busy_changed, bar, refresh);
    refresh();
    return bar;
}

} // namespace kneepoint
