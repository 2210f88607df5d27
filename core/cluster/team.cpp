#include "core/cluster/team.h"

#include <QObject>

namespace kneepoint::cluster {

Team::~Team() {
    for (Member& member : members) {
        member.orders.stop = Nanos::zero();
    }
    give_orders();
}

Result<> Team::enlist(const SeenAgent& agent) {
    const auto seal = identity_.seal_with(agent.status.id);
    if (!seal) {
        return cannot_run(
            QObject::tr("The agent %1 has no key to encrypt the plan for. Install this version of "
                        "Kneepoint there.")
                .arg(agent.status.name));
    }
    places_.insert(agent.status.id, members.size());
    members.push_back({agent, *seal});
    return {};
}

Team::Member* Team::find(const QString& id) {
    return places_.contains(id) ? &members[places_.value(id)] : nullptr;
}

void Team::give_orders() {
    ordered_at_ = Clock::now();
    for (const Member& member : members) {
        const QByteArray subject = orders_subject(member.seen.status.id);
        bus_->send(subject, member.seal.close(subject, encode(member.orders)));
    }
}

void Team::repeat_orders_if_due() {
    if (Clock::now() >= ordered_at_ + slice_length) {
        give_orders();
    }
}

} // namespace kneepoint::cluster
