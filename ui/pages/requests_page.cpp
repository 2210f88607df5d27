#include "ui/pages/requests_page.h"

#include "ui/pages/plan_form.h"
#include "ui/state/workspace.h"
#include "ui/widgets.h"

#include <QComboBox>
#include <QPlainTextEdit>

namespace kneepoint {

RequestsPage::RequestsPage(Workspace& workspace)
    : document_(workspace.document()), chooser_(named(new QComboBox, "request_chooser", tr("Request"))),
      form_(new PlanForm(document_)),
      status_(make_paragraph(tr("Press Try once to send this request one time and see its answer here."))),
      answer_(make_text_box("answer", tr("Answer"))) {
    add_fields();
    chooser_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    status_->setObjectName("answer_status");
    answer_->setReadOnly(true);
    QFrame* request = make_card(column({chooser_, {form_, 1}}));
    setLayout(row(
        {{request, 1}, {make_card(column({make_label(tr("Answer"), "title"), status_, {answer_, 1}})), 1}}));

    connect(chooser_, &QComboBox::activated, &document_, &Document::choose_request);
    connect(&workspace, &Workspace::changed, this,
            [request, &workspace] { request->setEnabled(!workspace.is_busy()); });
    connect(&workspace, &Workspace::answered, this, [this, &workspace] { show_answer(workspace.answer()); });
    connect(&document_, &Document::changed, this, &RequestsPage::refresh);
    refresh();
}

void RequestsPage::add_fields() {
    const auto chosen = [this](auto& plan) -> auto& { return plan.requests.at(document_.request_index()); };
    form_->add_text(
        {"headers", tr("Headers"), "Content-Type: application/json\nAuthorization: Bearer ${env:TOKEN}"},
        [=](const Plan& plan) {
            QString text;
            for (const Header& header : chosen(plan).headers) {
                text += header.name + ": " + header.value + '\n';
            }
            return text;
        },
        [=](Plan& plan, const QString& text) {
            return parse_headers(text).map([&](const auto& headers) { chosen(plan).headers = headers; });
        });
    form_->add_text(
        {"body", tr("Body"), tr("No body")}, [=](const Plan& plan) { return chosen(plan).body; },
        [=](Plan& plan, const QString& text) {
            chosen(plan).body = text;
            return Result<>();
        });
    form_->add_line(
        {"think_s", tr("Think time"), tr("seconds to pause after the answer, as in 0.5 or 1-3")},
        [=](const Plan& plan) {
            return chosen(plan).think == Think() ? QString() : text_of(chosen(plan).think);
        },
        [=](Plan& plan, const QString& text) {
            return parse_think(text).map([&](const Think& think) { chosen(plan).think = think; });
        });
}

bool RequestsPage::show_fault(const Error& error) {
    return form_->show_fault(error);
}

void RequestsPage::show_answer(const Result<Answer>& answer) {
    status_->setText(answer ? describe(*answer) : answer.error().message);
    set_role(*status_, answer && answer->status < 400 ? "title" : "fault");
    answer_->setPlainText(answer ? text_of(*answer) : QString());
}

void RequestsPage::refresh() {
    const Plan& plan = document_.plan();
    chooser_->clear();
    for (const Request& each : plan.requests) {
        chooser_->addItem(tr("Step %1: %2").arg(QString::number(chooser_->count() + 1), label_of(each)));
    }
    chooser_->setCurrentIndex(static_cast<int>(document_.request_index()));
    chooser_->setVisible(plan.requests.size() > 1);
}

} // namespace kneepoint
