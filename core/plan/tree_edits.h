#pragma once

#include "core/plan/tree.h"

namespace kneepoint {

/// Among the children of a node.
struct TreePlace {
    NodeId parent = NodeId::None;
    std::size_t index = 0;
};

/// Whether steps can be the node's own children. Those of a condition or a choice are branches.
bool holds_steps(const Node& node);
/// Whether the node is a step, and no scenario, set-up or branch.
bool is_step(const Node& node);
/// The end of the node's steps, or of its first branch's. Nothing for a node that holds neither.
std::optional<TreePlace> place_within(const Node& node);
/// The node must have a parent.
TreePlace place_after(const Plan& plan, NodeId node);
/// Those of the nodes that lie within no other of them, in the plan's order.
std::vector<const Node*> outermost_of(const Plan& plan, const std::vector<NodeId>& nodes);

/// Adds the steps with new ids, which it returns.
std::vector<NodeId> insert_steps(Plan& plan, TreePlace place, std::vector<Node> steps);
/// `place` is as the plan is before the move. Nothing moves if that lies within one of the steps.
void move_steps(Plan& plan, const std::vector<NodeId>& steps, TreePlace place);
/// The set-up, and the two branches of a condition, are only emptied.
void remove_nodes(Plan& plan, const std::vector<NodeId>& nodes);
/// Adds a scenario of these steps. It has a load of its own if the last scenario has one.
NodeId add_scenario(Plan& plan, std::vector<Node> steps);

/// The plan with one sure way to the step: its branches are taken, its loops make one round, and no step
/// follows it.
Plan plan_up_to(Plan plan, NodeId step);

/// Takes out the think times, pauses and paces, for sending a plan as quickly as it goes.
void remove_pauses(Plan& plan);

/// Gives the scenario of a plan that only lists requests a name, so that it can have settings and siblings.
void name_implicit_scenario(Plan& plan);
/// For the scenario at this index.
QString default_scenario_name(std::size_t index);

} // namespace kneepoint
