#pragma once

#include "core/import/jmx/jmx_steps.h"

namespace kneepoint::jmx {

/// One execution of a sampler. Even one that sends no request takes its pauses and its share of a throughput.
struct Action {
    std::optional<Node> step;
    Think pause;
    InScope pacers;
    bool once = false;
};

/// A sampler's action, without its request: its timers, and its own pause if it `is_pause`.
Action timed_action(const Element& sampler, const InScope& scope, Values& values);

/// Whether it is a Flow Control Action that only waits.
bool is_pause(const Element& sampler);

/// Turns actions into steps with think times, and works out what each throughput timer delays.
Pass pass_from(std::vector<Action> actions, Report& report);

} // namespace kneepoint::jmx
