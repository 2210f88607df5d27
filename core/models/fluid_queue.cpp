#include "core/models/fluid_queue.h"

#include <cmath>

namespace kneepoint {
namespace {

constexpr double step_s = 1.0 / slices_per_second;

/// Cumulative VUs at the start of each step.
struct Flow {
    std::vector<double> accepted{0};
    std::vector<double> served{0};
};

class Books {
public:
    explicit Books(std::size_t seconds) { response_.seconds.resize(seconds); }

    SimulatedSecond& at(double time_s) {
        const auto index = static_cast<std::size_t>(time_s);
        if (index >= response_.seconds.size()) {
            response_.seconds.resize(index + 1);
        }
        return response_.seconds[index];
    }

    /// Books `count` VUs evenly over a stretch of time.
    void spread(double SimulatedSecond::*outcome, double count, double from_s, double to_s,
                double wait_ms = 0) {
        if (count <= 1e-12) {
            return;
        }
        to_s = std::max(to_s, from_s + 1e-6);
        response_.last_answer_s = std::max(response_.last_answer_s, to_s);
        const double density = count / (to_s - from_s);
        while (from_s < to_s) {
            const double until_s = std::min(to_s, std::floor(from_s) + 1);
            SimulatedSecond& second = at(from_s);
            second.*outcome += density * (until_s - from_s);
            second.wait_ms += density * (until_s - from_s) * wait_ms;
            from_s = until_s;
        }
    }

    Response close() {
        for (SimulatedSecond& second : response_.seconds) {
            second.wait_ms = second.ok > 0 ? second.wait_ms / second.ok : 0;
        }
        return std::move(response_);
    }

private:
    Response response_;
};

/// The VUs that arrive in each step. A fit asks hundreds of times, so this walks the points and searches
/// none.
std::vector<double> offered_by_step(const Profile& profile) {
    std::vector<double> offered(static_cast<std::size_t>(std::ceil(profile.duration_s() / step_s)));
    const std::vector<Point>& points = profile.points();
    for (std::size_t i = 1; i < points.size(); ++i) {
        const Point& from = points[i - 1];
        const Point& to = points[i];
        for (double time_s = from.time_s; time_s < to.time_s;) {
            const auto step = static_cast<std::size_t>(time_s / step_s);
            const double until_s = std::min(to.time_s, static_cast<double>(step + 1) * step_s);
            const double middle = ((time_s + until_s) / 2 - from.time_s) / (to.time_s - from.time_s);
            offered[step] += (from.level + middle * (to.level - from.level)) * (until_s - time_s);
            time_s = until_s;
        }
    }
    return offered;
}

/// Books the load and the rejections, and follows the backlog until none of it can still be in time.
Flow follow_backlog(const Parameters& server, const Profile& profile, double timeout_s, Books& books) {
    Flow flow;
    double backlog = -server.burst;
    const std::vector<double> load = offered_by_step(profile);
    flow.accepted.reserve(load.size() + 1);
    flow.served.reserve(load.size() + 1);
    const double duration_s = profile.duration_s();
    for (int step = 0; step * step_s < duration_s + (backlog > 0 ? 1.1 * timeout_s : 0); ++step) {
        const double time_s = step * step_s;
        const double offered = step < std::ssize(load) ? load[step] : 0;
        const double arriving = offered * (1 - server.failure_share);
        const auto done_with = [&](double waiting) {
            return step_s * server.capacity /
                   (1 + server.slowdown * std::clamp(waiting, 0.0, server.queue) / server.capacity);
        };
        // At the middle of the step, since a collapse feeds on itself within it.
        backlog += arriving - done_with(backlog + (arriving - done_with(backlog)) / 2);
        const double rejected = std::max(0.0, backlog - server.queue);
        backlog = std::clamp(backlog, -server.burst, server.queue);
        flow.accepted.push_back(flow.accepted.back() + arriving - rejected);
        flow.served.push_back(flow.accepted.back() - std::max(backlog, 0.0));
        if (time_s < duration_s) {
            SimulatedSecond& second = books.at(time_s);
            second.planned += offered;
            second.failed += offered - arriving + rejected;
        }
    }
    return flow;
}

/// How long a VU that arrives at the start of each step waits: until all that came before it are served.
std::vector<double> waits_s(const Flow& flow, double longest_s) {
    std::vector<double> waits(flow.accepted.size(), longest_s);
    std::size_t turn = 0;
    for (std::size_t step = 0; step < waits.size(); ++step) {
        const double place = flow.accepted[step];
        for (turn = std::max(turn, step); turn < waits.size() && flow.served[turn] < place;) {
            ++turn;
        }
        if (turn == step) {
            waits[step] = 0;
        } else if (turn < waits.size()) {
            const double early = (flow.served[turn] - place) / (flow.served[turn] - flow.served[turn - 1]);
            waits[step] = std::min(longest_s, (static_cast<double>(turn - step) - early) * step_s);
        }
    }
    return waits;
}

} // namespace

Response fluid_response(const Parameters& parameters, const Profile& profile, double timeout_s) {
    Books books(static_cast<std::size_t>(std::ceil(profile.duration_s())));
    const Flow flow = follow_backlog(parameters, profile, timeout_s, books);
    const std::vector<double> waits = waits_s(flow, 2 * timeout_s);
    const double light_s = parameters.light_ms ? parameters.light_ms->p50 / 1000 : 0;
    for (std::size_t step = 0; step + 1 < waits.size(); ++step) {
        const double count = flow.accepted[step + 1] - flow.accepted[step];
        const double from_s = static_cast<double>(step) * step_s;
        const double to_s = std::min(from_s + step_s, profile.duration_s());
        const double wait_s = (waits[step] + waits[step + 1]) / 2;
        // The timeout's edge is soft, as real latencies scatter, and so that a fit can find its way along it.
        const double edge_s = std::max(0.1 * timeout_s, std::abs(waits[step + 1] - waits[step]));
        const double in_time = std::clamp(0.5 + (timeout_s - light_s - wait_s) / edge_s, 0.0, 1.0);
        const auto latency_s = [&](std::size_t at) { return std::min(timeout_s, light_s + waits[at]); };
        books.spread(&SimulatedSecond::ok, count * in_time, from_s + latency_s(step),
                     to_s + latency_s(step + 1), 1000 * std::clamp(timeout_s - light_s, 0.0, wait_s));
        books.spread(&SimulatedSecond::failed, count * (1 - in_time), from_s + timeout_s, to_s + timeout_s);
    }
    return books.close();
}

} // namespace kneepoint
