#include "core/cluster/discovery.h"

#include <QCollator>
#include <QObject>

namespace kneepoint::cluster {

std::vector<SeenAgent> ask(Bus& bus, const std::vector<Question>& questions, std::size_t expected,
                           Nanos timeout) {
    std::map<QByteArray, Clock::time_point> asked_at;
    for (const auto& [subject, data] : questions) {
        const QByteArray inbox = bus.new_inbox();
        asked_at[inbox] = Clock::now();
        bus.send(subject, data, inbox);
    }
    std::vector<SeenAgent> seen;
    for (const auto deadline = Clock::now() + timeout; seen.size() < expected && Clock::now() < deadline;) {
        for (const BusMessage& incoming : bus.receive(deadline - Clock::now())) {
            const auto asked = asked_at.find(incoming.subject);
            if (const auto status = decode_status(incoming.data); status && asked != asked_at.end()) {
                const Nanos round_trip = incoming.received - asked->second;
                seen.push_back({*status, round_trip,
                                status->clock - (asked->second + round_trip / 2).time_since_epoch()});
            }
        }
    }
    QCollator by_name;
    by_name.setNumericMode(true);
    std::ranges::sort(seen, by_name,
                      [](const SeenAgent& each) { return each.status.name + ' ' + each.status.id; });
    return seen;
}

std::vector<SeenAgent> discover_agents(Bus& bus) {
    return ask(bus, {{all_agents_subject}}, SIZE_MAX, std::chrono::milliseconds(500));
}

bool is_free(const Status& status) {
    return status.version == KNEEPOINT_VERSION && status.state == Status::State::Idle;
}

QString describe_state(const Status& status) {
    return status.version != KNEEPOINT_VERSION
               ? QObject::tr("of version %1, not %2").arg(status.version, KNEEPOINT_VERSION)
           : is_free(status) ? QObject::tr("idle")
                             : QObject::tr("busy");
}

} // namespace kneepoint::cluster
