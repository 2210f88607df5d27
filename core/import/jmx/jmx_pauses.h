#pragma once

#include "core/import/jmx/jmx_steps.h"

namespace kneepoint::jmx {

/// A sampler's turn. One that sends no request still takes its pauses and its share of a throughput.
struct Action {
    std::optional<Node> step;
    Think pause;
    InScope pacers;
    bool once = false;
};

/// The action of a sampler with no request yet: its timers, and its own pause if it is one.
Action timed_action(const Element& sampler, const InScope& scope, Values& values);

/// Whether it is a Flow Control Action that only waits.
bool is_pause(const Element& sampler);

/// The steps with their think time, and what each throughput timer holds back.
Pass pass_from(std::vector<Action> actions, Report& report);

} // namespace kneepoint::jmx
