#include "ui/pages/requests_page.h"

#include "core/plan/limits.h"
#include "ui/state/workspace.h"
#include "ui/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFileInfo>
#include <QFontDatabase>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace kneepoint {
namespace {

QPlainTextEdit* make_text_box(const char* name, const QString& accessible_name, const QString& placeholder) {
    auto* box = named(new QPlainTextEdit, name, accessible_name);
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPixelSize(13);
    box->setFont(font);
    box->setPlaceholderText(placeholder);
    box->setTabChangesFocus(true);
    return box;
}

/// `toPlainText` would turn no-break spaces into spaces.
QString typed_in(const QPlainTextEdit& box) {
    return box.document()
        ->toRawText()
        .replace(QChar::ParagraphSeparator, '\n')
        .replace(QChar::LineSeparator, '\n');
}

void fill(QPlainTextEdit& box, const QString& text) {
    const QSignalBlocker quiet(box);
    box.setPlainText(text);
}

} // namespace

RequestsPage::RequestsPage(Workspace& workspace)
    : document_(workspace.document()), chooser_(named(new QComboBox, "request_chooser", tr("Request"))),
      headers_(make_text_box("headers", tr("Headers"),
                             "Content-Type: application/json\nAuthorization: Bearer ${env:TOKEN}")),
      body_(make_text_box("body", tr("Body"), tr("No body"))), headers_fault_(make_paragraph({}, "fault")),
      body_fault_(make_paragraph({}, "fault")),
      timeout_(named(new NumberBox(limits::min_timeout_s, limits::timeout_s, 3, tr("s")), "timeout",
                     tr("Timeout"))),
      threads_(named(new NumberBox(0, limits::threads, 0), "threads", tr("Threads"))),
      connections_(
          named(new NumberBox(0, limits::connections, 0), "max_connections", tr("Most connections"))),
      arrivals_(named(new QComboBox, "arrivals", tr("Arrivals"))),
      keep_alive_(new QCheckBox(tr("Keep connections alive"))),
      verify_(new QCheckBox(tr("Verify TLS certificates"))),
      ca_file_(named(new QLineEdit, "ca_file", tr("CA file"))), settings_fault_(make_paragraph({}, "fault")),
      status_(make_paragraph(tr("Press Try once to send this request one time and see its answer here."))),
      answer_(make_text_box("answer", tr("Answer"), {})) {
    auto* form = new QWidget;
    form->setLayout(column({{make_request_card(), 1}, make_settings_card()}));
    setLayout(row({{form, 1}, {make_answer_card(), 1}}));
    connect(&workspace, &Workspace::changed, this,
            [form, &workspace] { form->setEnabled(!workspace.is_busy()); });
    connect(&workspace, &Workspace::answered, this, [this, &workspace] { show_answer(workspace.answer()); });
    connect(&document_, &Document::changed, this, &RequestsPage::refresh);
    connect(&document_, &Document::replaced, this, [this] {
        shown_headers_.reset();
        refresh();
    });
    refresh();
}

QWidget* RequestsPage::make_request_card() {
    headers_fault_->setObjectName("headers_fault");
    chooser_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(chooser_, &QComboBox::activated, &document_, &Document::choose_request);
    connect(headers_, &QPlainTextEdit::textChanged, this, &RequestsPage::take_headers);
    connect(body_, &QPlainTextEdit::textChanged, this, [this] {
        document_.edit(
            tr("Edit body"),
            [&](Plan& plan) { plan.requests.at(document_.request_index()).body = typed_in(*body_); }, true);
    });
    return make_card(column({chooser_,
                             row({make_label(tr("Headers"), "title"),
                                  make_label(tr("one a line, as Name: value"), "caption"), Spacer()}),
                             {headers_, 2},
                             headers_fault_,
                             make_label(tr("Body"), "title"),
                             {body_, 3},
                             body_fault_}));
}

QWidget* RequestsPage::make_settings_card() {
    arrivals_->addItems({tr("Evenly spaced"), tr("Random (Poisson)")});
    timeout_->setToolTip(tr("For each request, counted from its planned time."));
    threads_->allow_none(tr("automatic"));
    connections_->allow_none(tr("automatic"));
    connections_->setToolTip(tr("By default the peak rate times the timeout, and at least 10,000."));
    ca_file_->setPlaceholderText(tr("the system's"));
    const auto take = [this] {
        const auto whole = [](const NumberBox* box) {
            return box->value() > 0 ? std::optional(static_cast<int>(box->value())) : std::nullopt;
        };
        document_.edit(tr("Change settings"), [&](Plan& plan) {
            plan.timeout_s = timeout_->value();
            plan.threads = whole(threads_);
            plan.max_connections = whole(connections_);
            plan.arrivals = arrivals_->currentIndex() == 1 ? Spacing::Poisson : Spacing::Even;
            plan.keep_alive = keep_alive_->isChecked();
            plan.tls = {ca_file_->text().isEmpty() ? QString()
                                                   : QFileInfo(ca_file_->text()).absoluteFilePath(),
                        !verify_->isChecked()};
        });
    };
    for (const NumberBox* box : {timeout_, threads_, connections_}) {
        connect(box, &NumberBox::valueChanged, this, take);
    }
    connect(arrivals_, &QComboBox::activated, this, take);
    connect(keep_alive_, &QCheckBox::clicked, this, take);
    connect(verify_, &QCheckBox::clicked, this, take);
    connect(ca_file_, &QLineEdit::editingFinished, this, take);
    const auto form = [](std::initializer_list<QWidget*> fields) {
        auto* layout = new QFormLayout;
        for (QWidget* field : fields) {
            layout->addRow(field->accessibleName(), field);
        }
        return layout;
    };
    return make_card(
        column({make_label(tr("Settings"), "title"),
                row({{form({timeout_, arrivals_, ca_file_}), 1}, {form({threads_, connections_}), 1}}, 20),
                row({keep_alive_, verify_, Spacer()}, 20), settings_fault_}));
}

QWidget* RequestsPage::make_answer_card() {
    status_->setObjectName("answer_status");
    answer_->setReadOnly(true);
    return make_card(column({make_label(tr("Answer"), "title"), status_, {answer_, 1}}));
}

void RequestsPage::take_headers() {
    const auto headers = parse_headers(typed_in(*headers_));
    document_.input_fault.reset();
    if (!headers) {
        document_.input_fault = Error{Error::Kind::BadInput, headers.error().message,
                                      request_field(document_.request_index(), "headers")};
        show_text(*headers_fault_, headers.error().message);
        return;
    }
    shown_headers_ = *headers;
    document_.edit(
        tr("Edit headers"),
        [&](Plan& plan) { plan.requests.at(document_.request_index()).headers = *headers; }, true);
}

bool RequestsPage::show_fault(const Error& error) {
    const bool in_settings =
        QStringList{"timeout_s", "threads", "max_connections", "tls.ca_file"}.contains(error.field);
    QLabel* place = error.field.endsWith(".headers") ? headers_fault_
                    : error.field.endsWith(".body")  ? body_fault_
                    : in_settings                    ? settings_fault_
                                                     : nullptr;
    if (place != nullptr) {
        show_text(*place, in_settings ? error.field + ": " + error.message : error.message);
    }
    return place != nullptr;
}

void RequestsPage::show_answer(const Result<Answer>& answer) {
    status_->setText(answer ? describe(*answer) : answer.error().message);
    set_role(*status_, answer && answer->status < 400 ? "title" : "fault");
    answer_->setPlainText(answer ? text_of(*answer) : QString());
}

void RequestsPage::refresh() {
    const Plan& plan = document_.plan();
    const Request& request = document_.request();
    chooser_->clear();
    for (const Request& each : plan.requests) {
        chooser_->addItem(tr("Step %1: %2").arg(QString::number(chooser_->count() + 1), label_of(each)));
    }
    chooser_->setCurrentIndex(static_cast<int>(document_.request_index()));
    chooser_->setVisible(plan.requests.size() > 1);
    if (shown_headers_ != request.headers) {
        shown_headers_ = request.headers;
        QString text;
        for (const Header& header : request.headers) {
            text += header.name + ": " + header.value + '\n';
        }
        fill(*headers_, text);
        document_.input_fault.reset();
    }
    if (typed_in(*body_) != request.body) {
        fill(*body_, request.body);
    }
    show_text(*headers_fault_, document_.input_fault ? document_.input_fault->message : QString());
    body_fault_->hide();
    settings_fault_->hide();
    timeout_->show_value(plan.timeout_s);
    threads_->show_value(plan.threads);
    connections_->show_value(plan.max_connections);
    arrivals_->setCurrentIndex(plan.arrivals == Spacing::Poisson ? 1 : 0);
    keep_alive_->setChecked(plan.keep_alive);
    verify_->setChecked(!plan.tls.insecure);
    ca_file_->setText(plan.tls.ca_file);
}

} // namespace kneepoint
