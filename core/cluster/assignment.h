#pragma once

#include "core/cluster/agent.h"
#include "core/cluster/parcels.h"

#include <QProcessEnvironment>

#include <mutex>
#include <thread>

namespace kneepoint {
class LocalLoad;
}

namespace kneepoint::cluster {

/// An agent's part in one run. The load is sent on a thread of its own, and its results are kept until the
/// coordinator has them, also while the agent serves the next run.
class Assignment {
public:
    /// `seal` is the one shared with the coordinator of `run`.
    Assignment(Bus& bus, QString run, Seal seal, Offer offer, const AgentOptions& options);
    ~Assignment();
    Q_DISABLE_COPY_MOVE(Assignment)

    const QString& run() const { return run_; }
    void take_orders(const BusMessage& message);
    void take_parcel(const BusMessage& message);
    /// Stops the load if the coordinator has been silent for too long.
    void check_patience();
    void give_up(const QString& reason);

    bool is_idle() const { return state_ == Status::State::Idle; }
    /// Idle, and with no results that the coordinator may still want.
    bool is_over() const;
    void describe(Status& status) const;

private:
    Result<> carry_out();
    Result<Plan> receive_plan(const QString& folder, QProcessEnvironment& environment);
    void send(LocalLoad& load);
    Orders orders() const;

    Bus& bus_;
    const QString run_;
    const Seal seal_;
    const Offer offer_;
    const AgentOptions& options_;
    ParcelSender results_;
    ParcelReceiver bundle_parcels_;
    Clock::time_point ordered_at_ = Clock::now();
    std::atomic<bool> giving_up_ = false;
    std::atomic<Status::State> state_ = Status::State::Preparing;
    /// What must not be in a text that is logged or sent back. Only `thread_` uses it.
    QStringList secrets_;

    mutable std::mutex mutex_;
    Orders orders_;
    std::optional<QByteArray> bundle_;
    QString fault_;
    Resources resources_;

    std::jthread thread_;
};

} // namespace kneepoint::cluster
