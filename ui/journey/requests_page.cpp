#include "ui/journey/requests_page.h"

#include "ui/journey/request_editor.h"
#include "ui/journey/response_pane.h"
#include "ui/journey/step_fields.h"
#include "ui/journey/step_kinds.h"
#include "ui/journey/step_tree.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QLineEdit>
#include <QSplitter>

namespace kneepoint {
namespace {

QSplitter* make_splitter(Qt::Orientation direction, QWidget* first, QWidget* second,
                         const QList<int>& sizes) {
    auto* splitter = new QSplitter(direction);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setHandleWidth(8);
    splitter->setChildrenCollapsible(false);
    splitter->setSizes(sizes);
    return splitter;
}

} // namespace

RequestsPage::RequestsPage(Workspace& workspace)
    : workspace_(workspace), tree_(new StepTree(workspace)), request_(new RequestEditor(workspace)),
      response_(new ResponsePane(workspace)) {
    QBoxLayout* forms = column({}, 5);
    for (PlanForm* form : make_step_forms(workspace)) {
        forms->addWidget(form, form->findChild<QPlainTextEdit*>() != nullptr ? 100 : 0);
        form->hide();
    }
    forms->addStretch(1);
    others_ = make_scroller(make_holder(forms));
    QWidget* editor = make_card(column({make_heading(), {request_, 1}, {others_, 1}}, 4), {12, 8, 10, 6});
    QSplitter* right =
        make_splitter(Qt::Vertical, editor, make_card(column({response_}), {12, 6, 10, 6}), {1080, 1000});
    setLayout(
        row({make_splitter(Qt::Horizontal, make_card(column({tree_}), {8, 8, 6, 6}), right, {1400, 3600})}));

    const auto show_editor = [this] {
        request_->setVisible(workspace_.document().chosen().is_request());
        others_->setVisible(request_->isHidden());
    };
    connect(&workspace.document(), &Document::changed, this, show_editor);
    connect(tree_, &StepTree::edit_asked, this, &RequestsPage::focus_fields);
    connect(response_, &ResponsePane::extractor_made, request_, &RequestEditor::add_extractor);
    connect(response_, &ResponsePane::check_made, request_, &RequestEditor::add_check);
    show_editor();
}

QWidget* RequestsPage::make_heading() {
    const Document& document = workspace_.document();
    auto* form = new PlanForm(workspace_, PlanForm::chosen(document, [](const Node&) { return true; }));
    QLineEdit* name = make_plan_line("name", {});
    set_role(*name, "title");
    QLabel* purpose = make_paragraph();
    purpose->setIndent(5);
    form->add_row(column({name, purpose}, 0));
    connect(name, &QLineEdit::textEdited, form,
            form->bind(
                {"name", tr("Name")}, *name, form->at(&Node::name).get,
                [form](Plan& plan, const QString& text) {
                    if (form->node(plan).as<Scenario>() != nullptr) {
                        name_implicit_scenario(plan);
                    }
                    form->node(plan).name = text;
                    return Result<>();
                },
                [name](const QString& text) { name->setText(text); }));
    for (const char* key : {"group", "requests", "choose"}) {
        form->also_answer_for(key);
    }
    form->keep_showing([=](const Plan& plan) {
        const Node& node = form->node(plan);
        const Node* parent = parent_of(plan, node.id);
        const StepLook look = look_of(node, parent);
        // A plan's file has no place for the names of these.
        const bool is_nameless =
            node.as<Setup>() != nullptr || (node.as<Branch>() != nullptr && parent->as<Choose>() == nullptr);
        name->setReadOnly(is_nameless);
        name->setPlaceholderText(is_nameless || !is_step(node) ? look.summary
                                 : node.is_request()           ? tr("Name this request")
                                                               : tr("Name this step"));
        show_text(*purpose, look.purpose);
    });
    return form;
}

void RequestsPage::focus_fields() {
    const Node& chosen = workspace_.document().chosen();
    QWidget* first = chosen.speaks(Protocol::Message) ? request_->findChild<QWidget*>("message")
                     : chosen.is_request()            ? request_->findChild<QWidget*>("url")
                     : chosen.as<Group>() != nullptr  ? nullptr
                                                      : first_field_in(*others_);
    (first != nullptr ? first : findChild<QWidget*>("name"))->setFocus();
}

} // namespace kneepoint
