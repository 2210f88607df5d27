#include "tests/support/simulated_resource.h"

#include <queue>

#include <deque>

namespace kneepoint::test {
namespace {

using Backend = SimulatedServer::Backend;
using Resource = SimulatedServer::Resource;
using Scaling = SimulatedServer::Scaling;

template <typename T>
using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

class WorkerPool final : public SimulatedResource {
public:
    WorkerPool(std::vector<Backend> backends, const Resource& limits, Work& work)
        : backends_(std::move(backends)), limits_(limits), work_(work), surplus_(backends_.size()) {
        for (std::size_t i = 0; i < backends_.size(); ++i) {
            idle_.insert(idle_.end(), backends_[i].workers, i);
        }
    }

    void shuffle(std::mt19937_64& random) { std::ranges::shuffle(idle_, random); }

    void accept(const Job& job, double now_s) override {
        if (!idle_.empty()) {
            start(job, now_s);
        } else if (static_cast<double>(waiting_.size()) < limits_.queue) {
            waiting_.push_back({job, now_s + limits_.max_wait_s});
        } else {
            work_.fail(job, now_s + limits_.refusal_delay_s, http_cause(503));
        }
    }

    double next_event_s() const override { return std::min(next_free_s(), next_expiry_s()); }

    void handle_event() override {
        if (next_expiry_s() < next_free_s()) {
            work_.fail(waiting_.front().job, next_expiry_s(), http_cause(503));
            waiting_.pop_front();
        } else {
            start_waiting(free_worker());
        }
    }

    void scale(const Scaling& scaling) override {
        for (std::size_t i = 0; i < backends_.size(); ++i) {
            int& surplus = surplus_[i];
            surplus += scaling_.applied_to(backends_[i].workers) - scaling.applied_to(backends_[i].workers);
            surplus -= static_cast<int>(std::erase(idle_, i));
            idle_.insert(idle_.end(), std::max(0, -surplus), i);
            surplus = std::max(0, surplus);
        }
        scaling_ = scaling;
        start_waiting(scaling.at_s);
    }

    void reset(double now_s) override {
        for (const Waiting& each : std::exchange(waiting_, {})) {
            work_.fail(each.job, now_s, Cause::Reset);
        }
        while (!busy_.empty()) {
            free_worker();
        }
    }

private:
    struct Waiting {
        Job job;
        double expires_s;
    };

    struct Busy {
        double free_s;
        double service_s;
        std::size_t backend;

        auto operator<=>(const Busy&) const = default;
    };

    double next_free_s() const { return busy_.empty() ? INFINITY : busy_.top().free_s; }
    double next_expiry_s() const { return waiting_.empty() ? INFINITY : waiting_.front().expires_s; }

    /// Returns the time at which the worker was done.
    double free_worker() {
        const Busy done = busy_.top();
        busy_.pop();
        if (surplus_[done.backend] > 0) {
            --surplus_[done.backend];
        } else {
            idle_.push_back(done.backend);
        }
        return done.free_s;
    }

    void start_waiting(double now_s) {
        while (!idle_.empty() && !waiting_.empty()) {
            const Job job = waiting_.front().job;
            waiting_.pop_front();
            start(job, now_s);
        }
    }

    void start(const Job& job, double now_s) {
        const std::size_t backend = idle_.front();
        idle_.pop_front();
        const double service_s = backends_[backend].service_s;
        const double end_s = work_.end_s(now_s, work_.draw_s(job, service_s, now_s, waiting_.size()));
        busy_.push({end_s, service_s, backend});
        work_.complete(job, end_s);
    }

    std::vector<Backend> backends_;
    Resource limits_;
    Work& work_;
    Scaling scaling_;
    /// For each backend, the busy workers that leave when they are done, after a scaling down.
    std::vector<int> surplus_;
    /// Each free worker's backend.
    std::deque<std::size_t> idle_;
    MinHeap<Busy> busy_;
    std::deque<Waiting> waiting_;
};

/// All jobs advance at one speed, so one running total of the work that each has had tells when each ends.
class SharedCpu final : public SimulatedResource {
public:
    SharedCpu(const Resource& resource, Work& work)
        : resource_(resource), work_(work), cores_(resource.workers) {}

    void accept(const Job& job, double now_s) override {
        if (static_cast<double>(running_.size()) >= cores_ + resource_.queue) {
            work_.fail(job, now_s, http_cause(503));
            return;
        }
        advance(now_s);
        const std::size_t waiting = running_.size() - std::min<std::size_t>(running_.size(), cores_);
        running_.push({progress_s_ + work_.draw_s(job, 1, now_s, waiting), job});
    }

    double next_event_s() const override {
        if (running_.empty() || cores_ == 0) {
            return INFINITY;
        }
        return work_.end_s(now_s_, std::max(0.0, running_.top().done_at_progress_s - progress_s_) / speed());
    }

    void handle_event() override {
        advance(next_event_s());
        work_.complete(running_.top().job, now_s_);
        running_.pop();
    }

    void scale(const Scaling& scaling) override {
        advance(scaling.at_s);
        cores_ = scaling.applied_to(resource_.workers);
    }

    void reset(double now_s) override {
        for (; !running_.empty(); running_.pop()) {
            work_.fail(running_.top().job, now_s, Cause::Reset);
        }
    }

private:
    struct Running {
        double done_at_progress_s;
        Job job;

        bool operator>(const Running& other) const { return done_at_progress_s > other.done_at_progress_s; }
    };

    double speed() const { return std::min(1.0, cores_ / static_cast<double>(running_.size())); }

    void advance(double to_s) {
        progress_s_ += running_.empty() ? 0 : speed() * work_.working_s(now_s_, to_s);
        now_s_ = to_s;
    }

    Resource resource_;
    Work& work_;
    int cores_;
    double now_s_ = 0;
    double progress_s_ = 0;
    MinHeap<Running> running_;
};

} // namespace

double Work::draw_s(const Job& job, double service_s, double now_s, std::size_t waiting) {
    const double cost = server_.steps.empty() ? 1 : server_.steps[job.step].cost_s;
    const double cold = now_s < server_.warm_at_s ? 5 - 4 * now_s / server_.warm_at_s : 1;
    return (service_s * cost + server_.s_per_mb * job.body_mb) * draw_factor() * cold *
           (1 + server_.slowdown * static_cast<double>(waiting));
}

double Work::draw_factor() {
    switch (server_.service) {
    case SimulatedServer::Service::Exponential:
        return std::exponential_distribution()(random_);
    case SimulatedServer::Service::HeavyTail:
        return std::lognormal_distribution(-1.5 * 1.5 / 2, 1.5)(random_);
    default:
        return 1;
    }
}

double Work::end_s(double now_s, double work_s) const {
    const double period_s = server_.stall_every_s;
    double stall_s = server_.stall_at_s;
    if (period_s > 0 && now_s > stall_s) {
        stall_s += std::floor((now_s - stall_s) / period_s) * period_s;
    }
    double done_s = now_s + work_s;
    while (done_s > stall_s) {
        done_s += std::max(0.0, stall_s + server_.stall_for_s - std::max(now_s, stall_s));
        stall_s += period_s > 0 ? period_s : INFINITY;
    }
    return done_s;
}

double Work::working_s(double from_s, double to_s) const {
    return to_s - from_s - (stalled_until_s(to_s) - stalled_until_s(from_s));
}

double Work::stalled_until_s(double time_s) const {
    const double since_s = std::max(0.0, time_s - server_.stall_at_s);
    const double periods = server_.stall_every_s > 0 ? std::floor(since_s / server_.stall_every_s) : 0;
    return periods * server_.stall_for_s +
           std::min(since_s - periods * server_.stall_every_s, server_.stall_for_s);
}

void Work::complete(const Job& job, double at_s) {
    const bool fails = std::uniform_real_distribution()(random_) < server_.error_share;
    respond_(job, at_s, fails ? std::optional(http_cause(500)) : std::nullopt);
}

std::unique_ptr<SimulatedResource> make_backends(const SimulatedServer& server, Work& work,
                                                 std::mt19937_64& random) {
    auto pool = std::make_unique<WorkerPool>(server.backends, Resource{.queue = server.queue}, work);
    pool->shuffle(random);
    return pool;
}

std::unique_ptr<SimulatedResource> make_resource(const Resource& resource, Work& work) {
    if (resource.kind == Resource::Kind::SharedCpu) {
        return std::make_unique<SharedCpu>(resource, work);
    }
    return std::make_unique<WorkerPool>(std::vector<Backend>{{resource.workers, 1}}, resource, work);
}

} // namespace kneepoint::test
