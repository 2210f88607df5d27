#include "ui/shell/record_dialog.h"

#include "core/record/browser.h"
#include "core/record/visit_recorder.h"
#include "ui/kit/widgets.h"
#include "ui/state/background.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QListWidget>
#include <QSettings>

namespace kneepoint {
namespace {

class RecordDialog : public QDialog {
public:
    explicit RecordDialog(QWidget* parent) : QDialog(parent) {
        setObjectName("record_dialog");
        setWindowTitle(QObject::tr("Record a visit"));
        url_->setPlaceholderText("http://localhost:3000");
        url_->setText(QSettings().value(url_key).toString());
        QWidget* buttons = make_dialog_buttons(*this, QObject::tr("Open the browser"));
        action_ = qobject_cast<QDialogButtonBox*>(buttons)->buttons().first();
        setLayout(column({make_paragraph(QObject::tr(
                              "A browser opens with a fresh profile. Do there what one user would do. "
                              "Then finish here, or close the browser.")),
                          row({make_label(url_->accessibleName()), {url_, 1}}),
                          fault_,
                          {steps_, 1},
                          buttons}));
        layout()->setContentsMargins(14, 14, 14, 12);
        resize(620, 440);
        const auto browser = find_browser();
        show_text(*fault_, browser ? QString() : browser.error().message);
    }

    void accept() override {
        if (recording_.is_busy()) {
            recording_.stop();
            return;
        }
        QSettings().setValue(url_key, url_->text().section('?', 0, 0).section('@', -1));
        show_state(true, {});
        recording_.start([this, url = url_->text()](const StopFlag& stop) {
            const auto visit = record_visit(url, stop, [this](const QString& line) {
                recording_.post([this, line] {
                    steps_->addItem(line);
                    steps_->scrollToBottom();
                });
            });
            return [this, visit] {
                show_state(false, visit ? QString() : visit.error().message);
                if (visit) {
                    har = *visit;
                    QDialog::accept();
                }
            };
        });
    }

    void reject() override {
        if (steps_->count() == 0 || !recording_.is_busy() ||
            confirm(this, QObject::tr("Discard the recording?"), {}, QObject::tr("Discard"))) {
            QDialog::reject();
        }
    }

    std::optional<QJsonDocument> har;

private:
    static constexpr auto url_key = "record/url";

    void show_state(bool is_recording, const QString& fault) {
        url_->setEnabled(!is_recording);
        action_->setText(is_recording ? QObject::tr("Finish") : QObject::tr("Open the browser"));
        show_text(*fault_, fault);
    }

    QLineEdit* url_ = named(new QLineEdit, "record_url", QObject::tr("First page"));
    QLabel* fault_ = named(make_paragraph({}, "fault"), "record_fault", QObject::tr("Fault"));
    QListWidget* steps_ = named(new QListWidget, "recorded_requests", QObject::tr("Recorded requests"));
    QAbstractButton* action_ = nullptr;
    Job recording_;
};

} // namespace

std::optional<QJsonDocument> ask_to_record(QWidget* parent) {
    RecordDialog dialog(parent);
    return dialog.exec() == QDialog::Accepted ? dialog.har : std::nullopt;
}

} // namespace kneepoint
