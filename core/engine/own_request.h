#pragma once

#include "core/engine/compiled_plan.h"

namespace kneepoint {

/// A request that was built for one VU.
struct OwnRequest {
    MessageParts parts;
    Message message;
    /// The step whose template filled it.
    std::size_t step = 0;
};

/// One thread's requests that no VU needs any more. Filling one in again for its step allocates nothing.
class SpareRequests {
public:
    explicit SpareRequests(const std::vector<CompiledStep>& steps) : steps_(steps), by_step_(steps.size()) {}

    std::unique_ptr<OwnRequest> take(std::size_t step) {
        auto& spares = by_step_[step];
        if (spares.empty()) {
            return std::make_unique<OwnRequest>(OwnRequest{steps_[step].request.fixed_parts(), {}, step});
        }
        --count_;
        std::unique_ptr<OwnRequest> request = std::move(spares.back());
        spares.pop_back();
        return request;
    }

    /// Leaves `request` null.
    void give(std::unique_ptr<OwnRequest>& request) {
        constexpr std::size_t most = 2000;
        if (request && count_ < most) {
            ++count_;
            request->message.body.clear();
            request->parts.body.clear();
            if (request->parts.encoded) {
                request->parts.encoded->clear();
            }
            by_step_[request->step].push_back(std::move(request));
        }
        request.reset();
    }

private:
    const std::vector<CompiledStep>& steps_;
    std::vector<std::vector<std::unique_ptr<OwnRequest>>> by_step_;
    std::size_t count_ = 0;
};

} // namespace kneepoint
