#include "app/cli/console.h"
#include "app/cli/report_output.h"
#include "app/cli/results_input.h"
#include "app/cli/saved_output.h"
#include "core/base/format.h"
#include "core/base/quantities.h"
#include "core/report/figures.h"
#include "core/report/summary_json.h"
#include "core/run/output_paths.h"
#include "core/store/run_file.h"

namespace kneepoint {
namespace {

class AnalyzeCommand final : public Command {
public:
    const char* name() const override { return "analyze"; }

    void declare(Arguments& arguments) override {
        arguments.describe("Report on a stored run, or on JMeter results",
                           "  kneepoint analyze today.kneepoint --csv today.csv --json\n"
                           "  kneepoint analyze today.kneepoint --range 10-20\n"
                           "  kneepoint analyze results.jtl --threshold 'p95_ms < 300' --junit results.xml\n"
                           "  kneepoint analyze results.jtl --as rate --out results.kneepoint");
        arguments.required("FILE", "", file_, "A stored run; or a JTL file");
        input_.declare(arguments);
        input_.declare_thresholds(arguments);
        arguments.text("--out", "RUN.kneepoint", out_, "Store JMeter results as a run");
        arguments.text("--range", "FROM-TO", range_,
                       "Give only the figures between these whole seconds of a stored run");
        output_.declare(arguments);
    }

    Result<Exit> run() override {
        if (range_) {
            return read_range()
                .and_then([&](const RangeSum& range) {
                    return output_.json ? print(range_json(range)) : print(describe(range) + '\n');
                })
                .map([] { return Exit::Done; });
        }
        return check_outputs({file_}, output_.files(), out_).and_then([&] {
            return out_ ? report_and_store() : report();
        });
    }

private:
    Result<Exit> report() const {
        const Stored stored{looks_like_run_file(file_) ? QFileInfo(file_).absoluteFilePath() : QString()};
        return input_.read(file_).and_then(
            [&](const SharedReport& read) { return output_.write(*read, stored); });
    }

    /// An import that fails leaves `--out` as it was.
    Result<Exit> report_and_store() const {
        return scratch_beside(*out_).and_then([&](const QTemporaryDir& scratch) {
            const QString path = scratch.filePath("run");
            return input_.read(file_, path).and_then([&](const SharedReport& read) -> Result<Exit> {
                const Stored stored = copy_to_out(path, *out_);
                const Result<Exit> written = output_.write(*read, stored.failure ? Stored() : stored);
                prune_history_after(stored);
                return stored.failure ? tl::unexpected(*stored.failure) : written;
            });
        });
    }

    Result<RangeSum> read_range() const {
        const double from_s = parse_duration(range_->section('-', 0, 0)).value_or(NAN);
        const double to_s = parse_duration(range_->section('-', 1)).value_or(NAN);
        if (!(from_s < to_s && to_s < 1e9) || from_s != std::floor(from_s) || to_s != std::floor(to_s)) {
            return bad_input(
                QObject::tr("--range: give two whole seconds, the earlier first, as in 10-20 or 1m-5m."));
        }
        if (out_ || output_.csv || output_.steps_csv || output_.junit || output_.list_models ||
            input_.adds_thresholds()) {
            return bad_input(
                QObject::tr("--range writes no file and judges nothing. Give it alone, or with --json. A "
                            "threshold takes its own range, as in 'p99_ms < 200 from 10 to 20'."));
        }
        return load_run(file_).and_then(
            [&](const Run&) { return load_range(file_, std::llround(from_s), std::llround(to_s)); });
    }

    QString file_;
    ResultsInput input_;
    std::optional<QString> out_;
    std::optional<QString> range_;
    ReportOutput output_;
};

} // namespace

std::unique_ptr<Command> make_analyze_command() {
    return std::make_unique<AnalyzeCommand>();
}

} // namespace kneepoint
