#include "app/cli/console.h"
#include "app/cli/picture_output.h"
#include "core/compare/comparison_output.h"
#include "core/compare/sources.h"
#include "core/report/summary_text.h"
#include "core/store/run_file.h"
#include "ui/charts/comparison_charts.h"

namespace kneepoint {
namespace {

class CompareCommand final : public Command {
public:
    const char* name() const override { return "compare"; }
    bool draws() const override { return picture_.is_wanted(); }

    void declare(Arguments& arguments) override {
        arguments.describe(
            "Say whether measurements differ, each against the first",
            "  kneepoint compare before.txt after.txt\n"
            "  kneepoint compare times.csv --column old --column new --paired\n"
            "  kneepoint compare jmh-main.json jmh-branch.json --fail-if-slower 3\n"
            "  kneepoint compare monday.kneepoint tuesday.kneepoint --to both.png\n"
            "  kneepoint compare --baseline old/*.kneepoint --candidate new/*.kneepoint --metric p95_ms");
        QStringList metrics;
        std::ranges::transform(run_metrics(), std::back_inserter(metrics), &Metric::key);
        arguments.positionals("FILE", files_, "Numbers, a table, JMH or bench results; or two stored runs");
        arguments.list("--baseline", "RUN", groups_[0].paths, "Stored runs, each of them one observation");
        arguments.list("--candidate", "RUN", groups_[1].paths, "The runs to test against those");
        arguments.word(
            "--metric", metrics, metric_,
            "What to compare in those runs: p50_ms, p95_ms, p99_ms, mean_ms and so on, "
            "throughput, capacity or error_rate; of streams, tokens_per_s, first_token_p95_ms and so on");
        arguments.texts("--column", "NAME|N", reading_.numbers.columns,
                        "The table's column. May be repeated");
        arguments.word("--decimal", {"point", "comma"}, decimal_,
                       "The decimal mark, where the values cannot tell");
        arguments.text("--only", "TEXT", only_, "Only the JMH benchmarks whose names hold this");
        arguments.number("--confidence", "PERCENT", confidence_, 50, 99.9999,
                         "Such as 80, 90, 95, 98, 99 or 99.5 (95)");
        arguments.flag("--paired", options_.paired, "Pair the values by their order");
        arguments.flag("--higher-is-better", options_.higher_is_better,
                       "For values with no unit, which are otherwise taken for times");
        arguments.number("--fail-if-slower", "PERCENT", tolerance_, 0, 1e6,
                         "Exit 1 where a whole interval is worse than this");
        picture_.declare(arguments, "Draw the comparison in a .png, .svg or .pdf file");
        arguments.json(json_);
    }

    Result<Exit> run() override {
        options_.confidence = confidence_.value_or(95) / 100;
        reading_.only = only_.value_or("");
        if (decimal_) {
            reading_.numbers.decimal_mark = *decimal_ == "comma" ? ',' : '.';
        }
        return picture_.check(files_ + groups_[0].paths + groups_[1].paths).and_then([&] {
            const bool two_runs = files_.size() == 2 && std::ranges::all_of(files_, looks_like_run_file) &&
                                  metric_.value_or("capacity") == "capacity";
            return two_runs
                       ? write_pair()
                       : read().and_then([&](const Comparison& comparison) { return write(comparison); });
        });
    }

private:
    Result<Comparison> read() const {
        const bool has_groups = !groups_[0].paths.isEmpty() || !groups_[1].paths.isEmpty();
        if (has_groups == !files_.isEmpty() || has_groups != metric_.has_value()) {
            return bad_input(QObject::tr(
                "Give either files to compare, or --baseline and --candidate runs with a --metric."));
        }
        if (has_groups) {
            return compare_run_groups(groups_, *std::ranges::find(run_metrics(), *metric_, &Metric::key),
                                      options_);
        }
        std::vector<Source> sources;
        std::ranges::transform(files_, std::back_inserter(sources),
                               [](const QString& path) { return Source{path}; });
        return compare_sources(sources, reading_, options_);
    }

    Result<Exit> write(const Comparison& comparison) const {
        return (json_ ? print(comparison_json(comparison)) : print(comparison_text(comparison)))
            .and_then([&] { return picture_.write([&] { return comparison_sheet(comparison); }); })
            .map([&] { return status_against(comparison, tolerance_); });
    }

    Result<Exit> write_pair() const {
        const auto first = load_run(files_[0]).map(analyse);
        const auto second = load_run(files_[1]).map(analyse);
        if (!first || !second) {
            return failure_of(first ? second : first);
        }
        const RunPair pair = compare_two_runs(*first, *second);
        const QString next = QObject::tr("\nThe repeated test: kneepoint compare --baseline RUN... "
                                         "--candidate RUN... --metric %3\n"
                                         "Where both servers are up at once: kneepoint bench %1 %2\n")
                                 .arg(files_[0], files_[1], pair.change ? "capacity" : "p95_ms");
        return (json_ ? print(run_pair_json(pair))
                      : print(verdict_text(pair.wording) + aligned(run_pair_table(pair)) + '\n' +
                              aligned(step_pairs_table(pair)) + next))
            .and_then([&] { return picture_.write([&] { return run_pair_sheet(pair); }); })
            .map([&] {
                return !tolerance_                       ? Exit::Done
                       : !pair.change                    ? Exit::CannotJudge
                       : pair.is_worse_than(*tolerance_) ? Exit::Failed
                                                         : Exit::Done;
            });
    }

    QStringList files_;
    std::vector<RunGroup> groups_{{"baseline"}, {"candidate"}};
    SourceOptions reading_;
    CompareOptions options_;
    PictureOutput picture_;
    std::optional<QString> metric_;
    std::optional<QString> decimal_;
    std::optional<QString> only_;
    std::optional<double> confidence_;
    std::optional<double> tolerance_;
    bool json_ = false;
};

} // namespace

std::unique_ptr<Command> make_compare_command() {
    return std::make_unique<CompareCommand>();
}

} // namespace kneepoint
