#include "core/report/summary_text.h"

#include "core/base/format.h"
#include "core/base/printable.h"
#include "core/report/agents_output.h"
#include "core/report/diagnosis_wording.h"
#include "core/report/generator_wording.h"
#include "core/report/model_wording.h"
#include "core/report/run_tables.h"
#include "core/report/scalability_wording.h"
#include "core/report/stream_report.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

QString latency_text(const Histogram& histogram) {
    const auto figures = figures_of(histogram);
    if (!figures) {
        return QObject::tr("none succeeded");
    }
    return QObject::tr("p50 %1, p90 %2, p95 %3, p99 %4, max %5")
        .arg(format_latency(figures->p50), format_latency(figures->p90), format_latency(figures->p95),
             format_latency(figures->p99), format_latency(figures->max));
}

QString errors_text(const Outcomes& outcomes) {
    QStringList causes;
    for (const auto& [cause, count] : outcomes.failures.commonest_first()) {
        causes << format_count(count) + ' ' + label_of(cause);
    }
    const auto rate = error_rate(outcomes.ok(), outcomes.failures);
    return causes.isEmpty() ? QObject::tr("none")
                            : (rate ? format_percent(*rate) + ": " : QString()) + causes.join(", ");
}

QString dropped_text(const Interval& totals) {
    const auto dropped = static_cast<double>(totals.dropped.total());
    return dropped == 0 ? QString()
                        : QObject::tr("; that leaves out the %1 of VUs that were dropped")
                              .arg(format_percent(dropped / static_cast<double>(totals.planned())));
}

} // namespace

QString wrapped(const QString& text, int width) {
    const QRegularExpression line(QString("(\\S.{0,%1}|\\S+)(\\s+|\\z)").arg(width - 1));
    return QString(text).replace(line, "\\1\n");
}

QString verdict_text(const Wording& wording) {
    return wording.headline + '\n' + wrapped(wording.detail) + '\n';
}

QString text_row(const QString& label, const QString& value) {
    constexpr int indent = 14;
    return ("  " + label).leftJustified(indent) +
           wrapped(value, 100 - indent).trimmed().replace('\n', '\n' + QString(indent, ' ')) + '\n';
}

QString summary_text(const Report& report) {
    const Run& run = report.run;
    const Interval& totals = run.totals;
    // Worded anew, because a file is written in another locale than `report.wording`.
    QString text = verdict_text(word_verdict(run, report));
    if (step_count(run.plan) == 1) {
        text += text_row(QObject::tr("Request"), label_of(run.plan, {false, 0}).simplified());
    }
    text += text_row(QObject::tr("Profile"),
                     describe_load(run.plan, run.profile) +
                         (run.info.steered ? QObject::tr(" · changed by hand") : QString()));
    if (const QString ending = describe_early_end(run.info); !ending.isEmpty()) {
        text += text_row(QObject::tr("State"), ending);
    } else if (run.info.state == RunState::Running) {
        text += text_row(QObject::tr("State"), QObject::tr("Still running: these are the results so far"));
    }
    text += text_row(
        QObject::tr("VUs"),
        QObject::tr("%1 planned, %2 sent, %3 ok, %4 failed, %5 dropped")
                .arg(format_count(totals.planned()), format_count(totals.sent),
                     format_count(totals.completed_here.ok()), format_count(totals.completed_here.failed()),
                     format_count(totals.dropped.total())) +
            (totals.dropped[Drop::AgentLost] > 0 ? QObject::tr(" or never reported") : QString()));
    text += text_row(QObject::tr("Errors"), errors_text(totals.completed_here) + dropped_text(totals));
    text += text_row(QObject::tr("Latency"), latency_text(totals.completed_here.ok_latency));
    if (const QString phases = describe_phases(totals); !phases.isEmpty()) {
        text += text_row(QObject::tr("Mean VU"), phases);
    }
    if (totals.retried > 0) {
        text += text_row(QObject::tr("Retried"),
                         QObject::tr("%1 failed requests were sent again; their VUs count by the last try")
                             .arg(format_count(totals.retried)));
    }
    if (totals.resent > 0) {
        text += text_row(QObject::tr("Resent"),
                         QObject::tr("%1, after the server closed a connection or refused a stream")
                             .arg(format_count(totals.resent)));
    }
    if (const QStringList health = describe_health(run); !health.isEmpty()) {
        text +=
            text_row(QObject::tr("Generator"), (report.verdict.generator_limit ? QObject::tr("limited; %1")
                                                                               : QObject::tr("healthy; %1"))
                                                   .arg(health.mid(0, 2).join("; ")));
        text += text_row({}, health.mid(2).join("; "));
    }
    if (const QString diagnosis = diagnosis_text(run, report); !diagnosis.isEmpty()) {
        text += text_row(QObject::tr("Server"), diagnosis);
    }
    if (const auto& found = report.verdict.scalability; found && found->usl) {
        text += text_row(QObject::tr("Model"), describe_usl(*found));
    }
    if (const Model* best = report.best_model()) {
        text += text_row(QObject::tr("Best model"),
                         label_of(*best) + ". " + describe(report.simulations.front()));
    }
    if (const QString score = word_forecast(report.forecast); !score.isEmpty()) {
        text += text_row(QObject::tr("Prediction"), score);
    }
    if (report.within_thresholds) {
        text += text_row(QObject::tr("Thresholds"), describe(*report.within_thresholds, run.plan));
    }
    for (const EventEffect& effect : report.events) {
        text += text_row(QObject::tr("Event"), describe(effect));
    }
    if (!run.info.comment.isEmpty()) {
        text += text_row(QObject::tr("Comment"), printable(run.info.comment.simplified()));
    }
    for (const QString& note : notes_of(run)) {
        text += text_row(QObject::tr("Note"), note);
    }
    // The status of an HTTP error says most of it; a failed check needs its reason.
    QStringList reasons;
    for (const Example& example : run.info.examples) {
        if ((example.cause == Cause::Check || example.cause == Cause::Stream) &&
            !reasons.contains(example.reason)) {
            reasons << example.reason;
            text += text_row(QObject::tr("Check"), heading_of(example, run.plan));
        }
    }
    for (const QString& sentence : stream_sentences(run)) {
        text += text_row(QObject::tr("Streams"), sentence);
    }
    if (counts_steps(run.plan)) {
        text += '\n' + aligned(steps_table(run));
    }
    for (TextTable table : {figures_table(run), resources_table(report), suspects_table(report.diagnosis),
                            server_timing_table(run)}) {
        constexpr qsizetype most_rows = 12;
        const qsizetype left_out = table.rows.size() - most_rows;
        table.rows = table.rows.mid(0, most_rows);
        text += table.rows.isEmpty() ? QString() : '\n' + aligned(table);
        text += left_out > 0 ? QObject::tr("  and %1 more, which --json lists\n").arg(left_out) : QString();
    }
    if (!run.info.agents.empty()) {
        text += '\n' + aligned(agents_table(run));
    }
    return report.thresholds.empty() ? text : text + '\n' + aligned(thresholds_table(report.thresholds));
}

QString models_text(const Report& report) {
    QString text;
    for (const Simulation& each : report.simulations) {
        const QString error = each.score ? QObject::tr(" Its throughput is off by %1.")
                                               .arg(format_percent(each.score->throughput_error))
                                         : QString();
        text += text_row(
            label_of(*each.model),
            describe(each) + error +
                (each.ruled_out ? QObject::tr(" The run shows no sign of this kind of server.") : QString()));
    }
    return text.isEmpty()
               ? QObject::tr("\nNo model is fitted to this run.\n")
               : QObject::tr("\nModels, the best first. LTI and impulse are linear, and do not compete.\n") +
                     text;
}

} // namespace kneepoint
