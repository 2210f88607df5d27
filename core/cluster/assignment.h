#pragma once

#include "core/cluster/agent.h"
#include "core/cluster/messages.h"

#include <mutex>
#include <thread>

namespace kneepoint {
class LocalLoad;
}

namespace kneepoint::cluster {

/// An agent's part in one run, on a thread of its own.
class Assignment {
public:
    Assignment(Bus& bus, Offer offer, const AgentOptions& options);
    /// Stops the load, and waits briefly for the results to be stored.
    ~Assignment();
    Q_DISABLE_COPY_MOVE(Assignment)

    void obey(const Orders& orders);
    /// Stops the load if the coordinator has been silent for too long.
    void check_patience();
    void describe(Status& status) const;

private:
    Result<> carry_out();
    Result<QByteArray> fetch_bundle();
    void send(LocalLoad& load);
    void give_up(const QString& reason);
    Orders orders() const;

    Bus& bus_;
    const Offer offer_;
    const AgentOptions& options_;
    Clock::time_point ordered_at_ = Clock::now();
    std::atomic<bool> giving_up_ = false;
    std::atomic<bool> quitting_ = false;
    std::atomic<Status::State> state_ = Status::State::Preparing;

    mutable std::mutex mutex_;
    Orders orders_;
    QString fault_;
    Resources resources_;

    std::jthread thread_;
};

} // namespace kneepoint::cluster
