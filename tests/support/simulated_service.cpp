#include "tests/support/simulated_service.h"

namespace kneepoint::test {

SimulatedService::SimulatedService(const SimulatedServer& server, std::mt19937_64& random, Respond respond)
    : server_(server), respond_(std::move(respond)),
      work_(server, random,
            [this](const Job& job, double at_s, std::optional<Cause> failure) {
                // A worker's response is known when it starts, so a crash before its end is applied here.
                const double crash_s = crash_after_s(job.sent_s);
                respond_(job, std::min(at_s, crash_s), at_s > crash_s ? Cause::Reset : failure);
            }),
      tokens_(server.burst), next_crash_s_(std::min(server.outage_at_s, server.dies_at_s)) {
    if (server.steps.empty()) {
        resources_.push_back(make_backends(server, work_, random));
        return;
    }
    for (const SimulatedServer::Resource& resource : server.resources) {
        resources_.push_back(make_resource(resource, work_));
    }
}

void SimulatedService::accept(const Job& job) {
    const double now_s = job.sent_s;
    const bool in_outage = now_s >= server_.outage_at_s && now_s < server_.outage_at_s + server_.outage_for_s;
    if (in_outage || now_s >= server_.dies_at_s) {
        work_.fail(job, now_s, Cause::Refused);
    } else if (now_s >= server_.login_ends_s) {
        work_.fail(job, now_s, http_cause(401));
    } else if (std::isfinite(server_.limit_per_s) &&
               (server_.steps.empty() || server_.steps.at(job.step).limited)) {
        limit(job);
    } else {
        serve(job, now_s);
    }
}

void SimulatedService::limit(const Job& job) {
    const double now_s = job.sent_s;
    // A limiter that delays saves up one token only, and lends its burst instead.
    const double max_saved = server_.limit_delays ? 1 : server_.burst;
    const double max_lent = server_.limit_delays ? server_.burst : 0;
    tokens_ =
        std::min(max_saved, tokens_ + (now_s - std::exchange(refilled_s_, now_s)) * server_.limit_per_s);
    if (tokens_ < 1 - max_lent) {
        work_.fail(job, now_s, http_cause(server_.limit_status));
        return;
    }
    tokens_ -= 1;
    if (tokens_ < 0) {
        delayed_.push_back({job, now_s - tokens_ / server_.limit_per_s});
    } else {
        serve(job, now_s);
    }
}

void SimulatedService::serve(const Job& job, double now_s) {
    if (const auto resource = server_.steps.empty() ? 0 : server_.steps.at(job.step).resource) {
        resources_.at(*resource)->accept(job, now_s);
    } else {
        work_.complete(job, work_.end_s(now_s, work_.draw_s(job, 1, now_s, 0)));
    }
}

bool SimulatedService::handle_event_by(double time_s) {
    SimulatedResource* first = nullptr;
    double resource_s = INFINITY;
    for (const auto& resource : resources_) {
        if (const double event_s = resource->next_event_s(); event_s < resource_s) {
            resource_s = event_s;
            first = resource.get();
        }
    }
    const double release_s = delayed_.empty() ? INFINITY : delayed_.front().until_s;
    const double scaling_s =
        scalings_done_ < server_.scalings.size() ? server_.scalings[scalings_done_].at_s : INFINITY;
    const double now_s = std::min({resource_s, release_s, scaling_s, next_crash_s_});
    if (now_s > time_s) {
        return false;
    }
    if (first && now_s == resource_s) {
        first->handle_event();
    } else if (now_s == release_s) {
        serve(delayed_.front().job, now_s);
        delayed_.pop_front();
    } else if (now_s == scaling_s) {
        for (const auto& resource : resources_) {
            resource->scale(server_.scalings[scalings_done_]);
        }
        ++scalings_done_;
    } else {
        crash(now_s);
    }
    return true;
}

void SimulatedService::crash(double now_s) {
    for (const Delayed& each : std::exchange(delayed_, {})) {
        work_.fail(each.job, now_s, Cause::Reset);
    }
    for (const auto& resource : resources_) {
        resource->reset(now_s);
    }
    next_crash_s_ = crash_after_s(now_s);
}

double SimulatedService::crash_after_s(double time_s) const {
    const auto if_later = [time_s](double crash_s) { return crash_s > time_s ? crash_s : INFINITY; };
    return std::min(if_later(server_.outage_at_s), if_later(server_.dies_at_s));
}

} // namespace kneepoint::test
