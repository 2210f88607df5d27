#pragma once

#include "core/plan/plan.h"

namespace kneepoint {

/// How long a client waits for one request, and what it does then.
struct Patience {
    double timeout_s = 0;
    RetryPolicy retry;
};

/// The patience of each of a plan's requests, in the order of `load_requests`.
class Client {
public:
    explicit Client(const Plan& plan);
    /// The same for every request.
    explicit Client(Patience patience) : by_request_{patience} {}

    const Patience& of(std::size_t request) const {
        return by_request_[std::min(request, by_request_.size() - 1)];
    }
    /// That of the request which is sent most often when all time out and, of those, gives up first.
    const Patience& most_insistent() const;

private:
    std::vector<Patience> by_request_;
};

/// Gives every request this timeout, or this number of retries.
void set_patience(Plan& plan, std::optional<double> timeout_s, std::optional<int> retries);

} // namespace kneepoint
