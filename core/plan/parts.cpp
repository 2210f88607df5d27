#include "core/plan/parts.h"

#include "core/plan/masking.h"
#include "core/plan/plan_load.h"

namespace kneepoint {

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
    return part.is_scenario ? plan.scenarios.at(part.index) : *load_requests(plan).at(part.index);
}

const Node& scenario_of(const Plan& plan, std::size_t step) {
    return plan.scenarios.at(scenario_index_of(plan, node_of(plan, {false, step}).id).value_or(0));
}

QString label_of(const Plan& plan, Part part) {
    const Node& node = node_of(plan, part);
    QString label = label_of(node);
    if (part.is_scenario || !label.contains(mask)) {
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
    return plan.scenarios.size() > 1 || plan.scenarios.front().children.size() > 1 || passes_of(plan, 0) > 1;
}

bool is_whole_vu(const Plan& plan, Part part) {
    return part.is_scenario ? plan.scenarios.size() == 1 : !counts_steps(plan);
}

std::vector<Part> parts_of(const Plan& plan) {
    const std::vector<Steps> scenarios = steps_by_scenario(plan);
    std::vector<Part> parts;
    for (std::size_t i = 0; i < scenarios.size(); ++i) {
        if (scenarios.size() > 1 && scenarios[i].count > 1) {
            parts.push_back({true, i});
        }
        for (std::size_t step = 0; step < scenarios[i].count; ++step) {
            parts.push_back({false, scenarios[i].first + step});
        }
    }
    return parts;
}

std::vector<Part> parts_of(const Plan& plan, const Threshold& threshold) {
    std::vector<Part> parts;
    if (threshold.step.isEmpty()) {
        return parts;
    }
    const std::vector<const Node*> steps = load_requests(plan);
    for (const Node* node : nodes_named(plan, threshold.step)) {
        const std::ptrdiff_t index = node->is_request() ? std::ranges::find(steps, node) - steps.begin()
                                                        : node - plan.scenarios.data();
        parts.push_back({!node->is_request(), static_cast<std::size_t>(index)});
    }
    return parts;
}

} // namespace kneepoint
