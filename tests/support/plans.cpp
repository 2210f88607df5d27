#include "tests/support/plans.h"

#include "core/plan/plan_file.h"
#include "core/plan/tree_edits.h"
#include "tests/support/checks.h"

namespace kneepoint::test {

Plan plan_with(std::vector<Request> requests, Load load) {
    std::vector<Node> steps;
    std::ranges::transform(requests, std::back_inserter(steps),
                           [](Request& each) { return Node{std::move(each)}; });
    return make_plan(std::move(steps), std::move(load));
}

const Node& step_at(const Plan& plan, std::size_t index) {
    return *all_requests(plan).at(index);
}

Node& step_at(Plan& plan, std::size_t index) {
    return *find_node(plan, all_requests(plan).at(index)->id);
}

const Request& request_at(const Plan& plan, std::size_t index) {
    return step_at(plan, index).request();
}

Request& request_at(Plan& plan, std::size_t index) {
    return step_at(plan, index).request();
}

std::vector<Request> requests_of(const Plan& plan) {
    std::vector<Request> requests;
    std::ranges::transform(load_requests(plan), std::back_inserter(requests),
                           [](const Node* step) { return step->request(); });
    return requests;
}

Plan example_plan(const QString& name, const QString& origin, const QString& points) {
    Plan plan = load_plan(source_file(QString("resources/examples/%1.json").arg(name))).value();
    plan.variables = {{"base", origin}};
    plan.load = RateLoad{profile(points)};
    return plan;
}

void add_step(Plan& plan, Request request, const QString& name) {
    link_nodes(plan);
    insert_steps(plan, *place_within(plan.scenarios.back()), {{std::move(request), name}});
}

void repeat_first_step(Plan& plan, std::size_t count) {
    while (step_count(plan) < count) {
        add_step(plan, request_at(plan, 0), step_at(plan, 0).name);
    }
}

void split_into_scenarios(Plan& plan, const std::vector<ScenarioOutline>& outlines) {
    const std::vector<Node> steps = std::exchange(plan.scenarios, {}).front().children;
    for (auto first = steps.begin(); const ScenarioOutline& outline : outlines) {
        const auto end = first + static_cast<std::ptrdiff_t>(outline.steps);
        plan.scenarios.push_back({Scenario{Weight{outline.weight}}, outline.name, {first, end}});
        first = end;
    }
    // Numbers the nodes as reading the plan's file would.
    visit_nodes(plan, [](Node& node) { node.id = NodeId::None; });
    link_nodes(plan);
}

Schedule schedule_of(const Plan& plan, Share share) {
    const LoadStream stream = load_streams(plan).front();
    return Schedule(stream.profile, stream.spacing, stream.seed, share);
}

} // namespace kneepoint::test
