#pragma once

#include "core/cluster/bus.h"
#include "core/metrics/run_info.h"

/// What a coordinator and its agents say to each other, as CBOR. Each message holds a whole state, so a lost
/// one is made good by the next, and one that comes twice does no harm.
namespace kneepoint::cluster {

/// An agent stops sending when it has had no orders for this long.
constexpr Nanos agent_patience = std::chrono::seconds(5);
/// An agent that has been silent for this long is lost. It is longer, so that the agent has stopped by then.
constexpr Nanos coordinator_patience = std::chrono::seconds(10);
/// How long both wait for NATS itself to come back, for the results' sake.
constexpr Nanos outage_patience = std::chrono::seconds(60);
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

/// An agent's answer to any request. Every version keeps the keys of its first three members.
struct Status {
    enum class State { Idle, Preparing, Ready, Sending };

    QString id;
    QString name;
    QString version = KNEEPOINT_VERSION;
    State state = State::Idle;
    /// Its present or last run, and why it could not get ready for that.
    QString run;
    QString fault;
    Resources resources;
    int cores = 0;
    QStringList allowed_hosts;
    QStringList allowed_variables;
    /// Its steady clock.
    Nanos clock{};
};

/// Asks one agent to get ready.
struct Offer {
    QString run;
    Share share;
    /// The numbers of the parcel's pieces on their shelf.
    std::vector<std::uint64_t> pieces;
    /// The agent's clock less the coordinator's.
    Nanos clock_ahead{};
    QString version = KNEEPOINT_VERSION;
};

/// Sent to all, four times a second.
struct Orders {
    QString run;
    /// On the coordinator's clock.
    std::optional<Nanos> start;
    /// From the start.
    std::optional<Nanos> stop;
    /// Agents that are no longer counted on, and must stop.
    std::vector<int> lost;
};

struct Delivery {
    Batch batch;
    /// The agent has sent its last, though its share goes on.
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
