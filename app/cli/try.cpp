#include "app/cli/console.h"
#include "app/cli/target_options.h"
#include "core/engine/try_once.h"

#include <numeric>

namespace kneepoint {
namespace {

class TryCommand final : public Command {
public:
    const char* name() const override { return "try"; }

    void declare(Arguments& arguments) override {
        arguments.describe(
            "Send the set-up and each scenario once, and show each request, response and extracted value",
            "  kneepoint try localhost:8080\n  kneepoint try plan.json");
        target_.declare(arguments);
    }

    Result<Exit> run() override {
        const auto plan = target_.plan();
        if (!plan) {
            return failure_of(plan);
        }
        std::vector<std::size_t> scenarios(plan->scenarios.size());
        std::iota(scenarios.begin(), scenarios.end(), 0);
        return try_once(*plan, scenarios, QProcessEnvironment::systemEnvironment(), StopFlag())
            .map_error([&](const Error& error) { return target_.located(error); })
            .and_then([](const std::vector<TriedRequest>& responses) -> Result<Exit> {
                const TriedRequest& last = responses.back();
                const std::vector received(responses.begin(), responses.end() - (last.status == 0 ? 1 : 0));
                return print(text_of(received)).and_then([&]() -> Result<Exit> {
                    if (last.status == 0) {
                        return cannot_run(last.fault);
                    }
                    return last.fault.isEmpty() ? Exit::Done : Exit::Failed;
                });
            });
    }

private:
    TargetOptions target_;
};

} // namespace

std::unique_ptr<Command> make_try_command() {
    return std::make_unique<TryCommand>();
}

} // namespace kneepoint
