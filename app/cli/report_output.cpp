#include "app/cli/report_output.h"

#include "app/cli/console.h"
#include "app/cli/saved_output.h"
#include "core/base/files.h"
#include "core/base/format.h"
#include "core/report/csv_report.h"
#include "core/report/figures.h"
#include "core/report/generator_wording.h"
#include "core/report/junit.h"
#include "core/report/summary_json.h"
#include "core/report/summary_text.h"

namespace kneepoint {

void ReportOutput::declare(Arguments& arguments) {
    arguments.text("--csv", "FILE", csv, "Write the report, one row a second");
    arguments.text("--steps-csv", "FILE", steps_csv, "Write one row for each step");
    arguments.junit(junit);
    arguments.flag("--models", list_models, "List the fitted models, ranked, after the summary");
    arguments.json(json);
}

Result<Exit> ReportOutput::write(const Report& report, const Stored& stored) const {
    const Result<> written =
        first_failure({csv ? write_file(*csv, report_csv(report)) : Result<>(),
                       steps_csv ? write_file(*steps_csv, kneepoint::steps_csv(report.run)) : Result<>(),
                       junit ? write_file(*junit, junit_xml(report)) : Result<>(),
                       json ? print(with_saved(summary_json(report), stored))
                            : print(summary_text(report) + (list_models ? models_text(report) : QString()) +
                                    saved_text(stored))});
    if (json && report.verdict.generator_limit) {
        warn(explain(*report.verdict.generator_limit));
    }
    if (json) {
        for (const MetricSource& source : report.run.sources) {
            std::ranges::for_each(describe_troubles(source), warn);
        }
    }
    if (!written) {
        return failure_of(written);
    }
    return report.run.totals.completed_here.ok() > 0 ? status_of(all_passed(report.thresholds))
                                                     : Exit::Failed;
}

void ReportOutput::write_failure(const QString& name, const Error& error) const {
    if (const Result<> written = junit ? write_file(*junit, junit_xml(name, error)) : Result<>(); !written) {
        warn(written.error().message);
    }
}

void show_probe(const SharedReport& report, const QString& /*path*/) {
    ProgressLine::show(report->run.info.name + " · " + progress_text(*report));
}

QString progress_text(const Report& report) {
    QStringList parts{describe_time_left(report.run)};
    for (const Figure& figure : headline_figures(report.run)) {
        parts << figure.value + ' ' + figure.caption;
    }
    return (parts << notes_of(report.run) << report.wording.headline << describe_health(report.run))
        .join(" · ");
}

} // namespace kneepoint
