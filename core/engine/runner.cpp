#include "core/engine/runner.h"

#include "core/engine/worker.h"
#include "core/plan/limits.h"
#include "core/platform/event_dispatcher.h"
#include "core/platform/system.h"

#include <QThread>

namespace kneepoint {
namespace {

/// Lets the threads get ready, so that the first VUs are not late.
constexpr Nanos lead_time = std::chrono::milliseconds(30);
constexpr int descriptors_per_thread = 4;

/// The share of a second that one VU takes of a thread, with room to spare.
double thread_time_per_vu_s(const Plan& plan, const Script& script) {
    double total_s = 0;
    for (const Step& step : script.steps) {
        const bool secure = script.endpoints[step.endpoint].tls != nullptr;
        const bool connects = step.message.closes_connection || (plan.connection_per_vu && total_s == 0);
        total_s += connects ? (secure ? 2e-3 : 150e-6) : (secure ? 25e-6 : 16e-6);
    }
    return total_s;
}

int threads_for(const Plan& plan, const Script& script) {
    constexpr double quick_answer_s = 0.001;
    const double vus_per_s =
        plan.profile.peak() /
        (plan.closed ? quick_answer_s * static_cast<double>(script.steps.size()) + mean_think_s(plan) : 1);
    const double called_for = std::ceil(vus_per_s * thread_time_per_vu_s(plan, script));
    return plan.threads.value_or(static_cast<int>(
        std::clamp<double>(called_for, 1, std::clamp(QThread::idealThreadCount() - 1, 1, limits::threads))));
}

Resources resources_for(const Plan& plan, const Script& script) {
    // Enough for every VU to wait out its timeout, so that a hung server shows as timeouts.
    const double waiting =
        1.1 * plan.profile.peak() * static_cast<double>(script.steps.size()) *
        (plan.closed ? 1 : plan.timeout_s + (plan.connection_per_vu ? mean_think_s(plan) : 0));
    const auto wanted = plan.max_connections.value_or(
        static_cast<int>(std::clamp<double>(waiting, 10'000, limits::connections)));
    const int threads = threads_for(plan, script);
    const std::int64_t overhead = std::int64_t{descriptors_per_thread} * threads;
    const std::int64_t connections = std::max<std::int64_t>(1, reserve_sockets(wanted + overhead) - overhead);
    std::int64_t addresses = 0;
    for (const Endpoint& endpoint : script.endpoints) {
        addresses += endpoint.addresses.size();
    }
    return {.threads = std::min<std::int64_t>(threads, connections),
            .max_connections = connections,
            .descriptors = descriptor_limit(),
            .other_descriptors = open_descriptors() + overhead,
            .ports = local_ports() * addresses};
}

} // namespace

Runner::Runner(const Plan& plan, Script script)
    : script_(std::move(script)), resources_(resources_for(plan, script_)), link_(Clock::now() + lead_time) {
    const auto count = static_cast<int>(resources_.threads);
    for (int index = 0; index < count; ++index) {
        const WorkerSetup setup{index, (resources_.max_connections + count - 1 - index) / count,
                                from_seconds(plan.profile.duration_s())};
        const std::shared_ptr<Arrivals> arrivals =
            plan.closed ? make_closed_arrivals(plan.profile, {index, count})
                        : make_open_arrivals(plan.profile, plan.arrivals, plan.seed, {index, count});
        threads_.push_back(start_socket_thread(
            "worker", [this, setup, arrivals] { run_worker(script_, *arrivals, setup, link_); }));
    }
}

Runner::~Runner() {
    stop();
}

Nanos Runner::soon() const {
    return std::max(Nanos::zero(), link_.now() + 2 * worker_heartbeat);
}

Nanos Runner::stop() {
    link_.stop_at(soon());
    return link_.stop_time();
}

} // namespace kneepoint
