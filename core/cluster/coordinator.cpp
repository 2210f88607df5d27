#include "core/cluster/coordinator.h"

#include "core/base/format.h"
#include "core/cluster/agent_account.h"
#include "core/cluster/bundle.h"
#include "core/cluster/discovery.h"
#include "core/plan/plan_load.h"

#include <QRandomGenerator>
#include <QUuid>

#include <deque>
#include <thread>

namespace kneepoint::cluster {
namespace {

using namespace std::chrono_literals;

/// The time for an order to reach every agent.
constexpr Nanos order_lead = 400ms;

/// Repeats discovery a few times, since an agent may still be ending its last run.
Result<std::vector<SeenAgent>> choose_agents(Bus& bus, const Options& options) {
    std::vector<SeenAgent> free;
    QStringList others;
    const auto wanted = static_cast<std::size_t>(options.agents.value_or(1));
    for (int attempt = 0; attempt < 4 && free.size() < wanted; ++attempt) {
        free.clear();
        others.clear();
        for (const SeenAgent& agent : discover_agents(bus)) {
            is_free(agent.status)
                ? free.push_back(agent)
                : others.append(
                      QObject::tr("%1 is %2.").arg(agent.status.name, describe_state(agent.status)));
        }
    }
    if (free.size() < wanted) {
        return cannot_run((QStringList(QObject::tr("Too few agents are free on %1: %2, and the run needs %3.")
                                           .arg(options.nats.shown_url(), QString::number(free.size()),
                                                QString::number(wanted))) +
                               others.mid(0, 10)
                           << QObject::tr("Start more with `kneepoint agent --nats URL`, or ask for fewer. "
                                          "If they are running, check this NATS user's permissions."))
                              .join(' '));
    }
    free.resize(std::min<std::size_t>(free.size(), options.agents.value_or(max_agents)));
    return free;
}

class Coordinator final : public LoadSource {
public:
    Coordinator(Plan plan, std::unique_ptr<Bus> bus, std::vector<SeenAgent> agents)
        : plan_(std::move(plan)), bus_(std::move(bus)), agents_(std::move(agents)),
          heard_at_(agents_.size(), Clock::now()) {}

    ~Coordinator() override {
        orders_.stop = Nanos::zero();
        bus_->send(orders_subject, encode(orders_));
    }

    Q_DISABLE_COPY_MOVE(Coordinator)

    Result<> get_ready(const QByteArray& bundle, const StopFlag& stop) {
        Result<> ready =
            bus_->ensure(bundle_stream)
                .and_then([&] { return bus_->ensure(results_stream); })
                .and_then([&] {
                    return bus_->follow(results_stream, results_subject(orders_.run), orders_.run.toUtf8());
                })
                .and_then([&] { return store_bundle(bundle); })
                .and_then([&](const std::vector<std::uint64_t>& pieces) {
                    measure_clocks();
                    return offer_until_ready(pieces, stop);
                });
        bus_->purge(bundle_stream, bundle_subject(orders_.run));
        return ready;
    }

    void start() override {
        start_ = Clock::now() + order_lead;
        orders_.start = start_.time_since_epoch();
        std::ranges::fill(heard_at_, start_);
        connected_at_ = start_;
        for (const SeenAgent& agent : agents_) {
            accounts_.emplace_back(
                plan_, Share{static_cast<int>(accounts_.size()), sources()},
                AgentRecord{agent.status.name, agent.status.resources.threads, to_ms(agent.round_trip) / 2});
        }
        give_orders();
    }

    Nanos now() const override { return Clock::now() - start_; }
    int sources() const override { return static_cast<int>(agents_.size()); }

    std::vector<Batch> collect(Nanos timeout) override {
        if (Clock::now() >= ordered_at_ + slice_length) {
            give_orders();
        }
        // Taking each batch as it comes would wake this thread for every agent.
        std::this_thread::sleep_for(timeout);
        std::vector<Batch> batches;
        for (const BusMessage& incoming : bus_->receive({})) {
            if (auto delivery = decode_delivery(incoming.data);
                delivery && is_possible(delivery->batch, sources(), now())) {
                const int source = delivery->batch.source;
                heard_at_[source] = incoming.received;
                accounts_[source].take(std::move(*delivery), batches);
            }
        }
        fill_in_for_lost_agents(batches);
        return batches;
    }

    Nanos stop() override {
        if (!orders_.stop) {
            orders_.stop = std::max(Nanos::zero(), now() + order_lead / 2);
            give_orders();
        }
        return *orders_.stop;
    }

    void describe(RunInfo& info) const override {
        info.resources = {};
        info.agents.clear();
        info.notes.clear();
        QStringList silent;
        for (std::size_t i = 0; i < agents_.size(); ++i) {
            for (const auto& [key, member] : resource_keys) {
                info.resources.*member += agents_[i].status.resources.*member;
            }
            const AgentRecord& record = info.agents.emplace_back(accounts_[i].record());
            for (const QString& note : accounts_[i].notes()) {
                info.notes << record.name + ": " + note;
            }
            if (accounts_[i].is_awaited() && Clock::now() - heard_at_[i] > 2s) {
                silent << record.name;
            }
        }
        info.notes = info.notes.mid(0, 3) << describe_losses(info.agents);
        if (!bus_->is_connected()) {
            info.notes << (info.state == RunState::Running
                               ? QObject::tr("Waiting for NATS.")
                               : QObject::tr("NATS went away, so the agents may have sent for up to 5 s "
                                             "longer than these results show."));
        } else if (!silent.isEmpty()) {
            info.notes << QObject::tr("Waiting for %1.").arg(silent.mid(0, 5).join(", "));
        }
        info.notes.removeAll(QString());
    }

    /// Another coordinator took one of the agents first.
    bool was_too_late = false;

private:
    Result<std::vector<std::uint64_t>> store_bundle(const QByteArray& bundle) {
        // A piece is fetched as Base64, which is larger and must also fit in a message.
        const qsizetype piece_size = bus_->max_payload() / 2;
        std::vector<std::uint64_t> pieces;
        for (qsizetype from = 0; from < bundle.size(); from += piece_size) {
            const auto number = bus_->store(bundle_subject(orders_.run), bundle.mid(from, piece_size),
                                            orders_.run.toUtf8() + QByteArray::number(from), 10s);
            if (!number) {
                return failure_of(number);
            }
            pieces.push_back(*number);
        }
        return pieces;
    }

    /// The quickest of several round trips leaves the least doubt about when the agent read its clock.
    void measure_clocks() {
        std::vector<Question> questions;
        std::ranges::transform(agents_, std::back_inserter(questions),
                               [](const SeenAgent& each) { return Question{agent_subject(each.status.id)}; });
        for (int round = 0; round < 8; ++round) {
            for (const SeenAgent& again : ask(*bus_, questions, questions.size(), 500ms)) {
                if (const std::size_t i = place_of(again);
                    i < agents_.size() && again.round_trip < agents_[i].round_trip) {
                    agents_[i] = again;
                }
            }
        }
    }

    std::size_t place_of(const SeenAgent& agent) const {
        return std::ranges::find(agents_, agent.status.id,
                                 [](const SeenAgent& each) { return each.status.id; }) -
               agents_.begin();
    }

    Result<> offer_until_ready(const std::vector<std::uint64_t>& pieces, const StopFlag& stop) {
        std::vector<Question> offers;
        offers.reserve(agents_.size());
        for (const SeenAgent& agent : agents_) {
            offers.push_back(
                {agent_subject(agent.status.id),
                 encode(Offer{
                     orders_.run, {static_cast<int>(offers.size()), sources()}, pieces, agent.clock_ahead})});
        }
        if (offers.back().data.size() > bus_->max_payload()) {
            return cannot_run(QObject::tr("NATS takes messages of %1, which is too little for a plan with "
                                          "files this large. Raise its max_payload.")
                                  .arg(format_bytes(static_cast<double>(bus_->max_payload()))));
        }
        std::ranges::fill(heard_at_, Clock::now());
        for (int ready = 0; ready < sources() && !stop; std::this_thread::sleep_for(50ms)) {
            give_orders();
            ready = 0;
            for (const SeenAgent& response : ask(*bus_, offers, offers.size(), 1s)) {
                const Status& status = response.status;
                if (status.run != orders_.run) {
                    was_too_late = true;
                    return cannot_run(
                        QObject::tr("The agent %1 is busy with another run. Try again when that has ended.")
                            .arg(status.name));
                }
                if (status.state == Status::State::Idle) {
                    return cannot_run(
                        QObject::tr("The agent %1 cannot run the plan. %2").arg(status.name, status.fault));
                }
                if (const std::size_t i = place_of(response); i < agents_.size()) {
                    agents_[i].status = status;
                    heard_at_[i] = Clock::now();
                    ready += status.state == Status::State::Ready ? 1 : 0;
                }
            }
            if (const auto oldest = std::ranges::min_element(heard_at_);
                Clock::now() - *oldest > agent_patience) {
                return cannot_run(QObject::tr("The agent %1 stopped responding before the run.")
                                      .arg(agents_[oldest - heard_at_.begin()].status.name));
            }
        }
        return {};
    }

    void fill_in_for_lost_agents(std::vector<Batch>& batches) {
        const Clock::time_point clock = Clock::now();
        // While NATS is down no agent can be heard, but their results may yet arrive. Stop does not wait for
        // them.
        if (bus_->is_connected()) {
            connected_at_ = clock;
        } else if (clock - connected_at_ < outage_timeout && !orders_.stop) {
            std::ranges::fill(heard_at_, clock);
        }
        Nanos load_end = std::min(from_seconds(duration_s(plan_)), orders_.stop.value_or(Nanos::max()));
        orders_.lost.clear();
        for (std::size_t i = 0; i < accounts_.size(); ++i) {
            if (accounts_[i].is_awaited() && clock - heard_at_[i] > coordinator_patience) {
                accounts_[i].lose();
            }
            if (accounts_[i].record().lost_from_s) {
                orders_.lost.push_back(static_cast<int>(i));
            }
        }
        // With nobody left to send, there is no reason to wait for the end of the profile.
        const bool all_lost = orders_.lost.size() == accounts_.size();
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

    void give_orders() {
        ordered_at_ = Clock::now();
        bus_->send(orders_subject, encode(orders_));
    }

    Plan plan_;
    std::unique_ptr<Bus> bus_;
    std::vector<SeenAgent> agents_;
    std::vector<Clock::time_point> heard_at_;
    std::deque<AgentAccount> accounts_;
    Orders orders_{QUuid::createUuid().toString(QUuid::Id128)};
    Clock::time_point start_;
    Clock::time_point ordered_at_;
    Clock::time_point connected_at_;
};

} // namespace

Result<std::unique_ptr<LoadSource>> prepare_agents(const Plan& plan, const Options& options,
                                                   const QProcessEnvironment& environment,
                                                   const StopFlag& stop) {
    const auto bundle = pack(plan, environment);
    for (int attempts_left = 2;; --attempts_left) {
        auto bus = bundle.and_then([&](const QByteArray&) { return Bus::connect(options.nats); });
        const auto agents =
            bus.and_then([&](const auto& connected) { return choose_agents(*connected, options); });
        if (!agents) {
            return failure_of(agents);
        }
        auto coordinator = std::make_unique<Coordinator>(plan, std::move(*bus), *agents);
        if (const Result<> ready = coordinator->get_ready(*bundle, stop);
            ready || !coordinator->was_too_late || attempts_left == 0) {
            return ready.map([&]() -> std::unique_ptr<LoadSource> { return std::move(coordinator); });
        }
        coordinator.reset();
        // Back off for a random time, or two coordinators would collide again.
        std::this_thread::sleep_for(1ms * QRandomGenerator::global()->bounded(500));
    }
}

} // namespace kneepoint::cluster
