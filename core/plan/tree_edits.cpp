#include "core/plan/tree_edits.h"

#include <QObject>

namespace kneepoint {
namespace {

std::vector<Node>& siblings_of(Plan& plan, NodeId step) {
    return find_node(plan, parent_of(plan, step)->id)->children;
}

NodeId insert_step(Plan& plan, std::vector<Node>& siblings, std::vector<Node>::iterator place, Node step) {
    visit_nodes(step, [](Node& node) { node.id = NodeId::None; });
    const auto added = siblings.insert(place, std::move(step));
    link_nodes(plan);
    return added->id;
}

} // namespace

NodeId insert_after(Plan& plan, NodeId sibling, Node step) {
    std::vector<Node>& siblings = siblings_of(plan, sibling);
    return insert_step(plan, siblings, std::ranges::find(siblings, sibling, &Node::id) + 1, std::move(step));
}

NodeId append_step(Plan& plan, NodeId parent, Node step) {
    std::vector<Node>& siblings = find_node(plan, parent)->children;
    return insert_step(plan, siblings, siblings.end(), std::move(step));
}

NodeId add_scenario(Plan& plan, Node step) {
    name_implicit_scenario(plan);
    const Load* own = plan.scenarios.back().scenario().own_load();
    plan.scenarios.push_back(
        {own != nullptr ? Scenario{*own} : Scenario(), default_scenario_name(plan.scenarios.size())});
    link_nodes(plan);
    return append_step(plan, plan.scenarios.back().id, std::move(step));
}

NodeId remove_step(Plan& plan, NodeId step) {
    const std::vector<const Node*> sent = load_requests(std::as_const(plan));
    if (sent.size() == 1 && sent.front()->id == step) {
        return step;
    }
    std::vector<NodeId> requests;
    visit_nodes(plan, [&](const Node& node) {
        if (node.is_request()) {
            requests.push_back(node.id);
        }
    });
    const auto place = std::ranges::find(requests, step);
    NodeId neighbour = *(place == requests.begin() ? place + 1 : place - 1);
    std::erase_if(siblings_of(plan, step), [&](const Node& each) { return each.id == step; });
    std::erase_if(plan.scenarios, [](const Node& each) { return requests_in(each).empty(); });
    neighbour = find_node(plan, neighbour) != nullptr ? neighbour : load_requests(plan).front()->id;
    link_nodes(plan);
    return neighbour;
}

NodeId move_step(Plan& plan, NodeId step, int places) {
    std::vector<Node>& siblings = siblings_of(plan, step);
    const std::size_t from = std::ranges::find(siblings, step, &Node::id) - siblings.begin();
    if (const std::size_t to = from + places; to < siblings.size()) {
        std::swap(siblings[from], siblings[to]);
    }
    return step;
}

void remove_pauses(Plan& plan) {
    for (Node& scenario : plan.scenarios) {
        visit_nodes(scenario, [](Node& node) {
            if (node.is_request()) {
                node.request().think = {};
            }
            node.enabled = node.enabled && node.as<Pause>() == nullptr && node.as<Pace>() == nullptr;
        });
    }
}

void name_implicit_scenario(Plan& plan) {
    if (std::exchange(plan.scenarios.front().scenario().is_implicit, false)) {
        plan.scenarios.front().name = default_scenario_name(0);
    }
}

QString default_scenario_name(std::size_t index) {
    return QObject::tr("Scenario %1").arg(index + 1);
}

} // namespace kneepoint
