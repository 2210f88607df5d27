#include "tests/support/simulated_server.h"

#include "core/engine/arrivals.h"
#include "core/metrics/collector.h"

#include <queue>

#include <deque>
#include <random>

namespace kneepoint::test {
namespace {

class Simulator {
public:
    Simulator(const SimulatedServer& server, double timeout_s, std::uint64_t seed)
        : server_(server), timeout_s_(timeout_s), random_(seed), tokens_(server.burst) {
        for (const auto& backend : server.backends) {
            idle_.insert(idle_.end(), backend.workers, backend.service_s);
        }
        std::ranges::shuffle(idle_, random_);
        ledger_.connected({}, from_seconds(server.network_s - server.network_jitter_s));
    }

    void arrive(Nanos planned) {
        const double now_s = to_seconds(planned);
        advance(now_s + 1e-9);
        ledger_.start(planned);
        const bool limited = std::isfinite(server_.limit_per_s);
        if (limited) {
            tokens_ = std::min(server_.burst,
                               tokens_ + (now_s - std::exchange(refilled_s_, now_s)) * server_.limit_per_s);
        }
        if (now_s >= server_.login_ends_s) {
            answer(planned, now_s, http_cause(401));
        } else if (limited && tokens_ < 1) {
            answer(planned, now_s, http_cause(429));
        } else if (tokens_ -= 1; !idle_.empty()) {
            start(planned, now_s);
        } else if (static_cast<double>(waiting_.size()) < server_.queue) {
            waiting_.push_back(planned);
        } else {
            answer(planned, now_s, http_cause(503));
        }
    }

    /// Each user sends its next request once it has the last answer, and has thought.
    void serve_users(const Plan& plan) {
        const auto arrivals = make_closed_arrivals(plan.profile, {});
        const Think think = plan.requests.front().think;
        std::map<Nanos, std::int64_t> sent_by;
        std::multimap<Nanos, std::int64_t> returning;
        on_answer_ = [&](Nanos planned, Nanos at) {
            returning.emplace(at + from_seconds(std::lerp(think.least_s, think.most_s, uniform())),
                              sent_by.extract(planned).mapped());
        };
        for (Nanos last{-1};;) {
            const Nanos due =
                std::min(arrivals->next_due(), returning.empty() ? Nanos::max() : returning.begin()->first);
            if (!busy_.empty() && busy_.top().first <= to_seconds(due)) {
                advance(busy_.top().first);
                continue;
            }
            if (due >= from_seconds(plan.profile.duration_s())) {
                break;
            }
            const bool is_new = due == arrivals->next_due();
            const std::int64_t user =
                is_new ? arrivals->take_next() : returning.extract(returning.begin()).mapped();
            if (is_new || arrivals->stays(user, due)) {
                // A request is known by its time, so no two share one.
                last = std::max(due, last + Nanos(1));
                sent_by[last] = user;
                arrive(last);
            }
        }
        on_answer_ = {};
    }

    Batch finish() {
        advance(INFINITY);
        Batch batch = ledger_.take(last_answer_, Nanos::max());
        batch.last = true;
        return batch;
    }

private:
    void advance(double until_s) {
        while (!busy_.empty() && busy_.top().first <= until_s) {
            const auto [free_s, service_s] = busy_.top();
            busy_.pop();
            idle_.push_back(service_s);
            if (!waiting_.empty()) {
                const Nanos next = waiting_.front();
                waiting_.pop_front();
                start(next, free_s);
            }
        }
    }

    void start(Nanos planned, double now_s) {
        const double service_s = idle_.front();
        idle_.pop_front();
        const double cold = now_s < server_.warm_at_s ? 5 - 4 * now_s / server_.warm_at_s : 1;
        double end_s = now_s + service_s * draw_work() * cold *
                                   (1 + server_.slowdown * static_cast<double>(waiting_.size()));
        if (const double stall_end_s = server_.stall_at_s + server_.stall_for_s;
            now_s < stall_end_s && end_s > server_.stall_at_s) {
            end_s += stall_end_s - std::max(now_s, server_.stall_at_s);
        }
        busy_.emplace(end_s, service_s);
        answer(planned, end_s,
               uniform() < server_.error_share ? std::optional(http_cause(500)) : std::nullopt);
    }

    void answer(Nanos planned, double at_s, std::optional<Cause> failure) {
        const double latency_s =
            at_s - to_seconds(planned) + server_.network_s + server_.network_jitter_s * (2 * uniform() - 1);
        const Nanos latency = from_seconds(std::min(latency_s, timeout_s_));
        ledger_.end(planned, planned + latency, latency_s > timeout_s_ ? Cause::Timeout : failure,
                    {.wait = latency});
        last_answer_ = std::max(last_answer_, planned + latency);
        if (on_answer_) {
            on_answer_(planned, planned + latency);
        }
    }

    double draw_work() {
        switch (server_.service) {
        case SimulatedServer::Service::Exponential:
            return std::exponential_distribution()(random_);
        case SimulatedServer::Service::HeavyTail:
            return std::lognormal_distribution(-1.5 * 1.5 / 2, 1.5)(random_);
        default:
            return 1;
        }
    }

    double uniform() { return std::uniform_real_distribution()(random_); }

    const SimulatedServer& server_;
    double timeout_s_;
    std::mt19937_64 random_;
    Ledger ledger_{0};
    /// Each free worker's service time.
    std::deque<double> idle_;
    /// When each busy worker will be free, and its service time.
    std::priority_queue<std::pair<double, double>, std::vector<std::pair<double, double>>, std::greater<>>
        busy_;
    std::deque<Nanos> waiting_;
    double tokens_;
    double refilled_s_ = 0;
    Nanos last_answer_{};
    std::function<void(Nanos planned, Nanos at)> on_answer_;
};

} // namespace

double SimulatedServer::capacity() const {
    double total = 0;
    for (const Backend& backend : backends) {
        total += backend.workers / backend.service_s;
    }
    return std::min(total, limit_per_s);
}

Run SimulatedServer::run(const Plan& plan, std::uint64_t seed) const {
    Simulator simulator(*this, plan.timeout_s, seed);
    const Schedule schedule(plan.profile, plan.arrivals, seed);
    if (plan.closed) {
        simulator.serve_users(plan);
    }
    for (std::int64_t i = 0; !plan.closed && i < schedule.size(); ++i) {
        simulator.arrive(schedule.due(i));
    }
    Collector collector(1);
    collector.add(simulator.finish());
    const double duration_s = plan.profile.duration_s();
    const RunInfo info{"Simulated",
                       {},
                       RunState::Finished,
                       duration_s,
                       std::max(duration_s, to_seconds(collector.reported_until()))};
    return make_run(info, plan, collector.series(), collector.totals());
}

} // namespace kneepoint::test
