#pragma once

#include "core/cluster/bus.h"
#include "core/metrics/run_info.h"

/// The messages between a coordinator and its agents, as CBOR. Each holds a complete state, so the next one
/// makes up for a lost one, and a duplicate does no harm.
namespace kneepoint::cluster {

/// An agent stops sending when it has had no orders for this long.
constexpr Nanos agent_patience = std::chrono::seconds(5);
/// An agent that has been silent for this long is lost. This exceeds `agent_patience`, so that the agent has
/// stopped sending by then.
constexpr Nanos coordinator_patience = std::chrono::seconds(10);
/// How long agents and the coordinator wait for NATS itself to come back, so that no results are lost.
constexpr Nanos outage_timeout = std::chrono::seconds(60);
constexpr int max_agents = 1000;

constexpr const char* all_agents_subject = "kneepoint.agents";
constexpr const char* orders_subject = "kneepoint.orders";
constexpr Stream bundle_stream{"KNEEPOINT_PLANS", "kneepoint.plan.*", true};
constexpr Stream results_stream{"KNEEPOINT_RESULTS", "kneepoint.results.*", false};

inline QByteArray agent_subject(const QString& id) {
    return "kneepoint.agent." + id.toUtf8();
}
inline QByteArray bundle_subject(const QString& run) {
    return "kneepoint.plan." + run.toUtf8();
}
inline QByteArray results_subject(const QString& run) {
    return "kneepoint.results." + run.toUtf8();
}

/// An agent's reply to any request. Every version keeps the keys of the first three members.
struct Status {
    enum class State { Idle, Preparing, Ready, Sending };

    QString id;
    QString name;
    QString version = KNEEPOINT_VERSION;
    State state = State::Idle;
    /// The agent's current or last run, and why it could not get ready for that run.
    QString run;
    QString fault;
    Resources resources;
    int cores = 0;
    QStringList allowed_hosts;
    QStringList allowed_variables;
    /// The agent's steady clock when it replied.
    Nanos clock{};
};

/// Asks one agent to get ready.
struct Offer {
    QString run;
    Share share;
    /// The sequence numbers of the bundle's pieces in `bundle_stream`.
    std::vector<std::uint64_t> pieces;
    /// The agent's clock minus the coordinator's.
    Nanos clock_ahead{};
    QString version = KNEEPOINT_VERSION;
};

/// The coordinator broadcasts these to all agents, four times a second.
struct Orders {
    QString run;
    /// On the coordinator's clock.
    std::optional<Nanos> start;
    /// Relative to `start`.
    std::optional<Nanos> stop;
    /// The indices of the agents that count as lost, and must stop.
    std::vector<int> lost;
};

struct Delivery {
    Batch batch;
    /// This is the agent's last delivery, although its shard is unfinished.
    bool gives_up = false;
    QStringList notes;
};

QByteArray encode(const Status& status);
QByteArray encode(const Offer& offer);
QByteArray encode(const Orders& orders);
QByteArray encode(const Delivery& delivery);

// Nothing for bytes that are not such a message.
std::optional<Status> decode_status(const QByteArray& bytes);
std::optional<Offer> decode_offer(const QByteArray& bytes);
std::optional<Orders> decode_orders(const QByteArray& bytes);
std::optional<Delivery> decode_delivery(const QByteArray& bytes);

/// Whether one of `sources` agents can have sent the batch by `now`. A slice from the far future would take
/// the memory for all those before it, and standing in for a lost agent visits each slice that it left
/// unsealed.
bool is_possible(const Batch& batch, int sources, Nanos now);

} // namespace kneepoint::cluster
