#pragma once

#include "core/plan/plan.h"

namespace kneepoint {

/// Calls `visit` on the node and then on all below it, in the order of the plan's file.
template <typename SomeNode, typename Visit>
    requires std::same_as<std::remove_const_t<SomeNode>, Node>
void visit_nodes(SomeNode& node, const Visit& visit) {
    visit(node);
    for (SomeNode& child : node.children) {
        visit_nodes(child, visit);
    }
}

/// The same without the steps that are not enabled, and all below those.
template <typename SomeNode, typename Visit>
    requires std::same_as<std::remove_const_t<SomeNode>, Node>
void visit_enabled(SomeNode& node, const Visit& visit) {
    if (node.enabled) {
        visit(node);
        for (SomeNode& child : node.children) {
            visit_enabled(child, visit);
        }
    }
}

// The same two for each scenario, and then for the set-up.

template <typename SomePlan, typename Visit>
    requires std::same_as<std::remove_const_t<SomePlan>, Plan>
void visit_enabled(SomePlan& plan, const Visit& visit) {
    for (auto& scenario : plan.scenarios) {
        visit_enabled(scenario, visit);
    }
    visit_enabled(plan.setup, visit);
}

template <typename SomePlan, typename Visit>
    requires std::same_as<std::remove_const_t<SomePlan>, Plan>
void visit_nodes(SomePlan& plan, const Visit& visit) {
    for (auto& scenario : plan.scenarios) {
        visit_nodes(scenario, visit);
    }
    visit_nodes(plan.setup, visit);
}

/// A plan of these steps, with no named scenario.
Plan make_plan(std::vector<Node> steps, Load load = {});

/// Gives an id to each node that has none, and ties each threshold to the node that it names. A threshold
/// that is tied already takes its node's label. Call it after nodes or thresholds have been added or changed.
void link_nodes(Plan& plan);

// Pointers are valid until the plan is edited.

/// Null if the plan has no such node.
const Node* find_node(const Plan& plan, NodeId id);
Node* find_node(Plan& plan, NodeId id);
/// Null for a scenario and for the set-up.
const Node* parent_of(const Plan& plan, NodeId id);
/// The innermost WebSocket that holds the node, or null.
const Node* socket_around(const Plan& plan, NodeId id);
/// The index of the scenario that has the node. Nothing for the set-up and its steps.
std::optional<std::size_t> scenario_index_of(const Plan& plan, NodeId id);

/// Those that are enabled, as in the functions that follow.
std::vector<const Node*> requests_in(const Node& node);
/// The requests of all scenarios. A run keeps its figures in this order.
std::vector<const Node*> load_requests(const Plan& plan);
std::vector<Node*> load_requests(Plan& plan);
/// Those of `load_requests`, and then the set-up's.
std::vector<const Node*> all_requests(const Plan& plan);

/// Whether the step has figures as a whole: it is a group or a poll.
bool is_transaction(const Node& node);

/// The requests with this label in any letter case, or else the transactions, or else the scenarios.
/// `every_request` names all requests.
std::vector<const Node*> nodes_named(const Plan& plan, const QString& label);

/// Whether `next_row` steps read the file. Nothing else then takes its rows.
bool is_stepped(const Plan& plan, const DataSource& data);

/// The error as one about a key of the node, with that key's whole path, such as
/// `scenarios[1].requests[0].url`.
Error error_at(const Plan& plan, NodeId node, const QString& field, Error error);

} // namespace kneepoint
