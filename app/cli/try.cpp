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
                const TriedRequest* failure = first_failure(responses);
                const bool is_unanswered = failure == &responses.back() && failure->is_unanswered;
                return print(
                           text_of(std::vector(responses.begin(), responses.end() - (is_unanswered ? 1 : 0))))
                    .and_then([&]() -> Result<Exit> {
                        if (is_unanswered) {
                            return cannot_run(failure->fault);
                        }
                        return failure == nullptr ? Exit::Done : Exit::Failed;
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
