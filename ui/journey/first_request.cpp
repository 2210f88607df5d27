#include "ui/journey/first_request.h"

#include "core/plan/parts.h"
#include "ui/journey/request_fields.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

namespace kneepoint {
namespace {

std::optional<NodeId> only_request(const Plan& plan) {
    const std::vector<Node>& steps = plan.scenarios.front().children;
    return plan.scenarios.size() == 1 && plan.setup.children.empty() && steps.size() == 1 &&
                   steps.front().is_request()
               ? std::optional(steps.front().id)
               : std::nullopt;
}

} // namespace

FirstRequest::FirstRequest(Workspace& workspace) {
    const auto link_to_steps = [this](const char* name, const QString& text) {
        QPushButton* link = make_link(name, text);
        connect(link, &QPushButton::clicked, this, &FirstRequest::steps_asked);
        return link;
    };
    auto* address = new PlanForm(workspace, only_request);
    add_address_fields(*address, link_to_steps("more_steps", tr("Headers, body, more steps…")),
                       [this](const QString& command, NodeId step) { emit curl_pasted(command, step); });

    auto* journey = new PlanForm(workspace, [](const Plan& plan) {
        return only_request(plan) ? std::nullopt : std::optional(NodeId::None);
    });
    QLabel* summary = make_line_label();
    journey->add_row(row({4, summary, link_to_steps("edit_steps", tr("Edit the steps…")), Spacer()}));
    journey->keep_showing([summary](const Plan& plan) {
        summary->setText(
            plan.scenarios.size() > 1
                ? tr("The load goes to %1 scenarios, with %2 requests in all.")
                      .arg(plan.scenarios.size())
                      .arg(step_count(plan))
                : tr("Each VU takes the plan's steps. Requests among them: %1.").arg(step_count(plan)));
    });
    setLayout(column({address, journey}));
    journey->hide();
}

} // namespace kneepoint
