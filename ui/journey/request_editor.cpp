#include "ui/journey/request_editor.h"

#include "core/engine/preview.h"
#include "ui/journey/body_fields.h"
#include "ui/journey/check_table.h"
#include "ui/journey/extractor_table.h"
#include "ui/journey/message_fields.h"
#include "ui/journey/query_table.h"
#include "ui/journey/request_fields.h"
#include "ui/journey/tables.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QTabBar>
#include <QTabWidget>

namespace kneepoint {
namespace {

/// For the extractors, and for the checks.
using TableRemarks = std::array<std::vector<RowRemark>, 2>;

TableRemarks remarks_on(const TriedRequest* response, Protocol protocol, const TableRows& extractors,
                        const TableRows& checks) {
    auto preview = response != nullptr && response->status > 0 ? std::optional<ResponsePreview>(*response)
                                                               : std::nullopt;
    const auto remark = [&](const auto& tested) {
        if (!tested || !preview) {
            return tested ? RowRemark{QObject::tr("Press Send to see")}
                          : RowRemark{tested.error().message, "fault"};
        }
        const auto [text, passes] = preview->of(*tested);
        return RowRemark{(!passes   ? ""
                          : *passes ? "✓ "
                                    : "✗ ") +
                             text,
                         !passes   ? "muted"
                         : *passes ? "good"
                                   : "fault"};
    };
    TableRemarks remarks;
    for (const TableRow& row : extractors) {
        remarks[0].push_back(remark(extractor_in(row)));
    }
    for (const TableRow& row : checks) {
        Expect expect;
        const auto added = add_check(expect, row, protocol).map([&] { return expect; });
        // The response has only the status of HTTP.
        remarks[1].push_back(added && protocol == Protocol::Grpc && !expect.status.empty()
                                 ? RowRemark{QObject::tr("Try shows this")}
                                 : remark(added));
    }
    return remarks;
}

} // namespace

RequestEditor::RequestEditor(Workspace& workspace)
    : workspace_(workspace), tabs_(named(new QTabWidget, "request_tabs", tr("Parts of the request"))),
      send_(make_button(
          "send", tr("&Send"),
          tr("Send the steps that lead here, and this one. Later steps are not sent. (Ctrl+Enter)"))) {
    const auto make_form = [&] {
        return new PlanForm(workspace, PlanForm::chosen(workspace.document(), &Node::is_request));
    };
    PlanForm* address = make_form();
    add_address_fields(*address, send_,
                       [this](const QString& command, NodeId step) { emit curl_pasted(command, step); });

    const auto add_tab = [&](const QString& title, const std::function<void(PlanForm&)>& fill,
                             const std::vector<Protocol>& protocols = {}) {
        PlanForm* form = make_form();
        fill(*form);
        form->setContentsMargins(0, 0, 4, 0);
        titles_ << title;
        protocols_.push_back(protocols);
        tabs_->addTab(make_scroller(make_holder(column({form}))), title);
    };
    using enum Protocol;
    add_tab(tr("&Message"), add_message_fields, {Message, Grpc});
    add_tab(tr("A&wait"), add_await_fields, {Message});
    add_tab(tr("&Query"), add_query_table, {Http, WebSocket});
    add_tab(tr("Hea&ders"),
            [](PlanForm& form) {
                add_header_table(form, form.at(&Request::headers));
                form.also_answer_for("metadata");
            },
            {Http, WebSocket, Grpc});
    add_tab(tr("&Body"), add_body_fields, {Http});
    add_tab(tr("&Login"), add_login_fields, {Http, WebSocket, Grpc});
    add_tab(tr("E&xtract"), [this](PlanForm& form) {
        extractors_ = add_extractor_table(form);
        form.add_note(tr("Later steps use a variable as ${name}. A right click on a value in the response "
                         "fills a row in."));
        form.keep_showing([this](const Plan&) { preview(); });
    });
    add_tab(tr("&Checks"), [this](PlanForm& form) {
        checks_ = add_check_table(form);
        for (const auto& [protocol, note] :
             {std::pair(Http, tr("All must hold. With no check on the status, any below 400 passes.")),
              {WebSocket, tr("These are about the handshake.")},
              {Message, tr("All must hold for the awaited message, or the step fails.")},
              {Grpc, tr("The reply is read as JSON, and a stream as a list. The status is gRPC's, where 0 is "
                        "OK.")}}) {
            only_for(form, {protocol}, [&form, text = note] { form.add_note(text); });
        }
        form.keep_showing([this](const Plan&) { preview(); });
    });
    add_tab(tr("&Options"), add_request_options);
    tabs_->tabBar()->setAccessibleName(tabs_->accessibleName());
    tabs_->tabBar()->installEventFilter(this);
    setLayout(column({address, {tabs_, 1}}, 4));

    connect(send_, &QPushButton::clicked, this, &RequestEditor::send_asked);
    connect(&workspace_, &Workspace::changed, this, &RequestEditor::invalidate);
    connect(&workspace_.document(), &Document::faults_changed, this, &RequestEditor::invalidate);
    connect(&workspace_.trial(), &Trial::responses_changed, this, &RequestEditor::preview);
}

bool RequestEditor::eventFilter(QObject* tab_bar, QEvent* event) {
    if (event->type() != QEvent::Shortcut) {
        return false;
    }
    tab_bar->event(event);
    if (QWidget* first = first_field_in(*tabs_->currentWidget())) {
        first->setFocus();
    }
    return true;
}

void RequestEditor::refresh() {
    if (const Node& chosen = workspace_.document().chosen(); chosen.is_request()) {
        count_in_tabs(chosen.request());
        if (std::exchange(protocol_, chosen.request().protocol) != chosen.request().protocol) {
            int first = 0;
            while (!tabs_->isTabVisible(first)) {
                ++first;
            }
            tabs_->setCurrentIndex(first);
        }
    }
    send_->setEnabled(!workspace_.is_busy());
}

void RequestEditor::count_in_tabs(const Request& request) {
    const auto count = [](auto number) { return number > 0 ? ' ' + QString::number(number) : QString(); };
    const auto dot = [](bool is_set) { return is_set ? QString(" •") : QString(); };
    Request plain{request.method, request.url,     request.headers, request.body, {},
                  request.auth,   request.extract, request.expect};
    std::tie(plain.protocol, plain.message, plain.grpc) =
        std::tie(request.protocol, request.message, request.grpc);
    const QStringList marks{dot(request.body != RequestBody()),
                            dot(request.message.await.has_value()),
                            count(count_query_parameters(request.url)),
                            count(request.headers.size()),
                            dot(request.body != RequestBody()),
                            dot(request.auth != Auth()),
                            count(request.extract.size()),
                            count(rows_of(request.expect).size()),
                            dot(request != plain)};
    const Document& document = workspace_.document();
    for (int i = 0; i < tabs_->count(); ++i) {
        if (const bool applies =
                protocols_[i].empty() || std::ranges::count(protocols_[i], request.protocol) > 0;
            applies != tabs_->isTabVisible(i)) {
            tabs_->setTabVisible(i, applies);
        }
        const auto* form = tabs_->widget(i)->findChild<PlanForm*>();
        const bool has_fault = std::ranges::any_of(document.faults(), [&](const Diagnostic& each) {
            return each.node == document.chosen_id() && form->widget_for({each.node, each.key}) != nullptr;
        });
        if (const QString text = titles_[i] + (has_fault ? " !" : marks[i]); text != tabs_->tabText(i)) {
            tabs_->setTabText(i, text);
        }
    }
}

void RequestEditor::preview() {
    needs_preview_ = is_previewing_;
    if (std::exchange(is_previewing_, true)) {
        return;
    }
    const Node& chosen = workspace_.document().chosen();
    const Protocol protocol = chosen.is_request() ? chosen.request().protocol : Protocol::Http;
    const Trial::Outcome* outcome = workspace_.trial().outcome_of(chosen);
    const TriedRequest* response =
        outcome == nullptr || outcome->responses.empty() ? nullptr : outcome->responses.back();
    in_background(
        this,
        [response, alive = workspace_.trial().responses(), extractors = extractors_->rows(),
         checks = checks_->rows(), protocol] { return remarks_on(response, protocol, extractors, checks); },
        [this](const TableRemarks& remarks) {
            is_previewing_ = false;
            if (needs_preview_) {
                preview();
                return;
            }
            extractors_->set_remarks(remarks[0]);
            checks_->set_remarks(remarks[1]);
        });
}

void RequestEditor::add_extractor(Extractor extractor) {
    const QStringList taken = workspace_.data().value_names();
    const QString stem = extractor.name;
    for (int number = 2; taken.contains(extractor.name); ++number) {
        extractor.name = stem + '_' + QString::number(number);
    }
    // The table has the request's rows only once it is shown.
    reveal(*extractors_);
    extractors_->append(row_of(extractor));
}

void RequestEditor::add_check(const Expect& check) {
    reveal(*checks_);
    checks_->append(rows_of(check).front());
}

} // namespace kneepoint
