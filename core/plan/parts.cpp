#include "core/plan/parts.h"

#include "core/plan/masking.h"
#include "core/plan/plan_load.h"

namespace kneepoint {

namespace {

bool has_rounds(const Node& node) {
    return (node.is_request() && node.request().keeps_socket_open()) || node.as<Loop>() != nullptr ||
           node.as<ForEach>() != nullptr ||
           (node.as<Repeat>() != nullptr && !node.as<Repeat>()->expression.isEmpty());
}

void add_blocks(const Node& parent, std::vector<Block>& blocks) {
    for (const Node& node : parent.children) {
        if (!node.enabled) {
            continue;
        }
        if (is_measured(node, parent)) {
            blocks.push_back({&node});
        }
        if (has_rounds(node)) {
            blocks.push_back({&node, true});
        }
        add_blocks(node, blocks);
    }
}

bool is_one_request(const Node& scenario) {
    const Node* only = scenario.children.size() == 1 ? &scenario.children.front() : nullptr;
    return only != nullptr && only->is_request() && !only->speaks(Protocol::WebSocket) &&
           only->request().retry.times == 0;
}

} // namespace

bool is_measured(const Node& node, const Node& parent) {
    return is_transaction(node) || has_rounds(node) || parent.as<If>() != nullptr ||
           node.as<Pace>() != nullptr ||
           (node.as<Pause>() != nullptr && !node.as<Pause>()->expression.isEmpty());
}

std::vector<Block> blocks_of(const Plan& plan) {
    std::vector<Block> blocks;
    std::ranges::transform(plan.scenarios, std::back_inserter(blocks),
                           [](const Node& each) { return Block{&each}; });
    for (const Node& scenario : plan.scenarios) {
        add_blocks(scenario, blocks);
    }
    return blocks;
}

std::vector<Steps> steps_by_scenario(const Plan& plan) {
    std::vector<Steps> all;
    all.reserve(plan.scenarios.size());
    std::size_t first = 0;
    for (const Node& scenario : plan.scenarios) {
        first += all.emplace_back(Steps{first, requests_in(scenario).size()}).count;
    }
    return all;
}

std::size_t step_count(const Plan& plan) {
    return load_requests(plan).size();
}

const Node& node_of(const Plan& plan, Part part) {
    return part.is_block ? *blocks_of(plan).at(part.index).node : *load_requests(plan).at(part.index);
}

const Node& scenario_of(const Plan& plan, std::size_t step) {
    return plan.scenarios.at(scenario_index_of(plan, node_of(plan, {false, step}).id).value_or(0));
}

QString label_of(const Plan& plan, Part part) {
    const Node& node = node_of(plan, part);
    QString label = label_of(node);
    if (part.is_block || !label.contains(mask)) {
        return label;
    }
    // Steps that differ only in what is hidden are told apart by their number.
    const QString shown_start = label.section(mask, 0, 0);
    const bool has_twin = std::ranges::any_of(load_requests(plan), [&](const Node* other) {
        const QString written = written_label_of(*other);
        return written.startsWith(shown_start) && written != written_label_of(node) &&
               label_of(*other) == label;
    });
    return has_twin ? QObject::tr("%1 (step %2)").arg(label, QString::number(part.index + 1)) : label;
}

bool counts_steps(const Plan& plan) {
    return plan.scenarios.size() > 1 || !is_one_request(plan.scenarios.front()) || passes_of(plan, 0) > 1;
}

bool is_whole_vu(const Plan& plan, Part part) {
    return part.is_block ? plan.scenarios.size() == 1 && part.index == 0 : !counts_steps(plan);
}

bool is_scenario(const Plan& plan, Part part) {
    return part.is_block && part.index < plan.scenarios.size();
}

Part part_of(const Plan& plan, const Node& node) {
    if (node.is_request()) {
        const std::vector<const Node*> steps = load_requests(plan);
        return {false, static_cast<std::size_t>(std::ranges::find(steps, &node) - steps.begin())};
    }
    const std::vector<Block> blocks = blocks_of(plan);
    return {true, static_cast<std::size_t>(std::ranges::find(blocks, &node, &Block::node) - blocks.begin())};
}

std::vector<Part> parts_of(const Plan& plan) {
    std::vector<Part> parts;
    std::size_t step = 0;
    for (const Node& scenario : plan.scenarios) {
        visit_enabled(scenario, [&](const Node& node) {
            if (node.is_request()) {
                parts.push_back({false, step++});
            } else if (&node == &scenario ? plan.scenarios.size() > 1 && !is_one_request(node)
                                          : is_transaction(node)) {
                parts.push_back(part_of(plan, node));
            }
        });
    }
    return parts;
}

std::vector<Part> parts_of(const Plan& plan, const Threshold& threshold) {
    std::vector<Part> parts;
    if (threshold.step.isEmpty()) {
        return parts;
    }
    for (const Node* node : nodes_named(plan, threshold.step)) {
        parts.push_back(part_of(plan, *node));
    }
    return parts;
}

std::vector<const Node*> requests_under(const Plan& plan, const Threshold& threshold) {
    std::vector<const Node*> named;
    for (const Node* node : threshold.step.isEmpty() ? named : nodes_named(plan, threshold.step)) {
        std::ranges::copy(requests_in(*node), std::back_inserter(named));
    }
    std::vector<const Node*> requests = load_requests(plan);
    std::erase_if(requests, [&](const Node* each) {
        return !threshold.step.isEmpty() && std::ranges::count(named, each) == 0;
    });
    return requests;
}

} // namespace kneepoint
