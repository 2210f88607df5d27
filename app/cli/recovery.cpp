#include "app/cli/command.h"
#include "app/cli/console.h"
#include "app/cli/monitor_options.h"
#include "app/cli/picture_output.h"
#include "app/cli/report_output.h"
#include "app/cli/saved_output.h"
#include "app/cli/target_options.h"
#include "core/experiments/experiment_output.h"
#include "core/plan/limits.h"
#include "core/platform/system.h"
#include "core/run/output_paths.h"
#include "ui/charts/recovery_charts.h"

namespace kneepoint {
namespace {

class RecoveryCommand final : public Command {
public:
    const char* name() const override { return "recovery"; }
    bool draws() const override { return picture_.is_wanted(); }

    void declare(Arguments& arguments) override {
        arguments.describe(
            "Find the load below which a server recovers from a spike",
            "  kneepoint recovery plan.json --max-rate 500\n"
            "  kneepoint recovery localhost:8080 --max-rate 100 --timeout 1 --retries 2 --to loop.png\n\n"
            "It finds the capacity, and then overloads the server briefly, several times, with a lower\n"
            "load after each spike. Give the requests the timeout and the retries of real clients.");
        arguments.number("--max-rate", "N", max_rate_, 0.001, limits::rate_per_s,
                         "The ceiling in VU/s. Three times the capacity is enough");
        arguments.require("--max-rate");
        arguments.number("--seconds", "SECONDS", seconds_, 1, 3600,
                         "Sets the pace (10). The test takes at most 30 times as long");
        target_.declare(arguments);
        monitors_.declare(arguments);
        picture_.declare(arguments, "Draw the loop and the trials in a .png, .svg or .pdf file");
        arguments.json(json_);
    }

    Result<Exit> run() override {
        const StopFlag& interrupted = catch_interrupts();
        const auto plan = target_.plan(false, std::bind_front(&MonitorOptions::apply_to, &monitors_));
        return plan
            .and_then([&](const Plan&) { return picture_.check(files_read_by(*plan) << target_.file()); })
            .and_then([&] { return monitors_.start_endpoint(); })
            .and_then([&](const std::shared_ptr<MetricsEndpoint>& endpoint) {
                const ProgressLine line;
                LiveProber prober(*plan,
                                  {.storing = store_options(true, false),
                                   .on_progress = show_probe,
                                   .watching = {.endpoint = endpoint}},
                                  interrupted);
                auto found =
                    test_recovery(prober, recovery_options(*plan, *max_rate_,
                                                           seconds_.value_or(RecoveryOptions().seconds)));
                if (found && found->capacity.ramp) {
                    prune_history_after(prober.stored(*found->capacity.ramp));
                }
                return found;
            })
            .and_then([&](const SpikeRecovery& found) {
                return first_failure({json_ ? print(recovery_json(found)) : print(recovery_text(found)),
                                      picture_.write([&] {
                                          return Sheet{found.wording, target_.name(), recovery_charts(found)};
                                      })})
                    .map([&] {
                        return interrupted                      ? Exit::Interrupted
                               : !any_succeeded(found.capacity) ? Exit::Failed
                               : found.metastable.has_value()   ? Exit::Done
                                                                : Exit::CannotJudge;
                    });
            });
    }

private:
    TargetOptions target_;
    MonitorOptions monitors_;
    std::optional<double> max_rate_;
    std::optional<double> seconds_;
    PictureOutput picture_;
    bool json_ = false;
};

} // namespace

std::unique_ptr<Command> make_recovery_command() {
    return std::make_unique<RecoveryCommand>();
}

} // namespace kneepoint
