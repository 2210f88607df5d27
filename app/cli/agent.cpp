#include "core/cluster/agent.h"

#include "app/cli/console.h"
#include "app/cli/nats_options.h"
#include "core/cluster/hosts.h"
#include "core/platform/system.h"

#include <QSysInfo>

namespace kneepoint {
namespace {

class AgentCommand final : public Command {
public:
    const char* name() const override { return "agent"; }

    void declare(Arguments& arguments) override {
        arguments.describe("Wait on NATS for shares of a load to send",
                           "  kneepoint agent --nats tls://nats.shop.test --nats-token-file token "
                           "--allow-host staging.shop.test\n\n"
                           "Without --allow-host it sends only to its own machine. It runs no command and "
                           "reads none of its\n"
                           "files for a plan. It stops within 6 s of losing its coordinator.");
        nats_.declare(arguments, "The NATS server");
        arguments.require("--nats");
        arguments.text("--name", "TEXT", name_, "The agent's name in results (this machine's name)");
        arguments.texts(
            "--allow-host", "HOST", options_.allowed_hosts,
            "Send only to this name, address, subnet, *.name or * (this machine). May be repeated");
        arguments.texts("--allow-env", "NAME", options_.allowed_variables,
                        "Let plans read this variable as ${env:NAME}. May be repeated");
    }

    Result<Exit> run() override {
        for (QString& host : options_.allowed_hosts) {
            const auto parsed = cluster::parse_allowed_host(host);
            if (!parsed) {
                return bad_input("--allow-host: " + parsed.error().message);
            }
            host = *parsed;
        }
        options_.nats = *nats_.options();
        options_.name = name_.value_or(QSysInfo::machineHostName());
        options_.log = warn;
        return cluster::serve_as_agent(options_, catch_interrupts()).map([] { return Exit::Done; });
    }

private:
    NatsFlags nats_;
    std::optional<QString> name_;
    cluster::AgentOptions options_;
};

} // namespace

std::unique_ptr<Command> make_agent_command() {
    return std::make_unique<AgentCommand>();
}

} // namespace kneepoint
