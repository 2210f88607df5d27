#include "core/plan/patience.h"

#include "core/plan/tree.h"

#include <algorithm>

namespace kneepoint {

Client::Client(const Plan& plan) {
    for (const Node* step : load_requests(plan)) {
        by_request_.push_back({step->request().timeout_s.value_or(plan.timeout_s), step->request().retry});
    }
    if (by_request_.empty()) {
        by_request_.push_back({plan.timeout_s});
    }
}

const Patience& Client::most_insistent() const {
    return *std::ranges::max_element(
        by_request_, {}, [](const Patience& each) { return std::pair(each.retry.times, -each.timeout_s); });
}

void set_patience(Plan& plan, std::optional<double> timeout_s, std::optional<int> retries) {
    plan.timeout_s = timeout_s.value_or(plan.timeout_s);
    for (Node* step : load_requests(plan)) {
        Request& request = step->request();
        request.timeout_s = timeout_s ? std::nullopt : request.timeout_s;
        request.retry.times = retries.value_or(request.retry.times);
    }
}

} // namespace kneepoint
