#include "ui/journey/plan_form.h"

#include "ui/kit/file_dialogs.h"
#include "ui/kit/number_box.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QCheckBox>
#include <QComboBox>
#include <QJsonArray>
#include <QJsonDocument>
#include <QLineEdit>
#include <QScopedValueRollback>

namespace kneepoint {
namespace {

constexpr int widest_short_field = 340;

QString text_of_rows(const TableRows& rows) {
    QJsonArray all;
    std::ranges::transform(rows, std::back_inserter(all), &QJsonArray::fromStringList);
    return QJsonDocument(all).toJson(QJsonDocument::Compact);
}

TableRows rows_of_text(const QString& text) {
    TableRows rows;
    for (const QJsonArray all = QJsonDocument::fromJson(text.toUtf8()).array(); const QJsonValue row : all) {
        rows << row.toVariant().toStringList();
    }
    return rows;
}

PlanForm::Parse<QString> as_typed(const std::function<void(Plan&, QString)>& set) {
    return [set](Plan& plan, const QString& text) {
        set(plan, text);
        return Result<>();
    };
}

} // namespace

QWidget* make_form_card(Workspace& workspace, const QString& title,
                        const std::function<void(PlanForm&)>& fill) {
    auto* form = new PlanForm(workspace);
    fill(*form);
    return make_card(column({make_label(title, "title"), form}));
}

NumberBox* optional_number(double most, int decimals, const QString& none, const QString& unit) {
    auto* box = new NumberBox(0, most, decimals, unit);
    box->allow_none(none);
    return box;
}

decltype(TableColumn::hint) fixed_hint(const QString& text) {
    return [text](const TableRow&) { return text; };
}

decltype(TableColumn::choices) fixed_choices(const QStringList& choices) {
    return [choices] { return choices; };
}

PlanForm::PlanForm(Workspace& workspace, Subject subject)
    : workspace_(workspace), document_(workspace.document()),
      subject_(subject ? std::move(subject) : [](const Plan&) { return NodeId::None; }),
      layout_(column({}, 6)) {
    layout_->setAlignment(Qt::AlignTop);
    setLayout(layout_);
    connect(&document_, &Document::changed, this, [this] {
        const bool applies = subject_(document_.plan()).has_value();
        if (parentWidget() != nullptr && applies == isHidden()) {
            setVisible(applies);
        }
        invalidate();
    });
    connect(&document_, &Document::faults_changed, this, &PlanForm::show_faults);
}

PlanForm::Subject PlanForm::chosen(const Document& document,
                                   const std::function<bool(const Node&)>& is_wanted) {
    return [&document, is_wanted](const Plan& plan) {
        return is_wanted(document.chosen_in(plan)) ? std::optional(document.chosen_id()) : std::nullopt;
    };
}

void PlanForm::refresh() {
    if (subject_(document_.plan())) {
        for (const auto& [line, conditions] : conditions_) {
            line->setVisible(
                std::ranges::all_of(std::views::reverse(conditions),
                                    [&](const Get<bool>& wanted) { return wanted(document_.plan()); }));
        }
        for (const auto& show : shows_) {
            show(document_.plan());
        }
        show_faults();
    }
}

bool PlanForm::FaultPlace::is_for(const QString& key) const {
    static const QRegularExpression index(R"(\[\d+\])");
    const QString plain = QString(key).remove(index);
    return std::ranges::any_of(
        keys, [&](const QString& own) { return plain == own || plain.startsWith(own + '.'); });
}

void PlanForm::show_faults() {
    const std::optional<NodeId> subject = isVisible() ? subject_(document_.plan()) : std::nullopt;
    if (!subject) {
        return;
    }
    for (const FaultPlace& place : faults_) {
        const auto fault = std::ranges::find_if(document_.faults(), [&](const Diagnostic& each) {
            return each.node == subject && place.is_for(each.key);
        });
        const bool is_faulty = fault != document_.faults().end() && place.widget->isVisibleTo(this);
        show_text(*place.label, is_faulty ? fault->message : QString());
        if (place.widget->property("role") != "title") {
            set_role(*place.widget, is_faulty ? "fault" : "");
        }
    }
}

QWidget* PlanForm::widget_for(const FieldId& field) const {
    QWidget* found = nullptr;
    for (const FaultPlace& place :
         subject_(document_.plan()) == field.node ? faults_ : std::vector<FaultPlace>()) {
        found =
            place.is_for(field.key) && (found == nullptr || !found->isVisibleTo(this)) ? place.widget : found;
    }
    return found;
}

void PlanForm::add_fault_place(const Field& field, QWidget& widget) {
    QLabel* label = make_paragraph({}, "fault");
    label->setObjectName(QString(field.key) + "_fault");
    layout_->addWidget(label);
    label->hide();
    faults_.push_back({{field.key}, &widget, label});
}

void PlanForm::edit(const Field& field, const std::function<void(Plan&)>& change) {
    if (subject_(document_.plan())) {
        document_.edit(field.label, change);
    }
}

ValueNames PlanForm::value_names() const {
    return [&data = workspace_.data()] { return data.value_names(); };
}

std::function<void(const QString&)> PlanForm::bind(const Field& field, QWidget& widget,
                                                   const Get<QString>& get, const Parse<QString>& parse,
                                                   const std::function<void(const QString&)>& fill) {
    named(&widget, field.key, field.label);
    add_fault_place(field, widget);
    const auto wanted = [=, this](const Plan& plan) {
        const FieldId id{*subject_(plan), field.key};
        const auto draft = document_.content()->drafts.find(id);
        return std::pair(id.node,
                         draft != document_.content()->drafts.end() ? draft->second.typed : get(plan));
    };
    // What the document had when the field last agreed with it. The field is refilled only if that changes,
    // so that typing is not overwritten.
    struct State {
        std::optional<std::pair<NodeId, QString>> agreed;
        bool is_typing = false;
    };
    const auto state = std::make_shared<State>();
    keep_showing([=](const Plan& plan) {
        if (const auto now = wanted(plan); std::exchange(state->agreed, now) != now && !state->is_typing) {
            fill(now.second);
        }
    });
    return [=, this](const QString& text) {
        if (const std::optional<NodeId> subject = subject_(document_.plan())) {
            const QScopedValueRollback typing(state->is_typing, true);
            document_.type({*subject, field.key}, field.label, text,
                           [&](Plan& plan) { return parse(plan, text); });
        }
    };
}

void PlanForm::add_row(QLayout* content) {
    layout_->addWidget(make_holder(content));
}

void PlanForm::add_labelled(const Field& field, QWidget* widget) {
    labels_.push_back(make_label(field.label));
    // Forms that stand under each other line up, unless one has a long label.
    int width = 116;
    for (const QLabel* label : labels_) {
        width = std::max(width, label->sizeHint().width() + 8);
    }
    for (QLabel* label : labels_) {
        label->setFixedWidth(width);
    }
    add_row(row({labels_.back(), {widget, 1000}, Spacer()}, 0));
}

QLineEdit* PlanForm::add_line(const Field& field, const Get<QString>& get, const Parse<QString>& parse) {
    QLineEdit* line = make_plan_line(field.key, field.label, field.hint);
    add_labelled(field, line);
    complete_placeholders(*line, value_names());
    connect(line, &QLineEdit::textEdited, this,
            bind(field, *line, get, parse, [line](const QString& text) { line->setText(text); }));
    return line;
}

QLineEdit* PlanForm::add_line(const Field& field, const Binding<QString>& text) {
    return add_line(field, text.get, as_typed(text.set));
}

void PlanForm::add_code(const Field& field, CodeEditor::Language language, const Binding<QString>& text) {
    auto* editor = new CodeEditor(field.key, field.label, language);
    editor->setPlaceholderText(field.hint);
    layout_->addWidget(editor, 1);
    if (language == CodeEditor::Language::Data) {
        complete_placeholders(*editor, value_names());
    }
    const auto shown = std::make_shared<QString>();
    const auto take =
        bind(field, *editor, text.get, as_typed(text.set), [editor, shown](const QString& code) {
            const QSignalBlocker quiet(editor);
            editor->setPlainText(code);
            *shown = editor->code();
        });
    // Colouring the text counts as a change too, and must not rewrite the line ends that the editor cannot
    // show.
    connect(editor, &QPlainTextEdit::textChanged, this, [editor, shown, take] {
        if (const QString code = editor->code(); std::exchange(*shown, code) != code) {
            take(code);
        }
    });
}

void PlanForm::add_file(const Field& field, const Binding<QString>& path) {
    add_file_chooser(*add_line(
        field, path.get, as_typed([set = path.set](Plan& plan, const QString& text) {
            set(plan, text.trimmed().isEmpty() ? QString() : QFileInfo(text.trimmed()).absoluteFilePath());
        })));
}

RowTable* PlanForm::add_table(const Field& field, std::vector<TableColumn> columns, const Get<TableRows>& get,
                              const Parse<TableRows>& parse, const QString& remark_title) {
    auto* table = new RowTable(field.key, field.label, std::move(columns), value_names(), remark_title);
    layout_->addWidget(table);
    const auto take = bind(
        field, *table, [get](const Plan& plan) { return text_of_rows(get(plan)); },
        [parse](Plan& plan, const QString& text) { return parse(plan, rows_of_text(text)); },
        [table](const QString& text) { table->set_rows(rows_of_text(text)); });
    connect(table, &RowTable::edited, this, [table, take] { take(text_of_rows(table->rows())); });
    return table;
}

void PlanForm::add_number_box(const Field& field, NumberBox* box,
                              const Binding<std::optional<double>>& number) {
    named(box, field.key, field.label)->setToolTip(field.hint);
    box->setAlignment(Qt::AlignLeft);
    box->setMaximumWidth(widest_short_field);
    add_labelled(field, box);
    add_fault_place(field, *box);
    keep_showing([=](const Plan& plan) { box->show_value(number.get(plan)); });
    connect(box, &NumberBox::valueChanged, this,
            [=, this] { edit(field, [&](Plan& plan) { number.set(plan, box->optional_value()); }); });
}

void PlanForm::add_combo_box(const Field& field, const QStringList& options, const Binding<int>& index) {
    auto* box = named(new QComboBox, field.key, field.label);
    box->addItems(options);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMaximumWidth(widest_short_field);
    box->setToolTip(field.hint);
    add_labelled(field, box);
    add_fault_place(field, *box);
    keep_showing([=](const Plan& plan) { box->setCurrentIndex(index.get(plan)); });
    connect(box, &QComboBox::activated, this,
            [=, this](int chosen) { edit(field, [&](Plan& plan) { index.set(plan, chosen); }); });
}

void PlanForm::add_choice(const Field& field, const QStringList& options,
                          const Binding<std::optional<bool>>& choice) {
    add_combo_box(
        field, options,
        {[get = choice.get](const Plan& plan) { return get(plan) ? 1 + static_cast<int>(*get(plan)) : 0; },
         [set = choice.set](Plan& plan, int index) {
             set(plan, index == 0 ? std::nullopt : std::optional(index == 2));
         }});
}

void PlanForm::add_flag(const Field& field, const Binding<bool>& flag) {
    auto* box = named(new QCheckBox(field.label), field.key, field.label);
    box->setToolTip(field.hint);
    layout_->addWidget(box);
    add_fault_place(field, *box);
    keep_showing([=](const Plan& plan) { box->setChecked(flag.get(plan)); });
    connect(box, &QCheckBox::clicked, this,
            [=, this](bool on) { edit(field, [&](Plan& plan) { flag.set(plan, on); }); });
}

void PlanForm::add_note(const QString& text) {
    layout_->addWidget(make_paragraph(text, "caption"));
}

void PlanForm::only_while(const Get<bool>& wanted, const std::function<void()>& add) {
    const int first = layout_->count();
    const std::size_t first_show = shows_.size();
    add();
    for (int line = first; line < layout_->count(); ++line) {
        // A fault's label shows itself.
        if (QWidget* widget = layout_->itemAt(line)->widget(); !widget->objectName().endsWith("_fault")) {
            conditions_[widget].push_back(wanted);
        }
    }
    // Their fields are read only while they are shown, so they may rely on `wanted`.
    const std::vector inner(shows_.begin() + static_cast<std::ptrdiff_t>(first_show), shows_.end());
    shows_.resize(first_show);
    keep_showing([wanted, inner](const Plan& plan) {
        for (const auto& show : wanted(plan) ? inner : decltype(inner)()) {
            show(plan);
        }
    });
}

} // namespace kneepoint
