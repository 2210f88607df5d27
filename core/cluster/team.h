#pragma once

#include "core/cluster/discovery.h"
#include "core/cluster/seal.h"

namespace kneepoint::cluster {

/// The agents of one run, and the coordinator's link to them. They are told to stop when it is destroyed.
class Team {
public:
    struct Member {
        SeenAgent seen;
        Seal seal;
        Orders orders;
        Clock::time_point heard_at = Clock::now();
    };

    explicit Team(std::unique_ptr<Bus> bus) : bus_(std::move(bus)) {}
    ~Team();
    Q_DISABLE_COPY_MOVE(Team)

    Result<> enlist(const SeenAgent& agent);
    /// Null for a stranger.
    Member* find(const QString& id);

    void give_orders();
    /// Agents stop without orders, so this must be called often.
    void repeat_orders_if_due();

    Bus& bus() const { return *bus_; }
    const QString& run() const { return identity_.id(); }
    int size() const { return static_cast<int>(members.size()); }

    /// In the order of their shares.
    std::vector<Member> members;
    bool carries_secrets = false;

private:
    std::unique_ptr<Bus> bus_;
    Identity identity_;
    QHash<QString, std::size_t> places_;
    Clock::time_point ordered_at_;
};

} // namespace kneepoint::cluster
