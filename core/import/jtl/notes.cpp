#include "core/import/jtl/notes.h"

#include "core/base/format.h"
#include "core/import/jtl/limits.h"

namespace kneepoint::jtl {
namespace {

QString counted(std::int64_t count, const QString& one, const QString& many) {
    return count == 0 ? QString() : count == 1 ? one : many.arg(format_count(count));
}

QStringList on_load(const Intake& intake, const Survey& survey, const Reading& reading,
                    const JtlOptions& options) {
    const QString hides = QObject::tr("A test with threads hides waiting: while the server is slow they send "
                                      "less, so real visitors would wait longer than it shows.");
    if (!reading.as_users) {
        return intake.has_thread_counts
                   ? QStringList{QObject::tr("These JMeter results are judged as arrivals, as asked, though "
                                             "they have thread counts."),
                                 hides}
               : options.as
                   ? QStringList{QObject::tr("These JMeter results are judged as arrivals, as asked.")}
                   : QStringList{QObject::tr(
                         "These JMeter results have no thread counts, so they are judged as arrivals. If "
                         "threads that wait for their responses made the load, import them as users.")};
    }
    QStringList notes{
        !intake.has_thread_counts
            ? QObject::tr("These JMeter results are judged as concurrent users, as asked. They have no "
                          "thread counts, so the users are worked out from the samples.")
        : options.as ? QObject::tr("These JMeter results are judged as concurrent users, as asked.")
                     : QObject::tr("These JMeter results have thread counts, so they are judged as "
                                   "concurrent users. If a timer set the rate, import them as a rate."),
        hides};
    if (survey.machines() > 1) {
        notes << QObject::tr("The threads of %1 machines are added up.").arg(survey.machines());
    }
    if (survey.users().too_few ||
        100 * intake.nesting.overlapping_requests(reading.stamps) > intake.spool.size()) {
        notes << QObject::tr(
            "More samples were under way than JMeter's threads can send, as when several machines' results "
            "are merged, so the numbers of users are too low. Join the files whole, each with its header.");
    }
    return notes;
}

QStringList on_time(const Intake& intake, const Timeline& timeline, const Reading& reading) {
    QStringList notes;
    const bool ends = reading.stamps == Stamps::End;
    const std::optional<Stamps> shown = intake.nesting.stamps_shown();
    if (shown && shown != reading.stamps) {
        notes << (ends ? QObject::tr("Timestamps are read as the samples' ends, as asked, though each "
                                     "thread's samples then overlap.")
                       : QObject::tr("Timestamps are read as the samples' starts, as asked, though each "
                                     "thread's samples then overlap."));
    } else if (ends) {
        notes << (shown ? QObject::tr("Timestamps are read as the samples' ends: as starts, each thread's "
                                      "samples would overlap.")
                        : QObject::tr("Timestamps are read as the samples' ends, as asked."));
    }
    if (reading.spreads_seconds) {
        notes << QObject::tr(
            "Timestamps are in whole seconds, so each second's samples are spread evenly over it.");
    }
    if (intake.stamps.guessed_month()) {
        notes << QObject::tr("Dates are read with the month before the day, as JMeter writes them.");
    }
    if (intake.stamps.clock_change() == StampParser::ClockChange::Corrected) {
        notes << QObject::tr(
            "The clocks changed during the test, and its local timestamps are corrected for that.");
    } else if (intake.stamps.clock_change() == StampParser::ClockChange::Suspected) {
        notes << QObject::tr("The timestamps step back by an hour, though no known time zone changed its "
                             "clocks then. They are read as written, as for joined files.");
    }
    if (const Timeline::Silence silence = timeline.longest_silence();
        silence.length_ms > limits::noted_silence_ms) {
        notes << QObject::tr(
                     "No sample was under way for %1, from %2, and mean rates include that time. Nothing "
                     "shows that a new run began there; if one did, give it a file of its own.")
                     .arg(format_duration(static_cast<double>(silence.length_ms) / 1000),
                          format_duration(static_cast<double>(silence.from_ms) / 1000));
    }
    if (timeline.stretches().size() > 1) {
        notes << QObject::tr("The file holds %1 runs, with %2 of silence left out between them. They are "
                             "judged as one: to judge one alone, give it a file of its own.")
                     .arg(format_count(std::ssize(timeline.stretches())),
                          format_duration(static_cast<double>(timeline.skipped_ms()) / 1000));
    }
    return notes;
}

QStringList on_rows(const Intake& intake, const Selection& selection) {
    const QString line = QString::number(intake.first_line_passed_over);
    return {
        intake.cut_short ? QObject::tr("The file was cut short. Its whole samples are read, and those that "
                                       "were still under way are missing.")
                         : QString(),
        counted(intake.rows_passed_over, QObject::tr("Line %1 is not a sample, and is left out.").arg(line),
                QObject::tr("%2 rows are not samples, and are left out. The first is on line %1.").arg(line)),
        counted(intake.sub_samples + selection.sub_samples,
                QObject::tr("1 sub-sample is left out, since its parent includes it."),
                QObject::tr("%1 sub-samples are left out, since their parents include them.")),
        counted(selection.transactions_left_out + intake.empty_transactions,
                QObject::tr("1 transaction parent is left out, since its requests are counted."),
                QObject::tr("%1 transaction parents are left out, since their requests are counted.")),
        counted(selection.cut_transactions + intake.cut_transactions,
                QObject::tr("1 transaction is not marked as complete, as when the test's end cuts it off. It "
                            "is left out, but not its requests."),
                QObject::tr("%1 transactions are not marked as complete, as when the test's end cuts them "
                            "off. They are left out, but not their requests.")),
        counted(selection.transactions_counted,
                QObject::tr("1 transaction counts as a VU, since the file lacks its requests."),
                QObject::tr("%1 transactions count as one VU each, since the file lacks their requests.")),
        intake.lacks_header
            ? QObject::tr("The file has no header, so its columns are taken to be in JMeter's default order.")
            : QString(),
        intake.judged_by_code
            ? QObject::tr(
                  "Where the file does not say whether a sample succeeded, a status below 400 counts as ok.")
            : QString(),
        selection.pooled
            ? QObject::tr("The commonest labels have figures of their own, and the rest are pooled as %1. To "
                          "judge one of those, name it in a threshold as you import the file.")
                  .arg(selection.names_and_rows.back().first)
            : QString()};
}

} // namespace

QStringList notes_on(const Intake& intake, const Survey& survey, const Reading& reading,
                     const JtlOptions& options, std::int64_t dropped) {
    QStringList notes = on_load(intake, survey, reading, options) +
                        on_time(intake, survey.timeline(), reading) + on_rows(intake, reading.selection);
    notes << counted(
        dropped,
        QObject::tr(
            "1 sample counts as dropped, since JMeter's machine had no port or file descriptor to send it."),
        QObject::tr("%1 samples count as dropped, since JMeter's machine had no port or file descriptor to "
                    "send them."));
    notes.removeAll(QString());
    return notes;
}

} // namespace kneepoint::jtl
