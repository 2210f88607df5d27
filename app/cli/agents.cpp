#include "app/cli/console.h"
#include "app/cli/nats_options.h"
#include "core/cluster/discovery_output.h"

namespace kneepoint {
namespace {

class AgentsCommand final : public Command {
public:
    const char* name() const override { return "agents"; }

    void declare(Arguments& arguments) override {
        arguments.describe("List the agents on a NATS server",
                           "  kneepoint agents --nats tls://nats.shop.test --nats-token-file token");
        nats_.declare(arguments, "The NATS server");
        arguments.require("--nats");
        arguments.json(json_);
    }

    Result<Exit> run() override {
        return Bus::connect(*nats_.options())
            .and_then([&](const auto& bus) {
                const auto agents = cluster::discover_agents(*bus);
                return json_ ? print(agents_json(agents))
                             : print(agents.empty() ? QObject::tr("No agent responds.\n")
                                                    : aligned(agents_table(agents)));
            })
            .map([] { return Exit::Done; });
    }

private:
    NatsFlags nats_;
    bool json_ = false;
};

} // namespace

std::unique_ptr<Command> make_agents_command() {
    return std::make_unique<AgentsCommand>();
}

} // namespace kneepoint
