#include "app/cli/console.h"
#include "app/cli/output_paths.h"
#include "app/cli/report_output.h"
#include "app/cli/target_options.h"
#include "core/base/files.h"
#include "core/experiments/experiment_output.h"
#include "core/plan/limits.h"
#include "core/platform/system.h"
#include "core/report/junit.h"

namespace kneepoint {
namespace {

class SearchCommand final : public Command {
public:
    const char* name() const override { return "search"; }

    void declare(Arguments& arguments) override {
        arguments.describe(
            "Find a server's breaking point, with no profile to draw",
            "  kneepoint search localhost:8080 --max-rate 5000\n"
            "  kneepoint search plan.json --max-rate 1000 --seconds 5 --out found.kneepoint\n\n"
            "It raises a steady rate until the server falls behind, then ramps past that until the\n"
            "interval is within 2% or the time is spent. With thresholds, it also finds the highest\n"
            "rate that meets them. Ctrl-C ends it and reports what it has.");
        arguments.number("--max-rate", "N", max_rate_, 0.001, limits::rate_per_s,
                         "The ceiling in VU/s, which is never exceeded");
        arguments.require("--max-rate");
        arguments.number("--seconds", "SECONDS", seconds_, 1, 3600,
                         "Sets the pace (10): a ramp takes four times as long");
        arguments.number("--budget", "SECONDS", budget_s_, 1, limits::duration_s,
                         "The time limit (16 × --seconds, plus 32 × the length of a VU)");
        target_.declare(arguments);
        arguments.text("--out", "RUN.kneepoint", out_, "Store the last ramp as a run");
        arguments.junit(junit_);
        arguments.json(json_);
    }

    Result<Exit> run() override {
        const StopFlag& interrupted = catch_interrupts();
        SearchOptions options{*max_rate_, seconds_.value_or(SearchOptions().seconds), budget_s_};
        if (const auto checked = check_outputs({target_.file()}, {junit_}, out_); !checked) {
            return failure_of(checked);
        }
        RunInfo info{target_.name(), QDateTime::currentDateTime()};
        const auto result = target_.plan().and_then([&](const Plan& plan) {
            options.thresholds = plan.thresholds;
            options.vu_length_s = longest_think_s(plan);
            const ProgressLine line;
            LiveProber prober(plan,
                              {.store_path = [&] { return out_.value_or(""); }, .on_progress = show_probe},
                              interrupted);
            return search_capacity(prober, options);
        });
        info.observed_s = static_cast<double>(info.started.secsTo(QDateTime::currentDateTime()));
        const Result<> written = junit_ ? write_file(*junit_, result ? junit_xml(info, *result)
                                                                     : junit_xml(info.name, result.error()))
                                        : Result<>();
        return result.and_then([&](const Search& found) {
            const Result<> printed = json_ ? print(search_json(found)) : print(search_text(found));
            return (written ? printed : written).map([&] {
                return interrupted            ? Exit::Interrupted
                       : any_succeeded(found) ? status_of(meets_thresholds(found))
                                              : Exit::Failed;
            });
        });
    }

private:
    TargetOptions target_;
    std::optional<double> max_rate_;
    std::optional<double> seconds_;
    std::optional<double> budget_s_;
    std::optional<QString> out_;
    std::optional<QString> junit_;
    bool json_ = false;
};

} // namespace

std::unique_ptr<Command> make_search_command() {
    return std::make_unique<SearchCommand>();
}

} // namespace kneepoint
