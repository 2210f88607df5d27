#include "core/demo/service_queue.h"

#include <utility>

namespace kneepoint {

ServiceQueue::Admission ServiceQueue::admit(Clock::time_point now, std::int64_t body_bytes,
                                            std::function<void()> done) {
    if (settings_.limit_per_s) {
        tokens_ =
            std::min<double>(settings_.burst, tokens_ + to_seconds(now - std::exchange(refilled_at_, now)) *
                                                            *settings_.limit_per_s);
        if (tokens_ < 1) {
            ++use_.refused;
            return Admission::Limited;
        }
        tokens_ -= 1;
    }
    if (std::ssize(working_) < settings_.workers) {
        start(now, {body_bytes, std::move(done)});
    } else if (std::ssize(waiting_) < settings_.queue) {
        waiting_.push_back({body_bytes, std::move(done)});
    } else {
        ++use_.refused;
        return Admission::Full;
    }
    return Admission::Accepted;
}

std::vector<std::function<void()>> ServiceQueue::finish_due_by(Clock::time_point now) {
    std::vector<std::function<void()>> finished;
    while (!working_.empty() && working_.begin()->first <= now) {
        auto ended = working_.extract(working_.begin());
        finished.push_back(std::move(ended.mapped()));
        ++use_.served;
        if (!waiting_.empty()) {
            Job next = std::move(waiting_.front());
            waiting_.pop_front();
            start(ended.key(), std::move(next));
        }
    }
    return finished;
}

std::optional<Clock::time_point> ServiceQueue::next_due() const {
    return working_.empty() ? std::nullopt : std::optional(working_.begin()->first);
}

ServiceQueue::Use ServiceQueue::use_at(Clock::time_point now) const {
    Use use = use_;
    use.working = std::ssize(working_);
    use.waiting = std::ssize(waiting_);
    for (const auto& [due, done] : working_) {
        use.busy_s -= to_seconds(due - now);
    }
    return use;
}

void ServiceQueue::start(Clock::time_point now, Job job) {
    double work_ms = settings_.service_ms + settings_.ms_per_mb * static_cast<double>(job.body_bytes) / 1e6;
    if (settings_.service == ServiceTimes::Random) {
        work_ms *= std::exponential_distribution()(random_);
    } else if (settings_.service == ServiceTimes::HeavyTail) {
        constexpr double sigma = 1.5;
        work_ms *= std::lognormal_distribution(-sigma * sigma / 2, sigma)(random_);
    }
    work_ms *= 1 + settings_.slowdown * static_cast<double>(waiting_.size());
    const double work_s = std::min(work_ms / 1000, 1e6);
    use_.busy_s += work_s;
    working_.emplace(now + from_seconds(work_s), std::move(job.done));
}

} // namespace kneepoint
