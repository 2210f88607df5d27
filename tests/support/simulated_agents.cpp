#include "tests/support/simulated_agents.h"

#include "core/cluster/bundle.h"
#include "core/cluster/outbox.h"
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
    QByteArrayList advance(Nanos now, std::mt19937_64& random) {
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
        return outbox_.take(1 << 19, {});
    }

private:
    Schedule schedule_;
    Nanos end_;
    Recorder recorder_{0};
    Outbox outbox_;
    std::int64_t next_ = 0;
};

class Crowd {
public:
    Crowd(std::unique_ptr<Bus> bus, const SimulatedAgents::Options& options)
        : bus_(std::move(bus)), muddles_(options.muddles) {
        for (int i = 0; i < options.count; ++i) {
            statuses_.push_back({.id = QString("s%1").arg(i),
                                 .name = QString("simulated-%1").arg(i + 1),
                                 .version = options.version,
                                 .resources = {.threads = 1}});
        }
        for (const char* subject : {all_agents_subject, orders_subject, "kneepoint.agent.*"}) {
            if (!bus_->listen(subject)) {
                qFatal("NATS refuses %s.", subject);
            }
        }
    }

    void take_turn() {
        for (const BusMessage& incoming : bus_->receive(5ms)) {
            incoming.subject == orders_subject ? void(orders_ = decode_orders(incoming.data).value())
                                               : response(incoming);
        }
        if (orders_.start && Clock::now().time_since_epoch() - *orders_.start > end_of_slice(slice_)) {
            for (SimulatedShare& share : shares_) {
                unstored_ += share.advance(end_of_slice(slice_) + 1ms, random_);
            }
            if (++slice_ % 2 == 0 || !muddles_) {
                store();
            }
        }
    }

private:
    void response(const BusMessage& incoming) {
        for (Status& status : statuses_) {
            if (incoming.subject != all_agents_subject && incoming.subject != agent_subject(status.id)) {
                continue;
            }
            if (const auto offer = decode_offer(incoming.data); offer && status.run.isEmpty()) {
                QProcessEnvironment unused;
                shares_.emplace_back(unpack(bus_->fetch(bundle_stream, offer->pieces.at(0)).value(),
                                            QTemporaryDir().path(), unused)
                                         .value(),
                                     offer->share);
                status.run = offer->run;
                status.state = Status::State::Ready;
            }
            status.clock = Clock::now().time_since_epoch();
            bus_->send(incoming.reply_to, encode(status));
        }
    }

    void store() {
        if (muddles_) {
            unstored_ += QByteArrayList(unstored_);
            std::ranges::reverse(unstored_);
        }
        for (const QByteArray& message : std::exchange(unstored_, {})) {
            bus_->store(results_subject(orders_.run), message, QByteArray::number(++stored_), 5s).value();
        }
    }

    std::unique_ptr<Bus> bus_;
    bool muddles_;
    std::vector<Status> statuses_;
    std::deque<SimulatedShare> shares_;
    Orders orders_;
    QByteArrayList unstored_;
    std::int64_t slice_ = 0;
    int stored_ = 0;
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
