#pragma once

#include "core/engine/endpoint.h"
#include "core/http/message.h"

#include <QProcessEnvironment>

namespace kneepoint {

struct Step {
    /// An index into `Script::endpoints`.
    std::size_t endpoint = 0;
    Message message;
    Think think;
};

/// A plan made ready to send: names resolved, secrets filled in and requests built once. Workers only read
/// it.
struct Script {
    std::vector<Endpoint> endpoints;
    std::vector<Step> steps;
    Nanos timeout{};
    std::optional<Profile> body_bytes;
    bool connection_per_vu = false;
    int seed = 1;
};

/// Blocks while names are resolved. It sends no request.
Result<Script> prepare_script(const Plan& plan, const QProcessEnvironment& environment, const StopFlag& stop);

} // namespace kneepoint
