#include "core/engine/resources.h"

#include "core/plan/limits.h"
#include "core/plan/mean_vu.h"
#include "core/plan/plan_load.h"
#include "core/platform/system.h"

#include <QThread>

namespace kneepoint {

namespace {

constexpr int descriptors_per_thread = 4;

/// A generous estimate of the thread time that one VU costs.
double thread_time_per_vu_s(const Plan& plan, const CompiledPlan& compiled) {
    const bool secure =
        std::ranges::any_of(compiled.endpoints, [](const Endpoint& each) { return each.tls != nullptr; });
    const bool plain = std::ranges::all_of(compiled.steps, [](const CompiledStep& each) {
        return each.message && each.keep == Response::Keep::Nothing;
    });
    const double connecting_s = secure ? 2e-3 : 150e-6;
    const double step_s =
        (secure ? 25e-6 : 16e-6) + (plain ? 0 : 20e-6) + (plan.keep_alive ? 0 : connecting_s);
    constexpr double script_s = 10e-6;
    return steps_per_vu(plan) * step_s + script_s * static_cast<double>(compiled.scripts.size()) +
           (plan.connection_per_vu ? connecting_s : 0);
}

/// The peak rate. In the closed model, each user's VU is assumed to last `min_s`.
double vus_per_s(const Plan& plan, double min_s) {
    double total = 0;
    for (const LoadStream& stream : load_streams(plan)) {
        total += stream.profile.peak() / (stream.closed ? min_s : 1);
    }
    return total;
}

int threads_for(const Plan& plan, const CompiledPlan& compiled, int machines) {
    constexpr double quick_response_s = 0.001;
    const double called_for =
        std::ceil(vus_per_s(plan, quick_response_s * steps_per_vu(plan) + mean_think_s(plan)) *
                  thread_time_per_vu_s(plan, compiled) / machines);
    return plan.threads.value_or(static_cast<int>(
        std::clamp<double>(called_for, 1, std::clamp(QThread::idealThreadCount() - 1, 1, limits::threads))));
}

} // namespace

Resources resources_for(const Plan& plan, const CompiledPlan& compiled, int machines) {
    const bool holds_connections =
        plan.connection_per_vu || std::ranges::any_of(compiled.flows, &Flow::opens_sockets);
    // Allow enough connections for every VU to wait out its timeout, so that a hung server shows as timeouts.
    const double longest_s =
        to_seconds(std::ranges::max(compiled.timeouts)) + (holds_connections ? mean_think_s(plan) : 0);
    const double waiting = 1.1 * steps_per_vu(plan) * longest_s * vus_per_s(plan, longest_s) / machines;
    const int wanted = plan.max_connections
                           ? std::max(1, *plan.max_connections / machines)
                           : static_cast<int>(std::clamp<double>(waiting, 10'000, limits::connections));
    const int threads = threads_for(plan, compiled, machines);
    const std::int64_t overhead = std::int64_t{descriptors_per_thread} * threads;
    const std::int64_t connections = std::max<std::int64_t>(1, reserve_sockets(wanted + overhead) - overhead);
    std::int64_t addresses = 0;
    for (const Endpoint& endpoint : compiled.endpoints) {
        addresses += endpoint.addresses->current().size();
    }
    return {.threads = std::min<std::int64_t>(threads, connections),
            .max_connections = connections,
            .descriptors = descriptor_limit(),
            .other_descriptors = open_descriptors() + overhead,
            .ports = local_ports() * addresses};
}

} // namespace kneepoint
