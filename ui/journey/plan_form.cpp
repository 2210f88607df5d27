#include "ui/journey/plan_form.h"

#include "ui/kit/file_dialogs.h"
#include "ui/kit/number_box.h"
#include "ui/kit/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QScrollArea>
#include <QTimer>

namespace kneepoint {

PlanForm::PlanForm(Document& document) : document_(document), layout_(new QFormLayout(this)) {
    layout_->setContentsMargins({});
    layout_->setVerticalSpacing(5);
}

void PlanForm::keep_showing(const std::function<void()>& show) {
    connect(&document_, &Document::changed, this, show);
    show();
}

QLabel* PlanForm::add_fault_label(const Field& field) {
    QLabel* label = faults_[field.key] = make_paragraph({}, "fault");
    label->setObjectName(QString(field.key) + "_fault");
    layout_->addRow(label);
    keep_showing([this, label, key = QString(field.key)] {
        const auto fault = document_.input_faults.find(key);
        show_text(*label, fault == document_.input_faults.end() ? QString() : fault->second.message);
    });
    return label;
}

std::function<void(const QString&)> PlanForm::bind_text(const Field& field, const Get<QString>& get,
                                                        const Parse& parse,
                                                        const std::function<void(const QString&)>& fill) {
    // The plan's text when the field was last in sync with it. The field is refilled only if that changes, so
    // that typing is not overwritten.
    const auto agreed = std::make_shared<std::optional<QString>>();
    const auto show = [=, this, key = QString(field.key)] {
        if (const QString text = get(document_.plan()); text != *agreed) {
            *agreed = text;
            document_.input_faults.erase(key);
            fill(text);
        }
    };
    keep_showing(show);
    QLabel* fault = add_fault_label(field);
    connect(&document_, &Document::step_switched, this, [=] {
        agreed->reset();
        show();
        fault->hide();
    });
    const auto take = [=, this](const QString& text) {
        Plan plan = document_.plan();
        document_.input_faults.erase(field.key);
        if (const Result<> parsed = parse(plan, text); !parsed) {
            document_.input_faults[field.key] = {text, parsed.error().message};
            emit document_.input_refused();
            show_text(*fault, parsed.error().message);
            return;
        }
        *agreed = get(plan);
        document_.edit(
            field.label, [&](Plan& edited) { edited = std::move(plan); }, true);
    };
    connect(&document_, &Document::input_recovered, this, [=](const QString& key, const QString& text) {
        if (key == field.key) {
            fill(text);
            take(text);
        }
    });
    return take;
}

void PlanForm::add_line(const Field& field, const Get<QString>& get, const Parse& parse) {
    auto* line = named(new QLineEdit, field.key, field.label);
    line->setPlaceholderText(field.hint);
    layout_->addRow(field.label, line);
    connect(line, &QLineEdit::textEdited, this,
            bind_text(field, get, parse, [line](const QString& text) { line->setText(text); }));
}

void PlanForm::add_text(const Field& field, const Get<QString>& get, const Parse& parse) {
    QPlainTextEdit* box = make_text_box(field.key, field.label, field.hint);
    box->setMinimumHeight(box->sizeHint().height());
    layout_->addRow(make_label(field.label, "title"));
    layout_->addRow(box);
    const auto take = bind_text(field, get, parse, [box](const QString& text) {
        const QSignalBlocker quiet(box);
        box->setPlainText(text);
    });
    // `toPlainText` would turn no-break spaces into spaces.
    connect(box, &QPlainTextEdit::textChanged, this, [box, take] {
        take(box->document()
                 ->toRawText()
                 .replace(QChar::ParagraphSeparator, '\n')
                 .replace(QChar::LineSeparator, '\n'));
    });
}

void PlanForm::add_file(const Field& field, const Get<QString>& get, const Set<QString>& set) {
    auto* line = named(new QLineEdit, field.key, field.label);
    line->setPlaceholderText(field.hint);
    layout_->addRow(field.label, with_file_chooser(line));
    const auto parse = [set](Plan& plan, const QString& text) {
        set(plan, text.trimmed().isEmpty() ? QString() : QFileInfo(text.trimmed()).absoluteFilePath());
        return Result<>();
    };
    connect(line, &QLineEdit::textEdited, this,
            bind_text(field, get, parse, [line](const QString& text) { line->setText(text); }));
}

void PlanForm::add_number(const Field& field, NumberBox* box, const Get<std::optional<double>>& get,
                          const Set<std::optional<double>>& set) {
    named(box, field.key, field.label)->setToolTip(field.hint);
    box->setAlignment(Qt::AlignLeft);
    layout_->addRow(field.label, box);
    add_fault_label(field);
    keep_showing([=, this] { box->show_value(get(document_.plan())); });
    connect(box, &NumberBox::valueChanged, this, [=, this] {
        document_.edit(field.label, [&](Plan& plan) { set(plan, box->optional_value()); });
    });
}

void PlanForm::add_choice(const Field& field, const QStringList& options, const Get<int>& get,
                          const Set<int>& set) {
    auto* box = named(new QComboBox, field.key, field.label);
    box->addItems(options);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setToolTip(field.hint);
    layout_->addRow(field.label, box);
    keep_showing([=, this] { box->setCurrentIndex(get(document_.plan())); });
    connect(box, &QComboBox::activated, this,
            [=, this](int index) { document_.edit(field.label, [&](Plan& plan) { set(plan, index); }); });
}

void PlanForm::add_flag(const Field& field, const Get<bool>& get, const Set<bool>& set) {
    auto* box = named(new QCheckBox(field.label), field.key, field.label);
    box->setToolTip(field.hint);
    layout_->addRow(box);
    keep_showing([=, this] { box->setChecked(get(document_.plan())); });
    connect(box, &QCheckBox::clicked, this,
            [=, this](bool on) { document_.edit(field.label, [&](Plan& plan) { set(plan, on); }); });
}

void PlanForm::add_note(const QString& text) {
    layout_->addRow(make_paragraph(text, "caption"));
}

void PlanForm::only_while(const Get<bool>& wanted, const std::function<void()>& add) {
    const int first = layout_->rowCount();
    add();
    keep_showing([this, wanted, first, end = layout_->rowCount()] {
        const bool shown = wanted(document_.plan());
        for (int line = first; line < end; ++line) {
            // Error labels manage their own visibility.
            const QLayoutItem* whole = layout_->itemAt(line, QFormLayout::SpanningRole);
            if (whole == nullptr || !whole->widget()->objectName().endsWith("_fault")) {
                layout_->setRowVisible(line, shown);
            }
        }
    });
}

bool PlanForm::show_fault(const Error& error) {
    const auto found = faults_.find(QString(error.field).remove(QRegularExpression(R"(^.*\[\d+\]\.)")));
    if (found != faults_.end()) {
        show_text(*found->second, error.message);
        // Scroll the error into view, after a delay: the label has its position only after the next layout.
        for (QWidget* outer = parentWidget(); outer != nullptr; outer = outer->parentWidget()) {
            if (auto* scroller = qobject_cast<QScrollArea*>(outer)) {
                QTimer::singleShot(50, scroller, [scroller, label = found->second] {
                    scroller->ensureWidgetVisible(label);
                });
            }
        }
    }
    return found != faults_.end();
}

} // namespace kneepoint
