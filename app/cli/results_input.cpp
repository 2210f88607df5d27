#include "app/cli/results_input.h"

#include "app/cli/console.h"
#include "app/cli/target_options.h"
#include "core/import/file_kind.h"
#include "core/import/jtl/jtl_import.h"
#include "core/store/run_file.h"

#include <QObject>

namespace kneepoint {
namespace {

/// A live run has not passed a threshold yet, so those are judged as for a run that was cut off here.
SharedReport analyse_stored(Run run) {
    if (run.info.state != RunState::Running || run.plan.thresholds.empty()) {
        return analyse(std::move(run));
    }
    const auto report = std::make_shared<Report>(*analyse(run));
    run.info.state = RunState::Unfinished;
    report->thresholds = analyse(std::move(run))->thresholds;
    return report;
}

} // namespace

void ResultsInput::declare(Arguments& arguments) {
    arguments.word("--as", {"rate", "users"}, as_,
                   "How JMeter results are judged (users, where they have thread counts)");
    arguments.word("--timestamps", {"start", "end"}, timestamps_,
                   "Which moment of a sample JMeter wrote (as the file shows, or start)");
}

void ResultsInput::declare_thresholds(Arguments& arguments) {
    arguments.texts("--threshold", "'p99_ms < 200'", thresholds_,
                    "Judge this too, beside the run's own thresholds. May be repeated");
}

Result<SharedReport> ResultsInput::read(const QString& path, const QString& store_path) const {
    const auto thresholds = thresholds_from_flags(thresholds_);
    if (!thresholds) {
        return failure_of(thresholds);
    }
    const FileKind kind = kind_of_file(path);
    if (kind == FileKind::OtherPlan) {
        return bad_input(
            QObject::tr("%1 holds requests, not results. `kneepoint import` makes a plan of it.").arg(path));
    }
    if (kind != FileKind::JmeterResults) {
        if (as_ || timestamps_ || !store_path.isEmpty()) {
            return bad_input(
                QObject::tr("--as, --timestamps and --out are for JMeter results, and %1 is not such a file.")
                    .arg(path));
        }
        return load_run(path, *thresholds).map(analyse_stored);
    }
    JtlOptions options{.store_path = store_path, .thresholds = *thresholds};
    if (as_) {
        options.as = as_ == "users" ? Unit::Users : Unit::Rate;
    }
    if (timestamps_) {
        options.timestamps = timestamps_ == "end" ? JtlOptions::Stamps::End : JtlOptions::Stamps::Start;
    }
    const ProgressLine line;
    return import_jtl(path, options, StopFlag(),
                      [](double fraction) {
                          ProgressLine::show(
                              QObject::tr("Reading: %1%").arg(static_cast<int>(100 * fraction)));
                      })
        .map(analyse);
}

} // namespace kneepoint
