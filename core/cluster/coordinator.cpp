#include "core/cluster/coordinator.h"

#include "core/cluster/agent_account.h"
#include "core/cluster/agent_notes.h"
#include "core/cluster/bundle.h"
#include "core/cluster/handover.h"
#include "core/cluster/parcels.h"
#include "core/plan/plan_load.h"
#include "core/plan/secrets.h"

#include <deque>
#include <thread>

namespace kneepoint::cluster {
namespace {

using namespace std::chrono_literals;

/// The time for an order to reach every agent.
constexpr Nanos order_lead = 400ms;

/// Starts and stops a team that is ready, and collects its results.
class Coordinator final : public LoadSource {
public:
    Coordinator(Plan plan, std::unique_ptr<Team> team)
        : plan_(std::move(plan)), team_(std::move(team)), receivers_(team_->members.size()) {}

    void start() override {
        start_ = connected_at_ = collected_at_ = Clock::now() + order_lead;
        for (Team::Member& member : team_->members) {
            member.orders.start = start_.time_since_epoch();
            member.heard_at = start_;
            const auto& [status, round_trip, clock_ahead] = member.seen;
            accounts_.emplace_back(plan_, Share{static_cast<int>(accounts_.size()), sources()},
                                   AgentRecord{status.name, status.resources.threads, to_ms(round_trip) / 2});
        }
        team_->give_orders();
    }

    Nanos now() const override { return Clock::now() - start_; }
    int sources() const override { return team_->size(); }

    std::vector<Batch> collect(Nanos timeout) override {
        team_->repeat_orders_if_due();
        // Taking each batch as it comes would wake this thread for every agent.
        std::this_thread::sleep_for(timeout);
        std::vector<Batch> batches;
        for (const BusMessage& incoming : team_->bus().receive({})) {
            take(incoming, batches);
        }
        lose_silent_agents();
        fill_in_for_lost_agents(batches);
        return batches;
    }

    Nanos stop() override {
        if (!stop_) {
            stop_ = std::max(Nanos::zero(), now() + order_lead / 2);
            for (Team::Member& member : team_->members) {
                member.orders.stop = stop_;
            }
            team_->give_orders();
        }
        return *stop_;
    }

    void describe(RunInfo& info) const override {
        info.resources = {};
        info.agents.clear();
        QStringList silent;
        for (std::size_t i = 0; i < accounts_.size(); ++i) {
            const Team::Member& agent = team_->members[i];
            for (const auto& [key, member] : resource_keys) {
                info.resources.*member += agent.seen.status.resources.*member;
            }
            info.agents.push_back(accounts_[i].record());
            if (accounts_[i].is_awaited() && Clock::now() - agent.heard_at > 2s) {
                silent << agent.seen.status.name;
            }
        }
        info.notes = QStringList(describe_losses(info.agents)) + merged_notes(accounts_);
        if (!team_->bus().is_connected() && info.state == RunState::Running) {
            info.notes << QObject::tr("Waiting for NATS.");
        } else if (!silent.isEmpty()) {
            info.notes << QObject::tr("Waiting for %1.").arg(silent.mid(0, 5).join(", "));
        }
        info.notes.removeAll(QString());
    }

private:
    void take(const BusMessage& incoming, std::vector<Batch>& batches) {
        Team::Member* member = team_->find(Seal::sender_of(incoming.data));
        const auto opened =
            member != nullptr ? member->seal.open(incoming.subject, incoming.data) : std::nullopt;
        const auto parcel = opened ? decode_parcel(*opened) : std::nullopt;
        if (!parcel) {
            return;
        }
        const std::size_t place = member - team_->members.data();
        if (const auto message = receivers_[place].take(*parcel)) {
            accounts_[place].take(decode_delivery(*message), now(), batches);
        }
        // Only progress counts, or an agent whose next parcel never gets through would be awaited for ever.
        if (std::exchange(member->orders.confirmed, receivers_[place].count()) < receivers_[place].count()) {
            member->heard_at = incoming.received;
        }
    }

    void lose_silent_agents() {
        const Clock::time_point clock = Clock::now();
        const bool is_connected = team_->bus().is_connected();
        connected_at_ = is_connected ? clock : connected_at_;
        // No agent can be heard while NATS is down or this process is paused, but their results may yet
        // arrive. Stop does not wait for NATS.
        const bool was_deaf = clock - std::exchange(collected_at_, clock) > agent_patience ||
                              (!is_connected && clock - connected_at_ < outage_timeout && !stop_);
        for (std::size_t i = 0; i < accounts_.size(); ++i) {
            Team::Member& member = team_->members[i];
            member.heard_at = was_deaf ? clock : member.heard_at;
            if (accounts_[i].is_awaited() && clock - member.heard_at > coordinator_patience) {
                accounts_[i].lose();
            }
            member.orders.is_lost = accounts_[i].is_lost();
        }
    }

    void fill_in_for_lost_agents(std::vector<Batch>& batches) {
        Nanos load_end = std::min(from_seconds(duration_s(plan_)), stop_.value_or(Nanos::max()));
        // With nobody left to send, there is no reason to wait for the end of the profile.
        const bool all_lost = std::ranges::all_of(accounts_, &AgentAccount::is_lost);
        if (!all_lost && std::ranges::none_of(accounts_, &AgentAccount::is_awaited) &&
            has_measured_load(plan_)) {
            // The remaining agents' users have finished their loops, and the lost agents' would have too.
            load_end = std::min(
                load_end,
                std::ranges::max_element(accounts_, {}, &AgentAccount::reported_until)->reported_until());
        }
        for (AgentAccount& account : accounts_) {
            account.fill_in_lost(all_lost ? Nanos::max() : now(), load_end, batches);
        }
    }

    Plan plan_;
    std::unique_ptr<Team> team_;
    // Both in the order of the team's members.
    std::vector<ParcelReceiver> receivers_;
    std::deque<AgentAccount> accounts_;
    Clock::time_point start_;
    std::optional<Nanos> stop_;
    Clock::time_point connected_at_;
    Clock::time_point collected_at_;
};

} // namespace

Result<std::unique_ptr<LoadSource>> prepare_agents(const Plan& plan, const Options& options,
                                                   const QProcessEnvironment& environment,
                                                   const StopFlag& stop) {
    for (const QString& name : environment_names(plan)) {
        if (const auto allowed = options.nats.check_plan_may_read(name, environment.value(name)); !allowed) {
            return failure_of(allowed);
        }
    }
    return pack(plan, environment)
        .and_then([&](const QByteArray& bundle) {
            return hand_over(bundle, has_secrets(plan, environment), options, stop);
        })
        .map([&](std::unique_ptr<Team> team) -> std::unique_ptr<LoadSource> {
            return std::make_unique<Coordinator>(plan, std::move(team));
        });
}

} // namespace kneepoint::cluster
