#include "app/cli/console.h"
#include "app/cli/picture_output.h"
#include "app/cli/target_options.h"
#include "core/base/files.h"
#include "core/base/format.h"
#include "core/experiments/benchmark/benchmark_output.h"
#include "core/experiments/benchmark/forks.h"
#include "core/platform/system.h"
#include "core/run/output_paths.h"
#include "ui/charts/comparison_charts.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QRandomGenerator>

namespace kneepoint {
namespace {

class BenchCommand final : public Command {
public:
    const char* name() const override { return "bench"; }
    bool draws() const override { return picture_.is_wanted(); }

    void declare(Arguments& arguments) override {
        arguments.describe(
            "Benchmark endpoints as JMH does methods, and say whether they differ",
            "  kneepoint bench localhost:8080\n"
            "  kneepoint bench localhost:8080 localhost:8081 --mode avgt --fail-if-slower 3\n"
            "  kneepoint bench old.json new.json --mode all --users 8 --forks 3 --out results.json\n\n"
            "Variants take turns in random order, and each is tested against the first.\n"
            "One operation is one VU. Profiles and think times play no part.");
        arguments.positionals("TARGET", targets_, "URLs, plans or stored runs; the first is the baseline");
        arguments.require("TARGET");
        arguments.word("--mode", mode_keys() + QStringList{"all"}, mode_,
                       "thrpt, avgt, sample, ss or all (thrpt)");
        arguments.integer("--warmup", warmup_, 0, BenchOptions::max_iterations,
                          "Iterations that are not counted (2, and 0 for ss)");
        arguments.integer("--iterations", iterations_, 1, BenchOptions::max_iterations,
                          "Measured iterations in each fork (10)");
        arguments.number("--seconds", "SECONDS", seconds_, 0.001, 3600, "The length of an iteration (1)");
        arguments.integer("--batch", batch_, 1, 1'000'000, "VUs in one operation (1)");
        arguments.integer("--forks", forks_, 0, BenchOptions::max_forks,
                          "Fresh processes, one after another; 0 measures in this one (1)");
        arguments.integer("--users", users_, 1, BenchOptions::max_users, "Concurrent users (1)");
        arguments.integer("--seed", seed_, 0, INT32_MAX, "Fixes the order of the turns (random)");
        arguments.number("--confidence", "PERCENT", confidence_, 50, 99.9999,
                         "The verdict's confidence level (95). The table's error is at 99.9, as in JMH");
        arguments.number("--fail-if-slower", "PERCENT", tolerance_, 0, 1e6,
                         "Exit 1 where a variant's whole interval is worse than this");
        target_.declare_flags(arguments);
        arguments.text("--out", "FILE", out_, "Save the results in JMH's .txt, .csv or .json");
        picture_.declare(arguments, "Draw the iterations and the comparison in a .png, .svg or .pdf file");
        arguments.json(json_);
    }

    Result<Exit> run() override {
        const StopFlag& interrupted = catch_interrupts();
        const QString suffix = QFileInfo(out_.value_or("")).suffix().toLower();
        if (out_ && !benchmark_file({}, suffix)) {
            return bad_input(QObject::tr("--out: end the name in .txt, .csv or .json."));
        }
        const BenchOptions chosen = options();
        if (tolerance_ && (targets_.size() < 2 || chosen.iterations * std::max(1, chosen.forks) < 3)) {
            return bad_input(
                QObject::tr("--fail-if-slower needs two variants or more, and at least 3 iterations."));
        }
        const auto done =
            variants()
                .and_then([&](const std::vector<Variant>& all) {
                    return check_files(all).map([&] { return all; });
                })
                .and_then([&](std::vector<Variant> all) {
                    const ProgressLine line;
                    return run_benchmark(std::move(all), chosen, {QCoreApplication::applicationFilePath()},
                                         interrupted, show_progress);
                });
        return done.and_then([&](const Benchmark& benchmark) {
            return first_failure({json_ ? print(benchmark_json(benchmark)) : print(benchmark_text(benchmark)),
                                  out_ ? write_file(*out_, *benchmark_file(benchmark, suffix)) : Result<>(),
                                  picture_.write([&] { return benchmark_sheet(benchmark); })})
                .map([&] { return status_of(benchmark); });
        });
    }

private:
    static void show_progress(const Benchmark& so_far) {
        const Iteration& last = so_far.iterations.back();
        const QString score = std::isnan(last.score())             ? QObject::tr("all failed")
                              : last.mode == BenchMode::Throughput ? format_number(last.score()) + " ops/s"
                                                                   : format_latency(1000 * last.score());
        ProgressLine::show(
            QObject::tr("%1 of %2 · %3 left · %4%5: %6")
                .arg(QString::number(so_far.iterations.size()), QString::number(so_far.total_turns()),
                     format_duration(std::ceil(so_far.seconds_left())),
                     last.round < so_far.options.warmup_for(last.mode) ? QObject::tr("warm-up, ") : QString(),
                     so_far.variants[last.variant].name, score));
    }

    Result<> check_files(const std::vector<Variant>& all) const {
        QStringList inputs = targets_;
        for (const Variant& variant : all) {
            inputs << files_read_by(variant.plan);
        }
        return picture_.check(inputs, out_);
    }

    BenchOptions options() const {
        const BenchOptions usual;
        return {modes_named(mode_.value_or("thrpt")),
                warmup_,
                iterations_.value_or(usual.iterations),
                seconds_.value_or(usual.seconds),
                batch_.value_or(usual.batch),
                forks_.value_or(usual.forks),
                users_.value_or(usual.users),
                seed_.value_or(QRandomGenerator::global()->bounded(INT32_MAX)),
                confidence_.value_or(95) / 100};
    }

    Result<std::vector<Variant>> variants() const {
        std::vector<Variant> all;
        for (const QString& given : targets_) {
            const TargetOptions target = target_.for_target(given);
            const auto plan = target.plan();
            if (!plan) {
                return failure_of(plan);
            }
            all.push_back({target.name(), *plan});
        }
        return all;
    }

    Exit status_of(const Benchmark& benchmark) const {
        if (benchmark.stopped) {
            return Exit::Interrupted;
        }
        const std::vector<BenchResult> results = results_of(benchmark);
        if (std::ranges::count(results, 0, &BenchResult::ok_vus) > 0) {
            return Exit::Failed;
        }
        return status_against(comparison_of(benchmark, results), tolerance_);
    }

    QStringList targets_;
    TargetOptions target_;
    PictureOutput picture_;
    std::optional<QString> mode_;
    std::optional<int> warmup_;
    std::optional<int> iterations_;
    std::optional<double> seconds_;
    std::optional<int> batch_;
    std::optional<int> forks_;
    std::optional<int> users_;
    std::optional<int> seed_;
    std::optional<double> confidence_;
    std::optional<double> tolerance_;
    std::optional<QString> out_;
    bool json_ = false;
};

class ForkCommand final : public Command {
public:
    const char* name() const override { return fork_subcommand; }
    void declare(Arguments& arguments) override { arguments.hide(); }

    Result<Exit> run() override {
        StopFlag stop = false;
        return serve_fork(stop).map([] { return Exit::Done; });
    }
};

} // namespace

std::unique_ptr<Command> make_bench_command() {
    return std::make_unique<BenchCommand>();
}

std::unique_ptr<Command> make_fork_command() {
    return std::make_unique<ForkCommand>();
}

} // namespace kneepoint
