#pragma once

#include "tests/support/simulated_server.h"

#include <functional>
#include <memory>
#include <random>

namespace kneepoint::test {

/// One request, as the simulated server sees it.
struct Job {
    /// These two tell the client which request a response is for.
    std::size_t vu = 0;
    std::int64_t number = 0;
    std::size_t step = 0;
    double sent_s = 0;
    double body_mb = 0;
};

/// Called once for each job, as soon as its outcome is known, which can be before `at_s`.
using Respond = std::function<void(const Job& job, double at_s, std::optional<Cause> failure)>;

/// What all resources share: how much work a job is, and when work stands still.
class Work {
public:
    Work(const SimulatedServer& server, std::mt19937_64& random, Respond respond)
        : server_(server), random_(random), respond_(std::move(respond)) {}

    /// The seconds of work in a job that starts now, on a worker that takes `service_s` for a unit of cost.
    double draw_s(const Job& job, double service_s, double now_s, std::size_t waiting);
    /// When that much work is done, given the stalls.
    double end_s(double now_s, double work_s) const;
    /// The time between the two that no stall took.
    double working_s(double from_s, double to_s) const;

    /// Responds to a job that was served.
    void complete(const Job& job, double at_s);
    void fail(const Job& job, double at_s, Cause cause) const { respond_(job, at_s, cause); }

private:
    double draw_factor();
    double stalled_until_s(double time_s) const;

    const SimulatedServer& server_;
    std::mt19937_64& random_;
    Respond respond_;
};

/// Something that jobs compete for.
class SimulatedResource {
public:
    virtual ~SimulatedResource() = default;

    virtual void accept(const Job& job, double now_s) = 0;
    /// Infinite while nothing is to happen.
    virtual double next_event_s() const = 0;
    virtual void handle_event() = 0;
    virtual void scale(const SimulatedServer::Scaling& scaling) = 0;
    /// Loses all its jobs, as in a crash.
    virtual void reset(double now_s) = 0;
};

/// The pool of `server.backends`, whose workers take turns in an order drawn from `random`.
std::unique_ptr<SimulatedResource> make_backends(const SimulatedServer& server, Work& work,
                                                 std::mt19937_64& random);
std::unique_ptr<SimulatedResource> make_resource(const SimulatedServer::Resource& resource, Work& work);

} // namespace kneepoint::test
