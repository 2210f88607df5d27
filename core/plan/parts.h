#pragma once

#include "core/plan/tree.h"

namespace kneepoint {

// A run keeps its figures in arrays: one by block, and one by step in the order of `load_requests`. A
// run's plan never changes, so these indexes are safe within a run. Whatever outlasts an edit uses a NodeId.

/// Something other than a request that a run has figures of: a scenario, a transaction, or a step whose
/// course the plan cannot tell, such as a branch of a condition.
struct Block {
    const Node* node = nullptr;
    /// The rounds of a loop, which follow the loop as a whole; or the openings of a WebSocket that is kept
    /// open.
    bool is_round = false;
};

/// The scenarios come first.
std::vector<Block> blocks_of(const Plan& plan);
/// Whether the node has a block, if its parent is `parent`.
bool is_measured(const Node& node, const Node& parent);

/// A request or a block, as an index into a run's figures.
struct Part {
    bool is_block = false;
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

bool is_scenario(const Plan& plan, Part part);
/// The node must be a request of the load, a scenario or a transaction.
Part part_of(const Plan& plan, const Node& node);

/// Each scenario, unless it is the only one or is one request, followed by its transactions and requests.
std::vector<Part> parts_of(const Plan& plan);
/// The parts that the threshold is about. Empty for one on all VUs.
std::vector<Part> parts_of(const Plan& plan, const Threshold& threshold);
/// The requests of the load within those parts, or all of them.
std::vector<const Node*> requests_under(const Plan& plan, const Threshold& threshold);

} // namespace kneepoint
