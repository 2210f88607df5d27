#include "core/cluster/agent.h"

#include "core/cluster/assignment.h"

#include <QThread>
#include <QUuid>

namespace kneepoint::cluster {

Result<> serve_as_agent(const AgentOptions& options, const StopFlag& stop) {
    const auto connected = Bus::connect(options.nats, agent_patience);
    if (!connected) {
        return failure_of(connected);
    }
    Bus& bus = **connected;
    Status status{.id = QUuid::createUuid().toString(QUuid::Id128),
                  .name = options.name,
                  .cores = QThread::idealThreadCount(),
                  .allowed_hosts = options.allowed_hosts,
                  .allowed_variables = options.allowed_variables};
    for (const QByteArray& subject :
         {QByteArray(all_agents_subject), agent_subject(status.id), QByteArray(orders_subject)}) {
        if (auto listening = bus.listen(subject); !listening) {
            return listening;
        }
    }
    options.log(QObject::tr("%1 waits for work on %2.").arg(options.name, options.nats.shown_url()));

    std::optional<Assignment> assignment;
    while (!stop) {
        if (bus.is_closed()) {
            return cannot_run(QObject::tr("NATS has closed the connection for good. Check the credentials."));
        }
        for (const BusMessage& incoming : bus.receive(std::chrono::milliseconds(100))) {
            if (incoming.subject == orders_subject) {
                if (const auto orders = decode_orders(incoming.data);
                    orders && assignment && orders->run == status.run) {
                    assignment->obey(*orders);
                }
                continue;
            }
            if (assignment) {
                assignment->describe(status);
            }
            if (const auto offer = decode_offer(incoming.data);
                offer && offer->run != status.run && status.state == Status::State::Idle) {
                assignment.emplace(bus, *offer, options).describe(status);
            }
            status.clock = Clock::now().time_since_epoch();
            bus.send(incoming.reply_to, encode(status));
        }
        if (assignment) {
            assignment->check_patience();
        }
    }
    return {};
}

} // namespace kneepoint::cluster
