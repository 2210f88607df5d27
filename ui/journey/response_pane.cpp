#include "ui/journey/response_pane.h"

#include "core/base/json_parser.h"
#include "core/engine/transcript.h"
#include "core/plan/masking.h"
#include "core/protocols/http/body_decoding.h"
#include "ui/journey/value_tree.h"
#include "ui/kit/code_editor.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QLineEdit>
#include <QMenu>
#include <QTabWidget>

namespace kneepoint {
namespace {

/// What takes long for a large response.
struct ReadResponse {
    std::shared_ptr<const Value> document;
    std::vector<ResponseValue> values;
    QString text;
};

ReadResponse read_response(const TriedRequest& response) {
    const QByteArray body = decoded_body(response.content).value_or(QByteArray());
    const QByteArray type = response.content.first_header("Content-Type").value_or("");
    ReadResponse read{.text = without(text_of(response.content), response.secrets).section("\n\n", 1)};
    if (auto json = parse_json_value(body); json && (json->is_list() || json->is_object())) {
        read.document = std::make_shared<Value>(std::move(*json));
        read.values = {root_value(*read.document)};
    } else if (type.toLower().contains("html")) {
        read.values = values_in_page(body, type);
    }
    return read;
}

/// Nothing where no check can say that the value is as it is now.
std::optional<Expect> check_for(const ResponseValue& value) {
    const NamedTexts pair{{value.pick.expression, as_literal(value.text.value_or(""))}};
    switch (value.pick.kind) {
    case Extractor::Kind::Json:
        return Expect{.json = pair};
    case Extractor::Kind::Header:
        return Expect{.headers = pair};
    case Extractor::Kind::Css:
        return value.pick.attribute.isEmpty() ? std::optional(Expect{.css = pair}) : std::nullopt;
    case Extractor::Kind::Regex:
        return Expect{.contains = {pair.front().second}};
    default:
        return std::nullopt;
    }
}

} // namespace

ResponsePane::ResponsePane(Workspace& workspace)
    : workspace_(workspace), summary_(make_line_label("caption")),
      go_to_failure_(make_link("go_to_failure", tr("Show that step"))), status_(make_line_label()),
      remarks_(make_paragraph()), which_(named(new QComboBox, "which_response", tr("Which response"))),
      search_(named(new QLineEdit, "response_search", tr("Find in the response"))),
      tabs_(named(new QTabWidget, "response_tabs", tr("The response"))),
      values_(new ValueTree("response_values", tr("Values in the response"))),
      text_(new CodeEditor("response_text", tr("The body"), CodeEditor::Language::Data)),
      headers_(new ValueTree("response_headers", tr("The response's headers"))),
      request_(new CodeEditor("request_text", tr("The request as sent"), CodeEditor::Language::Data)) {
    summary_->setObjectName("trial_summary");
    status_->setObjectName("response_status");
    remarks_->setObjectName("response_remarks");
    search_->setPlaceholderText(tr("Find (Ctrl+F)"));
    search_->setFixedWidth(170);
    which_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    for (CodeEditor* editor : {text_, request_}) {
        editor->setReadOnly(true);
        editor->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    }
    text_->setContextMenuPolicy(Qt::CustomContextMenu);
    tabs_->addTab(values_, tr("Values"));
    tabs_->addTab(text_, tr("Text"));
    tabs_->addTab(headers_, tr("Headers"));
    tabs_->addTab(request_, tr("Request as sent"));
    tabs_->tabBar()->setAccessibleName(tabs_->accessibleName());
    tabs_->setCornerWidget(make_label(tr("Right-click a value to extract or check it"), "caption"));
    setLayout(column({row({make_label(tr("Response"), "title"),
                           status_,
                           which_,
                           8,
                           {summary_, 1},
                           go_to_failure_,
                           search_}),
                      remarks_,
                      {tabs_, 100},
                      Spacer()},
                     2));
    summary_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

    connect(which_, &QComboBox::activated, this, [this](int index) { show_response(listed_.at(index)); });
    connect(search_, &QLineEdit::textEdited, this, [this] { search(true); });
    connect(search_, &QLineEdit::returnPressed, this, [this] { search(false); });
    search_
        ->addAction(tr("Go to the match"), Qt::Key_Down, this, [this] { tabs_->currentWidget()->setFocus(); })
        ->setShortcutContext(Qt::WidgetShortcut);
    connect(values_, &ValueTree::menu_asked, this, &ResponsePane::show_menu);
    connect(headers_, &ValueTree::menu_asked, this, &ResponsePane::show_menu);
    connect(text_, &QWidget::customContextMenuRequested, this, &ResponsePane::show_text_menu);
    connect(go_to_failure_, &QPushButton::clicked, this,
            [this] { workspace_.document().choose(first_failure(*responses_)->step); });
    connect(&workspace_.document(), &Document::changed, this, &ResponsePane::invalidate);
    connect(&workspace_.trial(), &Trial::responses_changed, this, &ResponsePane::invalidate);
    connect(&workspace_.trial(), &Trial::busy_changed, this, &ResponsePane::invalidate);
}

void ResponsePane::focus_search() {
    search_->setFocus();
    search_->selectAll();
}

void ResponsePane::show_summary() {
    const TriedRequest* failure = first_failure(*responses_);
    const auto sent = std::ranges::count_if(
        *responses_, [](const TriedRequest& each) { return each.status > 0 && !each.is_superseded; });
    summary_->setText(workspace_.trial().is_busy() ? tr("Trying…")
                      : failure != nullptr         ? tr("Try failed at %1").arg(failure->label.simplified())
                      : sent > 1                   ? tr("All %1 requests succeeded").arg(sent)
                                                   : QString());
    set_role(*summary_, failure != nullptr && !workspace_.trial().is_busy() ? "fault" : "caption");
    go_to_failure_->setVisible(failure != nullptr && failure->step != workspace_.document().chosen_id());
}

void ResponsePane::refresh() {
    const bool is_new_trial = responses_ != workspace_.trial().responses();
    const Trial::Responses old = std::exchange(responses_, workspace_.trial().responses());
    show_summary();
    const Node& node = workspace_.document().chosen();
    const Trial::Outcome* outcome = workspace_.trial().outcome_of(node);
    const std::vector<const TriedRequest*> listed =
        outcome != nullptr ? outcome->responses : std::vector<const TriedRequest*>();
    if (std::exchange(listed_, listed) != listed || is_new_trial || listed.empty()) {
        which_->clear();
        for (const TriedRequest* each : listed_) {
            which_->addItem(
                tr("%1 of %2: %3")
                    .arg(QString::number(which_->count() + 1), QString::number(listed_.size()),
                         each->is_embedded ? each->label.right(30) : QString::number(each->status)));
        }
        which_->setCurrentIndex(which_->count() - 1);
        which_->setVisible(listed_.size() > 1);
        show_response(listed_.empty() ? nullptr : listed_.back());
    }
    if (listed_.empty()) {
        set_role(*remarks_, "muted");
        show_text(*remarks_,
                  outcome != nullptr ? outcome->lines.mid(0, 8).join('\n')
                  : node.is_request()
                      ? tr("Press Send for the steps up to this one, or Try for the whole plan. The response "
                           "appears here, and a right click on a value in it makes an extractor or a check.")
                  : responses_->empty()
                      ? tr("Press Try to send each scenario once. The tree then shows what each step did.")
                      : tr("Choose a request to see its response."));
    }
}

void ResponsePane::show_response(const TriedRequest* response) {
    shown_ = response;
    const bool was_sent = response != nullptr && !response->request.isEmpty();
    const bool is_answered = response != nullptr && response->status > 0;
    tabs_->setVisible(was_sent);
    search_->setVisible(was_sent);
    status_->setText(is_answered ? describe(*response).section(' ', 1) : QString());
    set_role(*status_, response != nullptr && response->fault.isEmpty() ? "good" : "fault");
    set_role(*remarks_, "fault");
    show_text(*remarks_, response != nullptr ? response->fault.left(600) : QString());
    values_->show_values({}, {});
    if (!was_sent) {
        return;
    }
    request_->setPlainText(response->request);
    headers_->show_values(values_in_headers(response->content), response->secrets);
    text_->clear();
    in_background(
        this, [response, alive = responses_] { return read_response(*response); },
        [this, response, alive = responses_](const ReadResponse& read) {
            if (response != shown_) {
                return;
            }
            values_->show_values(read.values, response->secrets);
            document_ = read.document;
            text_->setPlainText(read.text);
            tabs_->setTabText(0, read.document ? "JSON" : tr("Fields and links"));
            tabs_->setTabVisible(0, !read.values.empty());
            tabs_->setCurrentWidget(!read.values.empty()            ? static_cast<QWidget*>(values_)
                                    : response->status == 0         ? request_
                                    : read.text.trimmed().isEmpty() ? static_cast<QWidget*>(headers_)
                                                                    : text_);
        });
}

void ResponsePane::search(bool from_current) {
    const QString wanted = search_->text();
    bool is_found = wanted.isEmpty();
    if (auto* tree = qobject_cast<ValueTree*>(tabs_->currentWidget()); tree != nullptr && !is_found) {
        is_found = tree->find_next(wanted, from_current);
    } else if (auto* editor = qobject_cast<QPlainTextEdit*>(tabs_->currentWidget());
               editor != nullptr && !is_found) {
        const QTextCursor at = editor->textCursor();
        QTextCursor found =
            editor->document()->find(wanted, from_current ? at.selectionStart() : at.selectionEnd());
        found = found.isNull() ? editor->document()->find(wanted) : found;
        is_found = !found.isNull();
        editor->setTextCursor(is_found ? found : at);
    }
    set_role(*search_, is_found ? "" : "fault");
}

void ResponsePane::show_text_menu(QPoint position) {
    QTextCursor cursor = text_->textCursor();
    if (!cursor.hasSelection()) {
        cursor = text_->cursorForPosition(position);
        cursor.select(QTextCursor::WordUnderCursor);
        text_->setTextCursor(cursor);
    }
    if (cursor.hasSelection()) {
        show_menu(value_in_text(text_->code(), cursor.selectionStart(), cursor.selectionEnd()),
                  text_->viewport()->mapToGlobal(position));
    }
}

void ResponsePane::show_menu(const ResponseValue& value, QPoint screen_position) {
    auto* menu = named(new QMenu(this), "value_menu", tr("Use this value"));
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const auto offer_extractor = [&](const QString& text, const Extractor& extractor) {
        menu->addAction(text, this, [this, extractor] { emit extractor_made(extractor); });
    };
    const auto offer_check = [&](const QString& text, const Expect& check) {
        menu->addAction(text, this, [this, check] { emit check_made(check); });
    };
    offer_extractor(tr("&Extract this value"), value.pick);
    if (value.pick_any) {
        auto [extractor, what] = *value.pick_any;
        offer_extractor(tr("Extract at &random: %1").arg(as_menu_text(what)), extractor);
        extractor.match = Extractor::Match::All;
        offer_extractor(tr("Extract &all of them, as a list"), extractor);
    }
    menu->addSeparator();
    if (value.pick.kind == Extractor::Kind::Json) {
        offer_check(tr("Check that it e&xists"), {.has = {value.pick.expression}});
    }
    // A check would write a secret into the plan.
    const QString text = without(value.text.value_or(""), shown_->secrets);
    if (const auto check = check_for(value); check && value.text == text) {
        offer_check((value.pick.kind == Extractor::Kind::Regex ? tr("&Check that the body contains %1")
                                                               : tr("&Check that it is %1"))
                        .arg(as_menu_text(text)),
                    *check);
    }
    offer_check(tr("Check that the &status is %1").arg(shown_->status), {.status = {shown_->status}});
    menu->addSeparator();
    menu->addAction(tr("Co&py the value"), this, [text] { QGuiApplication::clipboard()->setText(text); })
        ->setEnabled(value.text.has_value());
    menu->popup(screen_position);
}

} // namespace kneepoint
