#include "ui/shell/top_bar.h"

#include "core/import/plan_import.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QComboBox>
#include <QLineEdit>

namespace kneepoint {

TopBar::TopBar(Workspace& workspace, QMenu& export_menu)
    : workspace_(workspace), method_(named(new QComboBox, "method", tr("Method"))),
      url_(named(new QLineEdit, "url", tr("URL"))),
      try_(make_button("try_once", tr("Try once"),
                       tr("Send the steps one time, and show their responses (Ctrl+T)"))),
      run_(make_button("run", {})),
      search_(make_button("search", tr("Find breaking point"),
                          tr("Let Kneepoint choose the load, under a ceiling that you set (Ctrl+F)"))),
      fault_(make_paragraph({}, "fault")) {
    setObjectName("top_bar");
    fault_->setObjectName("url_fault");
    method_->addItems({"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"});
    method_->setEditable(true);
    method_->setCompleter(nullptr);
    method_->setInsertPolicy(QComboBox::NoInsert);
    url_->setPlaceholderText(tr("http://localhost:8080/path, or paste a curl command"));
    url_->setMaxLength(1 << 20);
    run_->setMinimumWidth(124);
    QPushButton* export_button = make_button("export", tr("Export"));
    export_button->setMenu(&export_menu);
    export_button->setToolTip(tr("Write the report, this page's charts, or CSV"));
    setLayout(column({row({method_, {url_, 1}, try_, 12, run_, search_, export_button}), fault_}, 6));
    layout()->setContentsMargins(12, 6, 12, 10);

    Document& document = workspace_.document();
    connect(method_, &QComboBox::currentTextChanged, this, [&document](const QString& text) {
        document.edit(
            tr("Edit method"),
            [&](Plan& plan) { document.chosen_in(plan).request().method = text.trimmed().toUpper(); }, true);
    });
    connect(url_, &QLineEdit::textEdited, this, [this, &document](const QString& text) {
        // Detect a pasted curl command: a paste adds many characters at once, and may land beside the old
        // URL.
        const QString old = document.request().url;
        const QString pasted = text.startsWith(old) ? text.mid(old.size())
                               : text.endsWith(old) ? text.chopped(old.size())
                                                    : text;
        if (is_curl_command(pasted) && std::abs(text.size() - old.size()) != 1) {
            url_->setText(old);
            emit curl_pasted(pasted);
            return;
        }
        document.edit(
            tr("Edit URL"), [&](Plan& plan) { document.chosen_in(plan).request().url = text; }, true);
    });
    connect(url_, &QLineEdit::returnPressed, this,
            [this] { is_curl_command(url_->text()) ? emit curl_pasted(url_->text()) : try_->click(); });
    connect(try_, &QPushButton::clicked, this, &TopBar::try_asked);
    connect(search_, &QPushButton::clicked, this, &TopBar::search_asked);
    connect(run_, &QPushButton::clicked, this,
            [this] { workspace_.is_busy() ? workspace_.stop() : emit run_asked(); });
    connect(&document, &Document::changed, this, [this] {
        fault_->hide();
        set_role(*url_, "");
    });
    connect(&workspace_, &Workspace::changed, this, &TopBar::refresh);
    fault_->hide();
    refresh();
}

bool TopBar::show_fault(const Error& error) {
    if (!error.field.endsWith(".url") && !error.field.endsWith(".method")) {
        return false;
    }
    show_text(*fault_, error.message);
    if (error.field.endsWith(".url")) {
        set_role(*url_, "fault");
        url_->setFocus();
    }
    return true;
}

void TopBar::focus_url() {
    url_->setFocus();
    url_->selectAll();
}

void TopBar::focus_run() {
    run_->setFocus();
}

void TopBar::refresh() {
    const Request& request = workspace_.document().request();
    const bool busy = workspace_.is_busy();
    if (method_->currentText() != request.method) {
        const QSignalBlocker quiet(method_);
        method_->setCurrentText(request.method);
    }
    if (url_->text() != request.url) {
        url_->setText(request.url);
    }
    if (busy) {
        fault_->hide();
    }
    method_->setEnabled(!busy);
    url_->setReadOnly(busy);
    try_->setEnabled(!busy);
    search_->setEnabled(!busy);
    run_->setText(workspace_.is_stopping()   ? tr("Stopping…")
                  : busy                     ? tr("■  Stop")
                  : workspace_.uses_agents() ? tr("▶  Run on agents")
                                             : tr("▶  Run"));
    run_->setToolTip(busy ? tr("End the run and keep its results (Ctrl+.)")
                          : tr("Send the drawn load (Ctrl+R)"));
    set_role(*run_, busy ? "stop" : "primary");
}

} // namespace kneepoint
