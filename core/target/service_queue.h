#pragma once

#include "core/base/time.h"

#include <queue>

#include <deque>
#include <optional>

namespace kneepoint {

/// Workers behind a bounded first-come queue, as arithmetic on time. A job starts when a worker is due to be
/// free and not when a timer happens to fire, so timer delays cost no capacity.
class ServiceQueue {
public:
    ServiceQueue(int workers, int places)
        : places_(places), free_at_(std::greater<>(), std::vector<Nanos>(workers, Nanos::min())) {}

    /// When a job that arrives now will be done. Nothing if the queue is full. `now` must not go back.
    std::optional<Nanos> admit(Nanos now, Nanos work) {
        while (!waiting_until_.empty() && waiting_until_.front() <= now) {
            waiting_until_.pop_front();
        }
        const Nanos start = std::max(now, free_at_.top());
        if (start > now) {
            if (std::ssize(waiting_until_) >= places_) {
                return std::nullopt;
            }
            waiting_until_.push_back(start);
        }
        free_at_.pop();
        free_at_.push(start + work);
        return start + work;
    }

private:
    int places_;
    std::priority_queue<Nanos, std::vector<Nanos>, std::greater<>> free_at_;
    std::deque<Nanos> waiting_until_;
};

} // namespace kneepoint
