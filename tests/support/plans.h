#pragma once

#include "core/plan/parts.h"
#include "core/plan/plan_load.h"
#include "core/plan/validation.h"

namespace kneepoint::test {

// Short ways to build plans and to look into them. Steps are counted as in `all_requests`.

Plan plan_with(std::vector<Request> requests, Load load = {});

const Node& step_at(const Plan& plan, std::size_t index);
Node& step_at(Plan& plan, std::size_t index);
const Request& request_at(const Plan& plan, std::size_t index);
Request& request_at(Plan& plan, std::size_t index);
std::vector<Request> requests_of(const Plan& plan);

/// One of `resources/examples`, aimed at `origin`, with another profile of rates.
Plan example_plan(const QString& name, const QString& origin, const QString& points);

/// At the end of the last scenario.
void add_step(Plan& plan, Request request, const QString& name = {});
/// Adds copies of the first step until there are `count` steps.
void repeat_first_step(Plan& plan, std::size_t count);

struct ScenarioOutline {
    QString name;
    std::size_t steps = 0;
    double weight = 1;
};

/// Divides the steps of a plan that has no named scenarios, in order.
void split_into_scenarios(Plan& plan, const std::vector<ScenarioOutline>& outlines);

/// When the VUs of the plan's first load are due.
Schedule schedule_of(const Plan& plan, Share share = {});

} // namespace kneepoint::test
