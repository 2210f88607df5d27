#pragma once

#include "core/cluster/bus.h"
#include "core/cluster/seal.h"
#include "core/metrics/run_info.h"

/// The messages between a coordinator and its agents, as CBOR. All but a `Status` travel sealed. Each is
/// repeated until it has had its effect, and a duplicate does no harm.
namespace kneepoint::cluster {

/// An agent stops sending when it has had no orders for this long.
constexpr Nanos agent_patience = std::chrono::seconds(5);
/// An agent that has been silent for this long is lost. This exceeds `agent_patience`, so that the agent has
/// stopped sending by then.
constexpr Nanos coordinator_patience = std::chrono::seconds(10);
/// How long the coordinator waits for NATS itself to come back. Agents keep their results for twice as long.
constexpr Nanos outage_timeout = std::chrono::seconds(60);
constexpr int max_agents = 1000;

constexpr const char* all_agents_subject = "kneepoint.agents";

inline QByteArray agent_subject(const QString& id) {
    return "kneepoint.agent." + id.toUtf8();
}
inline QByteArray orders_subject(const QString& id) {
    return "kneepoint.orders." + id.toUtf8();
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
    QByteArray sealed_fault;
    /// How many parcels of that run's bundle it has.
    std::int64_t parcels = 0;
    Resources resources;
    int cores = 0;
    QStringList allowed_hosts;
    /// `allowed_hosts` is the default, since none were given.
    bool keeps_to_own_machine = false;
    QStringList allowed_variables;
    /// The agent's steady clock when it replied.
    Nanos clock{};
};

/// Asks one agent to get ready.
struct Offer {
    Share share;
    /// Opens the parcels of the bundle, which all of the run's agents share.
    QByteArray bundle_key;
    /// The agent's clock minus the coordinator's.
    Nanos clock_ahead{};
    bool has_secrets = false;
};

/// The coordinator sends these to each agent, four times a second.
struct Orders {
    /// On the coordinator's clock.
    std::optional<Nanos> start;
    /// Relative to `start`.
    std::optional<Nanos> stop;
    /// The agent counts as lost, and must stop.
    bool is_lost = false;
    /// How many of the agent's parcels have arrived.
    std::int64_t confirmed = 0;
};

/// A piece of a bundle, or of a delivery.
struct Parcel {
    std::int64_t number = 0;
    QByteArray bytes;
    bool ends_message = false;
};

struct Delivery {
    Batch batch;
    /// This is the agent's last delivery, although its shard is unfinished.
    bool gives_up = false;
    /// All of the agent's notes, if they have changed.
    std::optional<QStringList> notes;
};

QByteArray encode(const Status& status);
QByteArray encode(const Offer& offer);
QByteArray encode(const Orders& orders);
QByteArray encode(const Parcel& parcel);
QByteArray encode(const Delivery& delivery);

// Nothing for bytes that are not such a message.
std::optional<Status> decode_status(const QByteArray& bytes);
std::optional<Offer> decode_offer(const QByteArray& bytes);
std::optional<Orders> decode_orders(const QByteArray& bytes);
std::optional<Parcel> decode_parcel(const QByteArray& bytes);
std::optional<Delivery> decode_delivery(const QByteArray& bytes);

// A fault may quote the plan or a response, so only the run's coordinator may read it.
QByteArray seal_fault(const Seal& seal, const QString& fault);
QString open_fault(const Seal& seal, const QByteArray& sealed);

} // namespace kneepoint::cluster
