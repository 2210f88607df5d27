#include "tests/support/simulated_reactor.h"

#include "core/base/utf8.h"
#include "core/engine/compiled_plan.h"
#include "core/engine/runner.h"
#include "core/metrics/collector.h"

namespace kneepoint::test {

using namespace std::chrono_literals;

/// Its calls take about as long as a real system's.
class SimulatedReactor::SimulatedSocket final : public Socket {
public:
    SimulatedSocket(SimulatedReactor& reactor, Owner& owner)
        : reactor_(reactor), owner_(std::make_shared<Owner*>(&owner)) {}

    int connect(const QHostAddress& /*address*/, quint16 /*port*/) override {
        reactor_.time_ += 30us;
        ++reactor_.connections_;
        after(50us,
              [error = reactor_.serve_ ? 0 : ECONNREFUSED](Owner& owner) { owner.connect_finished(error); });
        return 0;
    }

    void close() override { owner_.reset(); }
    bool was_reset_since_end() const override { return false; }
    qint64 acknowledged_bytes() const override { return written_bytes_; }

private:
    void transmit(std::string_view bytes) override {
        written_bytes_ += std::ssize(bytes);
        const Reply reply = reactor_.serve_(reactor_.arrivals_.emplace_back(reactor_.time_ += 4us));
        if (!reply.bytes.isEmpty()) {
            after(reply.pieces.empty() ? reply.after : Nanos(),
                  [reply](Owner& owner) { owner.received(view_of(reply.bytes)); });
        }
        for (const auto& piece : reply.pieces) {
            after(piece.first, [piece](Owner& owner) { owner.received(view_of(piece.second)); });
        }
        if (reply.end) {
            after(reply.after, [reply](Owner& owner) { owner.ended(*reply.end); });
        }
    }

    void after(Nanos delay, const std::function<void(Owner&)>& act) {
        reactor_.events_.emplace(reactor_.time_ + delay, [act, weak = std::weak_ptr(owner_)] {
            if (const auto owner = weak.lock()) {
                act(**owner);
            }
        });
    }

    SimulatedReactor& reactor_;
    std::shared_ptr<Owner*> owner_;
};

std::unique_ptr<Socket> SimulatedReactor::make_socket(Socket::Owner& owner) {
    return std::make_unique<SimulatedSocket>(*this, owner);
}

Reactor::Round SimulatedReactor::handle_events(Clock::time_point /*now*/, Clock::time_point until) {
    constexpr std::size_t most_in_a_round = 256;
    time_ = std::max(time_ + 1us, std::min<Nanos>(until.time_since_epoch(),
                                                  events_.empty() ? Nanos::max() : events_.begin()->first));
    if (!pauses_.empty() && pauses_.begin()->first <= time_) {
        time_ += pauses_.extract(pauses_.begin()).mapped();
    }
    const Nanos woken = time_;
    for (std::size_t count = 0; count < most_in_a_round; ++count) {
        if (events_.empty() || events_.begin()->first > woken) {
            return {count, Clock::time_point(woken)};
        }
        time_ += 2us;
        events_.extract(events_.begin()).mapped()();
    }
    return {most_in_a_round};
}

Run run_on(Reactor& reactor, const Plan& plan) {
    const CompiledPlan compiled = compile_plan(plan, {}, StopFlag()).value();
    RunLink link(reactor.now());
    run_worker(compiled, {0, {}, 100'000, from_seconds(duration_s(plan)), streams_for(plan, {})}, link,
               reactor);
    Collector collector(1);
    for (const Batch& batch : link.collect({})) {
        collector.add(batch);
    }
    return make_run(
        {reactor.name(), {}, RunState::Finished, duration_s(plan), to_seconds(collector.reported_until())},
        plan, collector.series(), collector.totals(), {}, collector.watched());
}

} // namespace kneepoint::test
