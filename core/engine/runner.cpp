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
constexpr double easy_requests_per_thread_s = 60'000;
constexpr int descriptors_per_thread = 3;

int threads_for(const Plan& plan) {
    const double requests_per_s = plan.profile.peak() * static_cast<double>(plan.requests.size());
    const auto called_for = static_cast<int>(std::ceil(requests_per_s / easy_requests_per_thread_s));
    return plan.threads.value_or(std::clamp(called_for, 1, std::max(1, QThread::idealThreadCount() - 1)));
}

/// Enough for every VU to wait out its timeout, so that a hung server shows as timeouts.
std::int64_t connections_for(const Plan& plan) {
    const double waiting =
        plan.profile.peak() * plan.timeout_s * static_cast<double>(plan.requests.size()) * 1.1;
    const auto wanted = plan.max_connections.value_or(
        static_cast<int>(std::clamp<double>(waiting, 10'000, limits::connections)));
    const std::int64_t overhead = std::int64_t{descriptors_per_thread} * threads_for(plan);
    return std::max<std::int64_t>(1, reserve_sockets(wanted + overhead) - overhead);
}

} // namespace

Runner::Runner(const Plan& plan, Script script)
    : script_(std::move(script)), max_connections_(connections_for(plan)), link_(Clock::now() + lead_time) {
    const auto count = static_cast<int>(std::min<std::int64_t>(threads_for(plan), max_connections_));
    for (int index = 0; index < count; ++index) {
        const WorkerSetup setup{index, (max_connections_ + count - 1 - index) / count,
                                from_seconds(plan.profile.duration_s())};
        OpenArrivals arrivals(Schedule(plan.profile, plan.arrivals, plan.seed, {index, count}));
        threads_.push_back(
            start_socket_thread("worker", [this, setup, arrivals = std::move(arrivals)]() mutable {
                run_worker(script_, arrivals, setup, link_);
            }));
    }
}

Runner::~Runner() {
    stop();
}

Nanos Runner::stop() {
    link_.stop_at(std::max(Nanos::zero(), link_.now() + 2 * worker_heartbeat));
    return link_.stop_time();
}

} // namespace kneepoint
