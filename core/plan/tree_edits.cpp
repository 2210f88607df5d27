#include "core/plan/tree_edits.h"

#include <QObject>

#include <set>
#include <span>

namespace kneepoint {
namespace {

bool has_two_branches(const Node& node) {
    return node.as<If>() != nullptr || node.as<Chance>() != nullptr;
}

void add_outermost(const Node& node, const QSet<int>& wanted, std::vector<const Node*>& found) {
    if (wanted.contains(static_cast<int>(node.id))) {
        found.push_back(&node);
        return;
    }
    for (const Node& child : node.children) {
        add_outermost(child, wanted, found);
    }
}

void erase_steps(Plan& plan, const std::vector<NodeId>& steps) {
    const std::set<NodeId> doomed(steps.begin(), steps.end());
    visit_nodes(plan, [&](Node& node) {
        if (!has_two_branches(node)) {
            std::erase_if(node.children, [&](const Node& each) { return doomed.contains(each.id); });
        }
    });
}

/// Makes the way to the child at `index` the only one, and the last.
void lead_to(Node& parent, std::size_t index) {
    if (has_two_branches(parent)) {
        parent.content = Chance{index == 0 ? 1.0 : 0.0};
        parent.children[1 - index].children.clear();
        return;
    }
    parent.children.resize(index + 1);
    if (parent.as<Choose>() != nullptr || parent.as<Parallel>() != nullptr) {
        parent.children.erase(parent.children.begin(), parent.children.end() - 1);
    }
    if (parent.as<Branch>() != nullptr) {
        parent.content = Branch();
    } else if (parent.as<Loop>() != nullptr || parent.as<Repeat>() != nullptr ||
               parent.as<Shuffle>() != nullptr) {
        parent.content = Repeat();
    } else if (parent.as<ForEach>() != nullptr) {
        parent.children.push_back({Stop()});
    }
}

} // namespace

bool holds_steps(const Node& node) {
    return node.speaks(Protocol::WebSocket) ||
           std::visit(
               []<typename Kind>(const Kind&) {
                   return std::disjunction_v<
                       std::is_same<Kind, Scenario>, std::is_same<Kind, Setup>, std::is_same<Kind, Branch>,
                       std::is_same<Kind, Repeat>, std::is_same<Kind, Loop>, std::is_same<Kind, ForEach>,
                       std::is_same<Kind, Shuffle>, std::is_same<Kind, Parallel>, std::is_same<Kind, Group>>;
               },
               node.content);
}

bool is_step(const Node& node) {
    return node.as<Scenario>() == nullptr && node.as<Setup>() == nullptr && node.as<Branch>() == nullptr;
}

std::optional<TreePlace> place_within(const Node& node) {
    if (holds_steps(node)) {
        return TreePlace{node.id, node.children.size()};
    }
    return node.children.empty() ? std::nullopt : place_within(node.children.front());
}

TreePlace place_after(const Plan& plan, NodeId node) {
    const Node& parent = *parent_of(plan, node);
    return {parent.id, static_cast<std::size_t>(std::ranges::find(parent.children, node, &Node::id) -
                                                parent.children.begin()) +
                           1};
}

std::vector<const Node*> outermost_of(const Plan& plan, const std::vector<NodeId>& nodes) {
    QSet<int> wanted;
    for (const NodeId id : nodes) {
        wanted << static_cast<int>(id);
    }
    std::vector<const Node*> found;
    add_outermost(plan.setup, wanted, found);
    for (const Node& scenario : plan.scenarios) {
        add_outermost(scenario, wanted, found);
    }
    return found;
}

std::vector<NodeId> insert_steps(Plan& plan, TreePlace place, std::vector<Node> steps) {
    for (Node& step : steps) {
        visit_nodes(step, [](Node& node) { node.id = NodeId::None; });
    }
    std::vector<Node>& siblings = find_node(plan, place.parent)->children;
    const auto first = siblings.insert(siblings.begin() + static_cast<std::ptrdiff_t>(place.index),
                                       steps.begin(), steps.end());
    link_nodes(plan);
    std::vector<NodeId> ids;
    std::ranges::transform(first, first + std::ssize(steps), std::back_inserter(ids), &Node::id);
    return ids;
}

void move_steps(Plan& plan, const std::vector<NodeId>& steps, TreePlace place) {
    std::vector<Node> moved;
    bool holds_place = false;
    for (const Node* step : outermost_of(plan, steps)) {
        visit_nodes(*step, [&](const Node& node) { holds_place = holds_place || node.id == place.parent; });
        moved.push_back(*step);
    }
    if (holds_place) {
        return;
    }
    const std::span before(find_node(plan, place.parent)->children.data(), place.index);
    const auto staying = std::ranges::count_if(
        before, [&](const Node& each) { return std::ranges::count(steps, each.id) == 0; });
    erase_steps(plan, steps);
    std::vector<Node>& siblings = find_node(plan, place.parent)->children;
    siblings.insert(siblings.begin() + staying, moved.begin(), moved.end());
}

void remove_nodes(Plan& plan, const std::vector<NodeId>& nodes) {
    const std::set<NodeId> doomed(nodes.begin(), nodes.end());
    std::erase_if(plan.scenarios, [&](const Node& each) { return doomed.contains(each.id); });
    erase_steps(plan, nodes);
    visit_nodes(plan, [&](Node& node) {
        if (doomed.contains(node.id)) {
            node.children.clear();
        }
    });
    link_nodes(plan);
}

NodeId add_scenario(Plan& plan, std::vector<Node> steps) {
    name_implicit_scenario(plan);
    const Load* own = plan.scenarios.back().scenario().own_load();
    plan.scenarios.push_back(
        {own != nullptr ? Scenario{*own} : Scenario(), default_scenario_name(plan.scenarios.size())});
    link_nodes(plan);
    insert_steps(plan, {plan.scenarios.back().id}, std::move(steps));
    return plan.scenarios.back().id;
}

Plan plan_up_to(Plan plan, NodeId step) {
    plan.thresholds.clear();
    for (NodeId child = step; const Node* parent = parent_of(plan, child); child = parent->id) {
        Node& own = *find_node(plan, child);
        own.enabled = true;
        own.once = false;
        lead_to(*find_node(plan, parent->id), &own - parent->children.data());
    }
    // The other scenarios may need values that the cut has taken away.
    const std::optional<std::size_t> scenario = scenario_index_of(plan, step);
    const Request first =
        (scenario ? load_requests(std::as_const(plan)) : requests_in(plan.setup)).front()->request();
    plan.scenarios = {
        scenario ? plan.scenarios[*scenario]
                 : Node{Scenario(),
                        {},
                        {{Request{.url = origin_of(first),
                                  .protocol = first.protocol == Protocol::WebSocket ? first.protocol
                                                                                    : Protocol::Http}}}}};
    link_nodes(plan);
    return plan;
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
