#include "app/cli/console.h"
#include "app/cli/picture_output.h"
#include "app/cli/report_output.h"
#include "app/cli/target_options.h"
#include "core/experiments/experiment_output.h"
#include "core/plan/limits.h"
#include "core/platform/system.h"
#include "core/run/output_paths.h"
#include "ui/charts/linearity_charts.h"

namespace kneepoint {
namespace {

class LinearityCommand final : public Command {
public:
    const char* name() const override { return "linearity"; }
    bool draws() const override { return picture_.is_wanted(); }

    void declare(Arguments& arguments) override {
        arguments.describe(
            "Test whether a server is linear up to a rate, with real probes",
            "  kneepoint linearity localhost:8080 --rate 200\n"
            "  kneepoint linearity plan.json --rate 600 --seconds 5 --to linearity.pdf\n\n"
            "It compares two loads apart and together, a load and its double, and a load and its delay.");
        arguments.number("--rate", "R", rate_, 0.001, limits::rate_per_s,
                         "The top of the range to test, in VU/s");
        arguments.require("--rate");
        arguments.number(
            "--seconds", "SECONDS", seconds_, 1, 3600,
            "A probe's length (10), plus four VUs' length. The test takes at most six times that");
        target_.declare(arguments);
        picture_.declare(arguments, "Draw the probes in a .png, .svg or .pdf file");
        arguments.json(json_);
    }

    Result<Exit> run() override {
        const StopFlag& interrupted = catch_interrupts();
        LinearityOptions options{*rate_, seconds_.value_or(LinearityOptions().seconds)};
        const auto result =
            target_.plan()
                .and_then([&](const Plan& plan) {
                    return picture_.check(files_read_by(plan) << target_.file()).map([&] { return plan; });
                })
                .and_then([&](const Plan& plan) {
                    options.vu_length_s = longest_think_s(plan);
                    const ProgressLine line;
                    LiveProber prober(plan, {.on_progress = show_probe}, interrupted);
                    return test_linearity(prober, options);
                });
        return result.and_then([&](const Linearity& found) {
            return first_failure({json_ ? print(linearity_json(found)) : print(linearity_text(found)),
                                  picture_.write([&] {
                                      return Sheet{found.wording, target_.name(), linearity_charts(found)};
                                  })})
                .map([&] {
                    return interrupted             ? Exit::Interrupted
                           : found.any_succeeded() ? Exit::Done
                                                   : Exit::Failed;
                });
        });
    }

private:
    TargetOptions target_;
    std::optional<double> rate_;
    std::optional<double> seconds_;
    PictureOutput picture_;
    bool json_ = false;
};

} // namespace

std::unique_ptr<Command> make_linearity_command() {
    return std::make_unique<LinearityCommand>();
}

} // namespace kneepoint
