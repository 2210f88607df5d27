#include "core/cluster/agent.h"

#include "app/cli/console.h"
#include "app/cli/nats_options.h"
#include "core/platform/system.h"

#include <QSysInfo>

namespace kneepoint {
namespace {

class AgentCommand final : public Command {
public:
    const char* name() const override { return "agent"; }

    void declare(Arguments& arguments) override {
        arguments.describe(
            "Wait on NATS for shares of a load to send",
            "  kneepoint agent --nats nats://10.0.0.5:4222 --allow-host staging.shop.test\n\n"
            "Whoever may publish on that NATS can make it send load, so restrict its hosts. It runs no\n"
            "command and reads none of its files for a plan. It stops within 6 s of losing its coordinator.");
        nats_.declare(arguments, "The NATS server, which needs JetStream");
        arguments.require("--nats");
        arguments.text("--name", "TEXT", name_, "The agent's name in results (this machine's name)");
        arguments.texts("--allow-host", "HOST", options_.allowed_hosts,
                        "Send only to this name or address, as plans spell it. May be repeated");
        arguments.texts("--allow-env", "NAME", options_.allowed_variables,
                        "Let plans read this variable as ${env:NAME}. May be repeated");
    }

    Result<Exit> run() override {
        for (QString& host : options_.allowed_hosts) {
            QUrl url;
            url.setHost(host.trimmed());
            if (url.host().isEmpty()) {
                return bad_input(QObject::tr("--allow-host: \"%1\" is not a host. Give one name or address, "
                                             "with no scheme, port or wildcard.")
                                     .arg(host));
            }
            host = url.host();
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
