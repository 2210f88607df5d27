#include "tests/support/simulated_agents.h"

#include "core/cluster/bundle.h"
#include "core/cluster/outbox.h"
#include "core/cluster/parcels.h"
#include "tests/support/plans.h"

#include <QTemporaryDir>

#include <deque>
#include <random>

namespace kneepoint::test {
namespace {

using namespace cluster;
using namespace std::chrono_literals;

class SimulatedShare {
public:
    SimulatedShare(const Plan& plan, Share share)
        : schedule_(schedule_of(plan, share)), end_(from_seconds(duration_s(plan))),
          outbox_(share.offset, 1) {}

    /// Nothing once it has ended.
    QByteArray advance(Nanos now, std::mt19937_64& random) {
        if (outbox_.all_finished()) {
            return {};
        }
        std::lognormal_distribution latency_s(std::log(0.02), 0.6);
        for (; next_ < schedule_.count_due_by(now); ++next_) {
            const Nanos due = schedule_.due(next_);
            const Nanos latency = from_seconds(latency_s(random));
            recorder_.start(due);
            recorder_.note_lateness(due, latency / 200);
            recorder_.end(due, due + latency, {}, {.wait = latency});
        }
        recorder_.note_health(now - slice_length, now, {50ms, 50ms}, 20, false);
        Batch batch = recorder_.take(now, now);
        batch.last = now > end_;
        outbox_.add(batch);
        return encode(outbox_.take({}));
    }

private:
    Schedule schedule_;
    Nanos end_;
    Recorder recorder_{0};
    Outbox outbox_;
    std::int64_t next_ = 0;
};

struct SimulatedAgent {
    Identity identity;
    Status status;
    std::optional<Seal> seal;
    Offer offer;
    ParcelReceiver bundle;
    std::optional<SimulatedShare> share;
    std::optional<ParcelSender> results;
};

class Crowd {
public:
    Crowd(std::unique_ptr<Bus> bus, const SimulatedAgents::Options& options)
        : bus_(std::move(bus)), muddles_(options.muddles), agents_(options.count) {
        for (int i = 0; SimulatedAgent & agent : agents_) {
            agent.status = {.id = agent.identity.id(),
                            .name = QString("simulated-%1").arg(++i),
                            .version = options.version,
                            .resources = {.threads = 1}};
        }
        for (const char* subject :
             {all_agents_subject, "kneepoint.orders.*", "kneepoint.agent.*", "kneepoint.plan.*"}) {
            if (!bus_->listen(subject)) {
                qFatal("NATS refuses %s.", subject);
            }
        }
    }

    void take_turn() {
        for (const BusMessage& incoming : bus_->receive(5ms)) {
            const bool is_for_all =
                incoming.subject == all_agents_subject || incoming.subject.startsWith("kneepoint.plan.");
            const QString addressee = incoming.subject.split('.').last();
            for (SimulatedAgent& agent : agents_) {
                if (is_for_all || addressee == agent.status.id) {
                    respond(agent, incoming);
                }
            }
        }
        if (start_ && Clock::now().time_since_epoch() - *start_ > end_of_slice(slice_)) {
            for (SimulatedAgent& agent : agents_) {
                if (agent.share) {
                    agent.results->add(agent.share->advance(end_of_slice(slice_) + 1ms, random_));
                }
            }
            ++slice_;
        }
    }

private:
    void respond(SimulatedAgent& agent, const BusMessage& incoming) {
        Status& status = agent.status;
        if (incoming.subject == orders_subject(status.id) && agent.results) {
            const Orders orders =
                decode_orders(agent.seal->open(incoming.subject, incoming.data).value()).value();
            start_ = orders.start;
            agent.results->confirm(orders.confirmed);
        } else if (incoming.subject == bundle_subject(status.run)) {
            const auto opened = Seal(agent.offer.bundle_key, {}).open(incoming.subject, incoming.data);
            if (const auto bundle = agent.bundle.take(decode_parcel(opened.value()).value())) {
                QProcessEnvironment unused;
                agent.share.emplace(unpack(*bundle, QTemporaryDir().path(), unused).value(),
                                    agent.offer.share);
                status.state = Status::State::Ready;
            }
            status.parcels = agent.bundle.count();
        } else if (incoming.subject == agent_subject(status.id) && !incoming.data.isEmpty() && !agent.seal) {
            status.run = Seal::sender_of(incoming.data);
            status.state = Status::State::Preparing;
            agent.seal = agent.identity.seal_with(status.run);
            agent.offer = decode_offer(agent.seal->open(incoming.subject, incoming.data).value()).value();
            agent.results.emplace(parcel_size_for(bus_->max_payload()),
                                  [this, &agent](const Parcel& parcel) { send(agent, parcel); });
        }
        if (!incoming.reply_to.isEmpty()) {
            status.clock = Clock::now().time_since_epoch();
            bus_->send(incoming.reply_to, encode(status));
        }
    }

    void send(const SimulatedAgent& agent, const Parcel& parcel) {
        const QByteArray subject = results_subject(agent.status.run);
        const int copies = !muddles_ ? 1 : ++sent_ == 7 ? 0 : 2;
        for (int i = 0; i < copies; ++i) {
            bus_->send(subject, agent.seal->close(subject, encode(parcel)));
        }
    }

    std::unique_ptr<Bus> bus_;
    bool muddles_;
    std::deque<SimulatedAgent> agents_;
    std::optional<Nanos> start_;
    std::int64_t slice_ = 0;
    int sent_ = 0;
    std::mt19937_64 random_;
};

} // namespace

SimulatedAgents::SimulatedAgents(const QString& nats_url, const Options& options)
    : thread_([crowd = std::make_shared<Crowd>(Bus::connect({nats_url}).value(), options)](
                  const std::stop_token& stop) {
          while (!stop.stop_requested()) {
              crowd->take_turn();
          }
      }) {}

} // namespace kneepoint::test
