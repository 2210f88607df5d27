#include "app/cli/console.h"
#include "app/cli/target_options.h"
#include "core/engine/try_once.h"

namespace kneepoint {
namespace {

class TryCommand final : public Command {
public:
    const char* name() const override { return "try"; }

    void declare(Arguments& arguments) override {
        arguments.describe("Send each request once, as a run would, and show its answer",
                           "  kneepoint try localhost:8080\n  kneepoint try plan.json");
        target_.declare(arguments);
    }

    Result<Exit> run() override {
        const auto plan = target_.plan();
        if (!plan) {
            return failure_of(plan);
        }
        const StopFlag never;
        for (std::size_t i = 0; i < plan->requests.size(); ++i) {
            const auto answer = try_once(*plan, i, QProcessEnvironment::systemEnvironment(), never);
            const auto printed = answer.and_then(
                [](const Answer& got) { return print(describe(got) + '\n' + text_of(got) + '\n'); });
            if (!printed) {
                return failure_of(printed);
            }
            if (answer->status >= 400) {
                return Exit::Failed;
            }
        }
        return Exit::Done;
    }

private:
    TargetOptions target_;
};

} // namespace

std::unique_ptr<Command> make_try_command() {
    return std::make_unique<TryCommand>();
}

} // namespace kneepoint
