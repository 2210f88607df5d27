#include "app/cli/console.h"
#include "app/cli/report_output.h"
#include "app/cli/target_options.h"
#include "core/plan/limits.h"
#include "core/plan/plan_file.h"
#include "core/platform/system.h"
#include "core/run/execute.h"

namespace kneepoint {
namespace {

class RunCommand final : public Command {
public:
    const char* name() const override { return "run"; }

    void declare(Arguments& arguments) override {
        arguments.describe(
            "Send a load profile to a server, and report its breaking point",
            "  kneepoint run localhost:8080 --profile 0:0,30:800\n"
            "  kneepoint run plan.json --out today.kneepoint --csv today.csv\n"
            "  kneepoint run localhost:8080/orders --profile 0:50,60:50 --body '{\"item\": 1}' \\\n"
            "      --header 'Content-Type: application/json' --json\n\n"
            "Flags override the plan. Ctrl-C ends the run and keeps its results.");
        arguments.text("--profile", "P", profile_, profile_help);
        arguments.word("--unit", {"rate"}, unit_, "What the profile's levels are: VUs started each second");
        arguments.word("--arrivals", {"even", "poisson"}, arrivals_, "How VUs are spaced (even)");
        arguments.number("--expected-rate", "R", expected_rate_, 0.001, limits::rate_per_s,
                         "The VU/s that you expect, for the headroom");
        target_.declare(arguments);
        arguments.text("--out", "RUN.kneepoint", out_,
                       "Store the run, for the window, `analyze` and `export`");
        arguments.text("--name", "TEXT", name_, "The stored run's name");
        output_.declare(arguments);
    }

    Result<Exit> run() override {
        const auto plan = target_.plan().and_then([&](Plan given) { return with_load(std::move(given)); });
        if (!plan) {
            return failure_of(plan);
        }
        if (const auto writable = check_outputs(target_.file(), output_.csv, out_); !writable) {
            return failure_of(writable);
        }
        const StopFlag& interrupted = catch_interrupts();
        const auto outcome = [&] {
            const ProgressLine line;
            return execute_run(
                *plan, {name_.value_or(target_.name()), out_.value_or("")}, interrupted,
                [](const Progress& progress) { ProgressLine::show(progress_text(*progress.report)); });
        }();
        if (!outcome) {
            return interrupted ? Result<Exit>(Exit::Interrupted) : failure_of(outcome);
        }
        const Result<Exit> written = output_.write(*outcome->report);
        if (outcome->store_failure) {
            return tl::unexpected(*outcome->store_failure);
        }
        return written && interrupted ? Exit::Interrupted : written;
    }

private:
    Result<Plan> with_load(Plan plan) const {
        if (arrivals_) {
            plan.arrivals = *arrivals_ == "poisson" ? Spacing::Poisson : Spacing::Even;
        }
        plan.expected_rate = expected_rate_ ? expected_rate_ : plan.expected_rate;
        if (profile_) {
            return profile_from_flag(*profile_).map([&](Profile profile) {
                plan.profile = std::move(profile);
                return plan;
            });
        }
        if (target_.file().isEmpty()) {
            return bad_input(
                QObject::tr("A URL needs --profile. --profile 0:0,60:500 ramps to 500 VU/s in a minute."));
        }
        return check_plan(plan).map([&] { return plan; }).map_error([&](const Error& error) {
            return located_in(target_.file(), error);
        });
    }

    TargetOptions target_;
    ReportOutput output_;
    std::optional<QString> profile_;
    std::optional<QString> unit_;
    std::optional<QString> arrivals_;
    std::optional<double> expected_rate_;
    std::optional<QString> out_;
    std::optional<QString> name_;
};

} // namespace

std::unique_ptr<Command> make_run_command() {
    return std::make_unique<RunCommand>();
}

} // namespace kneepoint
