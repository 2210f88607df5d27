#pragma once

#include "ui/journey/plan_form.h"

namespace kneepoint {

/// Shows the fields that `add` adds only for requests of these protocols.
void only_for(PlanForm& form, const std::vector<Protocol>& protocols, const std::function<void()>& add);

/// What a WebSocket's message or a gRPC call sends.
void add_message_fields(PlanForm& form);
/// Which message of a WebSocket ends the step.
void add_await_fields(PlanForm& form);
void add_socket_options(PlanForm& form);

} // namespace kneepoint
