#include "app/cli/console.h"
#include "app/cli/monitor_options.h"
#include "app/cli/report_output.h"
#include "app/cli/saved_output.h"
#include "app/cli/target_options.h"
#include "core/base/files.h"
#include "core/experiments/experiment_output.h"
#include "core/plan/limits.h"
#include "core/platform/system.h"
#include "core/report/junit.h"
#include "core/run/output_paths.h"
#include "core/store/history.h"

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
        monitors_.declare(arguments);
        arguments.text("--out", "RUN.kneepoint", out_,
                       "Also store here the ramp that the verdict rests on. Every ramp goes to the history");
        arguments.junit(junit_);
        arguments.json(json_);
    }

    Result<Exit> run() override {
        const StopFlag& interrupted = catch_interrupts();
        const Result<Plan> plan = target_.plan(false, std::bind_front(&MonitorOptions::apply_to, &monitors_));
        if (const auto checked = check_outputs(
                QStringList{target_.file()} +
                    plan.map([](const Plan& read) { return files_read_by(read); }).value_or(QStringList()),
                {junit_}, out_);
            !checked) {
            return failure_of(checked);
        }
        RunInfo info{target_.name(), QDateTime::currentDateTime()};
        const auto result = plan.and_then([&](const Plan& read) { return search(read, interrupted); });
        info.observed_s = static_cast<double>(info.started.secsTo(QDateTime::currentDateTime()));
        const Result<> written = junit_ ? write_file(*junit_, result ? junit_xml(info, *result)
                                                                     : junit_xml(info.name, result.error()))
                                        : Result<>();
        return result.and_then([&](const Search& found) -> Result<Exit> {
            const Result<> printed = json_ ? print(with_saved(search_json(found), stored_))
                                           : print(search_text(found) + saved_text(stored_));
            prune_history_after(stored_);
            if (const Result<> saved = check_saved(stored_, out_.has_value()); !saved) {
                return failure_of(saved);
            }
            return (written ? printed : written).map([&] {
                return interrupted            ? Exit::Interrupted
                       : any_succeeded(found) ? status_of(meets_thresholds(found))
                                              : Exit::Failed;
            });
        });
    }

private:
    Result<Search> search(const Plan& plan, const StopFlag& interrupted) {
        StoreOptions storing = store_options(true, false);
        std::optional<QTemporaryDir> scratch;
        if (out_ && !prepare_history(storing.keeping.history)) {
            auto made = scratch_beside(*out_);
            if (!made) {
                return failure_of(made);
            }
            storing.keeping.history = scratch.emplace(std::move(*made)).path();
        }
        const auto endpoint = monitors_.start_endpoint();
        if (!endpoint) {
            return failure_of(endpoint);
        }
        const ProgressLine line;
        LiveProber prober(
            plan, {.storing = storing, .on_progress = show_probe, .watching = {.endpoint = *endpoint}},
            interrupted);
        Result<Search> found =
            search_capacity(prober, {*max_rate_, seconds_.value_or(SearchOptions().seconds), budget_s_,
                                     plan.thresholds, longest_think_s(plan)});
        if (found && found->ramp) {
            stored_ = prober.stored(*found->ramp);
            stored_ = out_ && !stored_.failure ? copy_to_out(stored_.saved_to, *out_) : stored_;
        } else if (found && out_) {
            warn(QObject::tr("The search sent no ramp, so %1 was not written.").arg(*out_));
        }
        if (scratch) {
            // It may hold the only copy of the ramp.
            scratch->setAutoRemove(!stored_.failure || stored_.saved_to.isEmpty());
        }
        return found;
    }

    Stored stored_;
    TargetOptions target_;
    MonitorOptions monitors_;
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
