#pragma once

#include "core/cluster/messages.h"

namespace kneepoint::cluster {

/// Checks one agent's deliveries, and accounts for its shard once the agent is lost.
class AgentAccount {
public:
    /// `plan` must outlive the account.
    AgentAccount(const Plan& plan, Share share, AgentRecord record)
        : plan_(plan), share_(share), record_(std::move(record)) {}

    /// Appends the agent's next batch to `batches`. One that was unreadable, or that no agent can have sent
    /// by `now`, loses the agent instead.
    void take(std::optional<Delivery> delivery, Nanos now, std::vector<Batch>& batches);

    /// Marks the agent as lost. Its VUs in flight count as stopped, and those it never reported as dropped.
    void lose();
    /// For a lost agent, adds a batch for the slices that have ended by `now`.
    void fill_in_lost(Nanos now, Nanos load_end, std::vector<Batch>& batches);

    Nanos reported_until() const { return reported_until_; }
    bool is_awaited() const { return !finished_ && !record_.lost_from_s; }
    bool is_lost() const { return record_.lost_from_s.has_value(); }
    /// Lost without saying where it stopped, so it may have sent more than it reported.
    bool has_vanished() const { return is_lost() && !gave_up_; }
    const AgentRecord& record() const { return record_; }
    const QStringList& notes() const { return notes_; }

private:
    struct OpenSlice {
        std::int64_t planned = 0;
        std::int64_t unended = 0;
        /// For each of `interval_parts`, by index.
        std::array<std::vector<std::int64_t>, interval_parts.size()> unended_parts;
    };

    bool is_possible(const Batch& batch, Nanos now) const;
    void stop_unended(Intervals& additions);
    std::int64_t due_by(Nanos time) const;

    const Plan& plan_;
    Share share_;
    AgentRecord record_;
    QStringList notes_;
    /// The sum of every count that the agent has reported.
    double counted_ = 0;
    std::int64_t next_sequence_ = 0;
    std::map<std::int64_t, OpenSlice> open_;
    std::int64_t sealed_before_ = 0;
    Nanos reported_until_{};
    /// The schedules of the agent's shard. Empty until the agent is lost.
    std::vector<Schedule> schedules_;
    bool finished_ = false;
    bool gave_up_ = false;
};

} // namespace kneepoint::cluster
