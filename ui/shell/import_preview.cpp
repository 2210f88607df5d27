#include "ui/shell/import_preview.h"

#include "core/import/base_url.h"
#include "core/plan/limits.h"
#include "core/plan/plan_load.h"
#include "core/plan/tree.h"
#include "ui/kit/number_box.h"
#include "ui/kit/widgets.h"
#include "ui/shell/import_dialogs.h"
#include "ui/state/background.h"

#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QListWidget>
#include <QScrollBar>
#include <QTextBrowser>
#include <QTimer>
#include <QTreeWidget>

namespace kneepoint {
namespace {

class ImportPreview : public QDialog {
public:
    using Kind = ImportedPlan::Kind;
    using Accepts = std::function<bool(QWidget&, const ImportedPlan&)>;

    ImportPreview(QWidget* parent, ImportSource source, ImportedPlan first, Accepts accepts)
        : QDialog(parent), source_(std::move(source)), imported_(std::move(first)),
          accepts_(std::move(accepts)) {
        setObjectName("import_preview");
        report_->setFrameShape(QFrame::NoFrame);
        QWidget* buttons = make_dialog_buttons(*this, QObject::tr("Import"));
        setLayout(column(
            {{row({{make_list(), 1}, {column({make_settings(), make_values(), {report_, 2}}), 1}}, 16), 1},
             row({{summary_, 1}, buttons})}));
        layout()->setContentsMargins(14, 14, 14, 12);
        resize(1040, 640);
        waiting_.setSingleShot(true);
        waiting_.setInterval(200);
        waiting_.callOnTimeout(this, &ImportPreview::make_plan);
        show_plan();
    }

    void accept() override {
        finish_typing();
        accepts_when_current_ = shown_turn_ != turn_;
        if (!accepts_when_current_ && imported_.refusal.isEmpty() && accepts_(*this, imported_)) {
            QDialog::accept();
        }
    }

private:
    QLayout* make_list() {
        items_->setColumnCount(2);
        items_->setHeaderHidden(true);
        items_->setRootIsDecorated(false);
        items_->setUniformRowHeights(true);
        items_->header()->setStretchLastSection(false);
        items_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
        items_->header()->resizeSection(1, imported_.kind == Kind::Postman ? 0 : 170);
        connect(items_, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
            options_.choices[item->data(0, Qt::UserRole).toInt()] = item->checkState(0) == Qt::Checked;
            ask_again();
        });
        filter_->setPlaceholderText(QObject::tr("Filter"));
        filter_->setClearButtonEnabled(true);
        connect(filter_, &QLineEdit::textChanged, this, &ImportPreview::apply_filter);
        const auto make_chooser = [this](const char* name, const QString& text, Qt::CheckState state) {
            QPushButton* link = make_link(name, text, QObject::tr("Of those that the filter shows"));
            link->setAutoDefault(false);
            connect(link, &QPushButton::clicked, this, [this, state] {
                for (QTreeWidgetItemIterator item(items_, QTreeWidgetItemIterator::NotHidden);
                     *item != nullptr; ++item) {
                    (*item)->setCheckState(0, state);
                }
            });
            return link;
        };
        return column({row({make_label(QObject::tr("What to keep"), "title"),
                            {filter_, 1},
                            make_chooser("import_all", QObject::tr("All"), Qt::Checked),
                            make_chooser("import_none", QObject::tr("None"), Qt::Unchecked)}),
                       {items_, 1}});
    }

    QLayout* make_settings() {
        auto* form = new QFormLayout;
        auto* base = named(new QLineEdit, "import_base", QObject::tr("Send to"));
        const QString own = Value(imported_.plan.variables)[base_variable].text_or_empty();
        base->setPlaceholderText(!own.isEmpty() ? own
                                 : imported_.missing.contains(base_variable)
                                     ? QObject::tr("The server to test, as in http://localhost:8080")
                                     : QObject::tr("Where the file says"));
        connect(base, &QLineEdit::textChanged, this, [this](const QString& text) {
            options_.base = text;
            ask_again();
        });
        form->addRow(base->accessibleName(), base);
        const auto add_switch = [&](const char* name, const QString& text, bool ImportOptions::*option) {
            auto* box = named(new QCheckBox(text), name, text);
            connect(box, &QCheckBox::toggled, this, [this, option](bool is_on) {
                options_.*option = is_on;
                ask_again();
            });
            form->addRow({}, box);
        };
        if (imported_.kind == Kind::Recording) {
            form->addRow(QObject::tr("Hosts"), make_hosts());
            add_switch("import_assets", QObject::tr("Keep images, styles, scripts and fonts"),
                       &ImportOptions::keep_assets);
            add_switch("import_cookies", QObject::tr("Keep the recorded cookies"),
                       &ImportOptions::keep_cookies);
        } else if (imported_.kind == Kind::OpenApi) {
            add_switch("import_skip_missing", QObject::tr("Leave out the operations that lack a value"),
                       &ImportOptions::skips_missing);
        } else if (imported_.kind == Kind::AccessLog) {
            add_profile_settings(*form);
        }
        return form;
    }

    QWidget* make_hosts() {
        auto* list = named(new QListWidget, "har_hosts", QObject::tr("Hosts"));
        for (const auto& [name, requests, chosen, is_identity_provider] : imported_.hosts) {
            const QString text = (is_identity_provider ? QObject::tr("%1  (%2, single sign-on)") : "%1  (%2)")
                                     .arg(name, QString::number(requests));
            (new QListWidgetItem(text, list))->setCheckState(chosen ? Qt::Checked : Qt::Unchecked);
        }
        list->setFixedHeight(std::min(list->count(), 4) * list->sizeHintForRow(0) + 12);
        connect(list, &QListWidget::itemChanged, this, [this, list, hosts = imported_.hosts] {
            options_.hosts.clear();
            for (int i = 0; i < list->count(); ++i) {
                options_.hosts << (list->item(i)->checkState() == Qt::Checked ? QStringList(hosts[i].name)
                                                                              : QStringList());
            }
            has_no_host_ = options_.hosts.isEmpty();
            ask_again();
        });
        return list;
    }

    void add_profile_settings(QFormLayout& form) {
        auto* seconds =
            named(new NumberBox(1, limits::duration_s, 0, "s"), "import_seconds", QObject::tr("Play it in"));
        auto* scale =
            named(new NumberBox(0.001, 100'000, 3), "import_scale", QObject::tr("Multiply the rates by"));
        seconds->setValue(duration_s(imported_.plan));
        scale->setValue(1);
        connect(seconds, &NumberBox::valueChanged, this, [this](double value) {
            options_.seconds = value;
            ask_again();
        });
        connect(scale, &NumberBox::valueChanged, this, [this](double value) {
            options_.scale = value;
            ask_again();
        });
        for (NumberBox* box : {seconds, scale}) {
            form.addRow(box->accessibleName(), row({box, Spacer()}));
        }
    }

    QWidget* make_values() {
        auto* fields = new QWidget;
        fields->setLayout(values_form_);
        values_form_->setContentsMargins(0, 0, 8, 0);
        QWidget* scroller = make_scroller(fields);
        scroller->setMaximumHeight(200);
        return values_ = make_holder(column(
                   {make_label(QObject::tr("Values that the file does not give"), "title"), scroller}));
    }

    /// A field stays once it has been asked for, so that it does not vanish under the user's hands.
    void add_value_field(const QString& name) {
        if (name == base_variable || value_fields_.contains(name)) {
            return;
        }
        QLineEdit* field = value_fields_[name] = named(new QLineEdit, "import_value", name);
        values_form_->addRow(make_label(name), field);
        connect(field, &QLineEdit::textChanged, this, [this, name](const QString& text) {
            std::erase_if(options_.values, [&](const auto& each) { return each.first == name; });
            if (!text.isEmpty()) {
                options_.values.emplace_back(name, text);
            }
            ask_again();
        });
    }

    void ask_again() {
        ++turn_;
        waiting_.start();
    }

    void make_plan() {
        in_background(
            this, [source = source_, options = options_] { return source(options); },
            [this, turn = turn_](const Result<ImportedPlan>& made) {
                if (turn != turn_) {
                    return;
                }
                shown_turn_ = turn;
                imported_ = made.value_or(imported_);
                imported_.refusal = !made          ? made.error().message
                                    : has_no_host_ ? QObject::tr("No host is chosen.")
                                                   : imported_.refusal;
                show_plan();
                if (accepts_when_current_) {
                    accept();
                }
            });
    }

    void show_items() {
        const QSignalBlocker quiet(items_);
        const auto count = static_cast<int>(imported_.items.size());
        while (items_->topLevelItemCount() > count) {
            delete items_->takeTopLevelItem(items_->topLevelItemCount() - 1);
        }
        for (int i = 0; i < count; ++i) {
            const auto& [key, label, detail, chosen] = imported_.items[i];
            QTreeWidgetItem* item =
                i < items_->topLevelItemCount() ? items_->topLevelItem(i) : new QTreeWidgetItem(items_);
            item->setText(0, label);
            item->setText(1, detail);
            item->setToolTip(0, as_html(label + '\n' + detail));
            item->setToolTip(1, item->toolTip(0));
            item->setForeground(1, palette().placeholderText());
            item->setData(0, Qt::UserRole, key);
            item->setCheckState(0, chosen ? Qt::Checked : Qt::Unchecked);
        }
        apply_filter();
    }

    void apply_filter() {
        for (QTreeWidgetItemIterator item(items_); *item != nullptr; ++item) {
            (*item)->setHidden(!(*item)->text(0).contains(filter_->text(), Qt::CaseInsensitive));
        }
    }

    void show_plan() {
        constexpr qsizetype most_fields = 200;
        show_items();
        for (const QString& name : imported_.missing.mid(0, most_fields)) {
            add_value_field(name);
        }
        values_->setVisible(!value_fields_.isEmpty());
        const int scrolled = report_->verticalScrollBar()->value();
        report_->setHtml(import_report(imported_));
        report_->verticalScrollBar()->setValue(scrolled);
        const QString counts = QObject::tr("Requests: %1. Load: %2.")
                                   .arg(request_count(imported_))
                                   .arg(describe(imported_.plan.load));
        summary_->setText(
            !imported_.refusal.isEmpty() ? imported_.refusal
            : imported_.missing.isEmpty()
                ? counts
                : counts + ' ' +
                      QObject::tr("Values still to give before a run: %1.").arg(imported_.missing.size()));
        set_role(*summary_, imported_.refusal.isEmpty() ? "muted" : "fault");
    }

    ImportSource source_;
    ImportOptions options_;
    ImportedPlan imported_;
    Accepts accepts_;
    /// Each choice is a turn. The plan that is shown may be of an earlier one.
    int turn_ = 0;
    int shown_turn_ = 0;
    bool accepts_when_current_ = false;
    bool has_no_host_ = false;
    QTimer waiting_;

    QTreeWidget* items_ = named(new QTreeWidget, "import_items", QObject::tr("What to keep"));
    QLineEdit* filter_ = named(new QLineEdit, "import_filter", QObject::tr("Filter"));
    QFormLayout* values_form_ = new QFormLayout;
    QWidget* values_ = nullptr;
    QHash<QString, QLineEdit*> value_fields_;
    QTextBrowser* report_ =
        named(new QTextBrowser, "import_report", QObject::tr("What was left out or converted"));
    QLabel* summary_ = named(make_paragraph(), "import_summary", QObject::tr("Summary"));
};

} // namespace

bool preview_import(QWidget* parent, const QString& name, const ImportSource& source, ImportedPlan first,
                    const std::function<bool(QWidget&, const ImportedPlan&)>& accepts) {
    ImportPreview dialog(parent, source, std::move(first), accepts);
    dialog.setWindowTitle(QObject::tr("Import %1").arg(name));
    return dialog.exec() == QDialog::Accepted;
}

} // namespace kneepoint
