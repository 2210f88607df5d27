#include "ui/journey/requests_page.h"

#include "core/base/format.h"
#include "ui/journey/group_fields.h"
#include "ui/journey/plan_form.h"
#include "ui/journey/request_fields.h"
#include "ui/journey/step_list.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QPlainTextEdit>

namespace kneepoint {

RequestsPage::RequestsPage(Workspace& workspace)
    : request_form_(new PlanForm(workspace.document())), group_form_(new PlanForm(workspace.document())),
      status_(make_paragraph()), response_(make_text_box("responses", tr("Responses"))) {
    add_request_fields(*request_form_, workspace.document());
    add_group_fields(*group_form_, workspace.document());
    request_form_->setContentsMargins(0, 0, 6, 0);
    status_->setObjectName("response_status");
    response_->setReadOnly(true);
    QFrame* steps = make_card(
        column({make_label(tr("Steps"), "title"), {new StepList(workspace.document()), 1}, group_form_}),
        {10, 10, 10, 10});
    steps->setFixedWidth(250);
    QFrame* request = make_card(column({make_scroller(request_form_)}), {14, 10, 8, 10});
    setLayout(row({steps,
                   {request, 1},
                   {make_card(column({make_label(tr("Responses"), "title"), status_, {response_, 1}})), 1}}));
    connect(&workspace, &Workspace::changed, this, [steps, request, &workspace] {
        steps->setEnabled(!workspace.is_busy());
        request->setEnabled(!workspace.is_busy());
    });
    const auto show = [this, &workspace] {
        show_responses(workspace.trial().responses(), workspace.document().chosen_id());
    };
    connect(&workspace.document(), &Document::step_switched, this, show);
    connect(&workspace.trial(), &Trial::responses_changed, this, [show, &workspace] {
        const auto& responses = workspace.trial().responses();
        const TriedRequest* failure = responses ? first_failure(*responses) : nullptr;
        const Node* step =
            failure != nullptr ? find_node(workspace.document().plan(), failure->step) : nullptr;
        if (step != nullptr && step->is_request()) {
            workspace.document().choose(step->id);
        }
        show();
    });
    show();
}

bool RequestsPage::show_fault(const Error& error) {
    return request_form_->show_fault(error) || group_form_->show_fault(error);
}

void RequestsPage::show_responses(const Result<std::vector<TriedRequest>>& responses, NodeId chosen) {
    if (responses && responses->empty()) {
        status_->setText(tr("Press Try once to send the steps one time. Each request, response and extracted "
                            "value appears here."));
        set_role(*status_, "muted");
        response_->clear();
        return;
    }
    const TriedRequest* failure = responses ? first_failure(*responses) : nullptr;
    const QString fault = failure != nullptr ? failure->fault
                          : responses        ? QString()
                                             : responses.error().message;
    const bool has_several = responses && responses->size() > 1;
    status_->setText(!fault.isEmpty() ? (has_several ? failure->label.simplified() + ": " : QString()) + fault
                     : has_several    ? tr("All %1 requests succeeded").arg(responses->size())
                                      : describe(responses->back()));
    set_role(*status_, fault.isEmpty() ? "title" : "fault");
    // One line for each response, and then the chosen step's in full.
    QString overview;
    QString detail;
    for (const TriedRequest& response : responses.value_or(std::vector<TriedRequest>())) {
        for (const QString& line : response.steps_before) {
            overview += "· " + line.left(80) + '\n';
        }
        overview += (response.fault.isEmpty() ? "✓ " : "✗ ") + response.label.simplified().left(60) +
                    (response.status > 0
                         ? QString(" · %1 · %2\n")
                               .arg(QString::number(response.status), format_latency(response.time_ms))
                         : "\n");
        detail += response.step == chosen ? text_of(std::vector{response}) + '\n' : QString();
    }
    response_->setPlainText(
        has_several
            ? overview + '\n' +
                  (detail.isEmpty() ? tr("Choose one of these steps to see its request and its response.")
                                    : detail)
            : detail);
}

} // namespace kneepoint
