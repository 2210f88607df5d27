#include "core/plan/tree.h"

#include "core/plan/masking.h"
#include "core/plan/request_json.h"

namespace kneepoint {
namespace {

void give_ids(Plan& plan) {
    NodeId last = NodeId::None;
    visit_nodes(plan, [&](const Node& node) { last = std::max(last, node.id); });
    visit_nodes(plan, [&](Node& node) {
        if (node.id == NodeId::None) {
            node.id = last = static_cast<NodeId>(static_cast<int>(last) + 1);
        }
    });
}

bool same_label(const Node& node, const QString& label) {
    return written_label_of(node).compare(label, Qt::CaseInsensitive) == 0 ||
           (label.contains(mask) && label_of(node).compare(label, Qt::CaseInsensitive) == 0);
}

void tie(Threshold& threshold, const Plan& plan) {
    if (const Node* node = find_node(plan, threshold.node)) {
        threshold.step = same_label(*node, threshold.step) ? threshold.step : written_label_of(*node);
        return;
    }
    const bool names_one = !threshold.step.isEmpty() && threshold.step != every_request;
    const auto named = names_one ? nodes_named(plan, threshold.step) : std::vector<const Node*>();
    threshold.node = named.empty() ? NodeId::None : named.front()->id;
}

template <typename SomeNode>
void add_requests(SomeNode& root, std::vector<SomeNode*>& requests) {
    visit_enabled(root, [&](SomeNode& node) {
        if (node.is_request()) {
            requests.push_back(&node);
        }
    });
}

QString key_within(const Node& parent, std::ptrdiff_t child) {
    if (parent.as<If>() != nullptr || parent.as<Chance>() != nullptr) {
        return child == 0 ? "then" : "else";
    }
    const char* list = parent.as<Choose>() != nullptr     ? "choose"
                       : parent.as<Shuffle>() != nullptr  ? "shuffle"
                       : parent.as<Parallel>() != nullptr ? "parallel"
                                                          : "requests";
    return QString("%1[%2].").arg(list).arg(child);
}

/// Ends with a dot, unless it is empty or a branch's.
QString path_prefix(const Plan& plan, const Node& node) {
    if (const Node* parent = parent_of(plan, node.id)) {
        return path_prefix(plan, *parent) + key_within(*parent, &node - parent->children.data());
    }
    if (&node == &plan.setup) {
        return "setup.";
    }
    return plan.names_scenarios() ? QString("scenarios[%1].").arg(&node - plan.scenarios.data()) : QString();
}

} // namespace

Plan make_plan(std::vector<Node> steps, Load load) {
    Plan plan{.load = std::move(load)};
    plan.scenarios.front().children = std::move(steps);
    link_nodes(plan);
    return plan;
}

void link_nodes(Plan& plan) {
    give_ids(plan);
    for (Threshold& threshold : plan.thresholds) {
        tie(threshold, plan);
    }
}

const Node* find_node(const Plan& plan, NodeId id) {
    const Node* found = nullptr;
    visit_nodes(plan, [&](const Node& node) { found = node.id == id && id != NodeId::None ? &node : found; });
    return found;
}

Node* find_node(Plan& plan, NodeId id) {
    return const_cast<Node*>(find_node(std::as_const(plan), id));
}

const Node* parent_of(const Plan& plan, NodeId id) {
    const Node* found = nullptr;
    visit_nodes(plan, [&](const Node& node) {
        found = std::ranges::count(node.children, id, &Node::id) > 0 ? &node : found;
    });
    return found;
}

const Node* socket_around(const Plan& plan, NodeId id) {
    const Node* parent = parent_of(plan, id);
    return parent == nullptr || parent->speaks(Protocol::WebSocket) ? parent
                                                                    : socket_around(plan, parent->id);
}

std::optional<std::size_t> scenario_index_of(const Plan& plan, NodeId id) {
    if (const Node* parent = parent_of(plan, id)) {
        return scenario_index_of(plan, parent->id);
    }
    const std::size_t index = std::ranges::find(plan.scenarios, id, &Node::id) - plan.scenarios.begin();
    return index < plan.scenarios.size() ? std::optional(index) : std::nullopt;
}

std::vector<const Node*> requests_in(const Node& node) {
    std::vector<const Node*> requests;
    add_requests(node, requests);
    return requests;
}

std::vector<const Node*> load_requests(const Plan& plan) {
    std::vector<const Node*> requests;
    for (const Node& scenario : plan.scenarios) {
        add_requests(scenario, requests);
    }
    return requests;
}

std::vector<Node*> load_requests(Plan& plan) {
    std::vector<Node*> requests;
    for (Node& scenario : plan.scenarios) {
        add_requests(scenario, requests);
    }
    return requests;
}

std::vector<const Node*> all_requests(const Plan& plan) {
    std::vector<const Node*> requests = load_requests(plan);
    add_requests(plan.setup, requests);
    return requests;
}

bool is_transaction(const Node& node) {
    return node.as<Group>() != nullptr || (node.as<Loop>() != nullptr && node.as<Loop>()->is_poll());
}

std::vector<const Node*> nodes_named(const Plan& plan, const QString& label) {
    std::vector<const Node*> found = load_requests(plan);
    std::erase_if(found,
                  [&](const Node* node) { return label != every_request && !same_label(*node, label); });
    if (found.empty()) {
        for (const Node& scenario : plan.scenarios) {
            visit_enabled(scenario, [&](const Node& node) {
                if (is_transaction(node) && same_label(node, label)) {
                    found.push_back(&node);
                }
            });
        }
    }
    if (found.empty()) {
        for (const Node& scenario : plan.scenarios) {
            if (plan.names_scenarios() && same_label(scenario, label)) {
                found.push_back(&scenario);
            }
        }
    }
    return found;
}

bool is_stepped(const Plan& plan, const DataSource& data) {
    bool found = false;
    visit_enabled(plan, [&](const Node& node) {
        found = found || (node.as<NextRow>() != nullptr && node.as<NextRow>()->data == name_of(data));
    });
    return found;
}

Error error_at(const Plan& plan, NodeId node, const QString& field, Error error) {
    const Node* found = find_node(plan, node);
    const QString key =
        found != nullptr && found->is_request() ? key_for(field, found->request().protocol) : field;
    // The lists "then" and "else" hold their steps directly.
    error.field =
        found == nullptr
            ? key
            : path_prefix(plan, *found).replace("thenrequests", "then").replace("elserequests", "else") + key;
    error.node = node;
    return error;
}

} // namespace kneepoint
