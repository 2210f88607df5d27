#pragma once

#include "core/plan/tree.h"

namespace kneepoint {

// A run keeps its figures in arrays: one by scenario, and one by step in the order of `load_requests`. A
// run's plan never changes, so these indexes are safe within a run. Whatever outlasts an edit uses a NodeId.

/// A step or a scenario, as an index into a run's figures.
struct Part {
    bool is_scenario = false;
    std::size_t index = 0;

    bool operator==(const Part&) const = default;
};

/// The step indexes of one scenario.
struct Steps {
    std::size_t first = 0;
    std::size_t count = 0;
};

std::vector<Steps> steps_by_scenario(const Plan& plan);
std::size_t step_count(const Plan& plan);
const Node& node_of(const Plan& plan, Part part);
/// The scenario of the step with this index.
const Node& scenario_of(const Plan& plan, std::size_t step);
QString label_of(const Plan& plan, Part part);

/// Whether steps have figures apart from their VU's.
bool counts_steps(const Plan& plan);
/// The only step or the only scenario has no figures apart from those of the VUs.
bool is_whole_vu(const Plan& plan, Part part);

/// Each scenario, unless it is the only one or has one step, followed by its steps.
std::vector<Part> parts_of(const Plan& plan);
/// The steps or scenarios that the threshold is about. Empty for one on all VUs.
std::vector<Part> parts_of(const Plan& plan, const Threshold& threshold);

} // namespace kneepoint
