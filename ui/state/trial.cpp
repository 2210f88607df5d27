#include "ui/state/trial.h"

#include "core/plan/tree_edits.h"
#include "ui/state/document.h"

namespace kneepoint {
namespace {

QString address_of(const Node& node) {
    return node.is_request() ? node.request().method + ' ' + node.request().url : QString();
}

} // namespace

Trial::Trial(Document& document) : document_(document) {
    take({}, {});
    connect(&document_, &Document::replaced, this, [this] {
        ++plan_number_;
        stop();
        take({}, {});
    });
}

void Trial::start(NodeId up_to) {
    const Plan& whole = document_.plan();
    std::vector<std::size_t> scenarios(up_to == NodeId::None             ? whole.scenarios.size()
                                       : scenario_index_of(whole, up_to) ? 1
                                                                         : 0);
    std::iota(scenarios.begin(), scenarios.end(), 0);
    job_.start([this, scenarios, plan = up_to == NodeId::None ? whole : plan_up_to(whole, up_to),
                environment = document_.environment, number = plan_number_](const StopFlag& stop) {
        return [this, plan, number, responses = try_once(plan, scenarios, environment, stop),
                is_stopped = stop.load()] {
            if (number == plan_number_ && responses) {
                take(plan, *responses);
            }
            emit busy_changed();
            if (!responses && !is_stopped) {
                emit failed(responses.error());
            }
        };
    });
    emit busy_changed();
}

void Trial::take(const Plan& plan, std::vector<TriedRequest> responses) {
    const Responses old =
        std::exchange(responses_, std::make_shared<std::vector<TriedRequest>>(std::move(responses)));
    outcomes_.clear();
    for (const TriedRequest& response : *responses_) {
        outcomes_[response.step].responses.push_back(&response);
        for (const auto* steps : {&response.steps_before, &response.steps_after}) {
            for (const auto& [step, line] : *steps) {
                outcomes_[step].lines << line;
            }
        }
    }
    visit_nodes(plan, [&](const Node& node) {
        if (const auto found = outcomes_.find(node.id); found != outcomes_.end()) {
            found->second.address = address_of(node);
        }
    });
    emit responses_changed();
}

const Trial::Outcome* Trial::outcome_of(const Node& node) const {
    const auto found = outcomes_.find(node.id);
    return found != outcomes_.end() && found->second.address == address_of(node) ? &found->second : nullptr;
}

} // namespace kneepoint
