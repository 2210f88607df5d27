#include "ui/kit/row_table.h"

#include "ui/kit/file_dialogs.h"
#include "ui/kit/widgets.h"

#include <QComboBox>
#include <QLineEdit>

namespace kneepoint {
namespace {

constexpr int row_button_width = 26;
constexpr int remark_stretch = 3;

/// Its choices may change, so it asks for them whenever it gets the focus.
class OpenChoiceBox final : public QComboBox {
public:
    explicit OpenChoiceBox(std::function<QStringList()> choices) : choices_(std::move(choices)) {
        setLineEdit(make_plan_line("", {}));
        setInsertPolicy(NoInsert);
        setCompleter(nullptr);
    }

private:
    void focusInEvent(QFocusEvent* event) override {
        const QSignalBlocker quiet(this);
        const QString text = currentText();
        if (event->reason() != Qt::PopupFocusReason) {
            clear();
            addItems(choices_());
            setCurrentIndex(findText(text));
            setEditText(text);
        }
        QComboBox::focusInEvent(event);
    }

    std::function<QStringList()> choices_;
};

/// Takes exactly its share of a row, so that the rows line up.
template <typename Widget>
Widget* sharing_width(Widget* widget) {
    widget->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    return widget;
}

QPushButton* make_row_button(const QString& name, const QString& sign, const QString& purpose) {
    QPushButton* button = named(make_link("", sign, purpose), qPrintable(name), purpose);
    button->setFixedWidth(row_button_width);
    QSizePolicy policy = button->sizePolicy();
    policy.setRetainSizeWhenHidden(true);
    button->setSizePolicy(policy);
    return button;
}

} // namespace

RowTable::RowTable(const char* name, const QString& accessible_name, std::vector<TableColumn> columns,
                   ValueNames names, const QString& remark_title)
    : columns_(std::move(columns)), names_(std::move(names)), has_remarks_(!remark_title.isEmpty()) {
    named(this, name, accessible_name);
    QBoxLayout* heading = row({}, 4);
    const auto add_title = [&](const QString& title, int stretch) {
        QLabel* label = sharing_width(make_label(title, "caption"));
        label->setIndent(4);
        heading->addWidget(label, stretch);
    };
    for (const TableColumn& each : columns_) {
        if (!each.is_extra) {
            add_title(each.title, each.stretch);
        }
    }
    if (has_remarks_) {
        add_title(remark_title, remark_stretch);
    }
    heading->addSpacing((std::ranges::any_of(columns_, &TableColumn::is_extra) ? 2 : 1) *
                        (row_button_width + 4));
    setLayout(column({heading}, 4));
    set_rows({});
    setFocusProxy(lines_.front().cells.front());
}

QWidget* RowTable::make_cell(std::size_t line, std::size_t column) {
    const TableColumn& spec = columns_[column];
    const auto take = [this, line] { take_edit(line); };
    if (spec.kind == TableColumn::Kind::Choice) {
        auto* box = new QComboBox;
        box->addItems(spec.choices());
        connect(box, &QComboBox::activated, this, take);
        return box;
    }
    if (spec.kind == TableColumn::Kind::OpenChoice) {
        auto* box = new OpenChoiceBox(spec.choices);
        connect(box, &QComboBox::editTextChanged, this, take);
        return box;
    }
    QLineEdit* field = make_plan_line("", {});
    connect(field, &QLineEdit::textEdited, this, take);
    if (spec.kind == TableColumn::Kind::Template) {
        complete_placeholders(*field, names_);
    }
    if (spec.kind == TableColumn::Kind::File) {
        add_file_chooser(*field);
    }
    return field;
}

void RowTable::add_line() {
    const std::size_t index = lines_.size();
    const QString name = QString("%1_%2_").arg(objectName()).arg(index);
    Line line;
    QBoxLayout* first = row({}, 4);
    QBoxLayout* second = row({16}, 4);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        const TableColumn& spec = columns_[i];
        line.cells.push_back(
            named(sharing_width(make_cell(index, i)), qPrintable(name + QString::number(i)),
                  tr("%1, row %2: %3").arg(accessibleName(), QString::number(index + 1), spec.title)));
        spec.is_extra ? second->addLayout(
                            column({sharing_width(make_label(spec.title, "caption")), line.cells.back()}, 1),
                            spec.stretch)
                      : first->addWidget(line.cells.back(), spec.stretch);
    }
    if (has_remarks_) {
        line.remark = named(sharing_width(make_line_label()), qPrintable(name + "remark"), {});
        line.remark->setIndent(4);
        first->addWidget(line.remark, remark_stretch);
    }
    line.extras = make_holder(second);
    if (second->count() > 1) {
        second->setContentsMargins(0, 0, 2 * (row_button_width + 4), 6);
        line.more = make_row_button(name + "more", "⋯", tr("More settings of this row"));
        line.more->setCheckable(true);
        connect(line.more, &QPushButton::toggled, line.extras, &QWidget::setVisible);
        first->addWidget(line.more);
    }
    line.remove = make_row_button(name + "remove", "✕", tr("Remove this row (Ctrl+−)"));
    // Tab goes from cell to cell.
    line.remove->setFocusPolicy(Qt::ClickFocus);
    connect(line.remove, &QPushButton::clicked, this, [this, index] { remove(index); });
    first->addWidget(line.remove);
    line.holder = make_holder(column({first, line.extras}, 2));
    line.extras->hide();
    line.holder
        ->addAction(QString(), Qt::CTRL | Qt::Key_Minus, this,
                    [this, index] {
                        if (has_text(lines_[index])) {
                            remove(index);
                        }
                    })
        ->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    layout()->addWidget(line.holder);

    // A new widget comes last of the whole window in the order of Tab.
    QWidget* previous = lines_.empty() ? nullptr : lines_.back().remove;
    const auto follow = [&](QWidget* next) {
        if (previous != nullptr && next != nullptr) {
            setTabOrder(previous, next);
        }
        previous = next != nullptr ? next : previous;
    };
    for (const bool extras : {false, true}) {
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            follow(columns_[i].is_extra == extras ? line.cells[i] : nullptr);
        }
        follow(extras ? line.remove : line.more);
    }
    lines_.push_back(line);
}

TableRow RowTable::row_of(const Line& line) const {
    TableRow texts;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        const auto* box = qobject_cast<const QComboBox*>(line.cells[i]);
        texts << (box == nullptr                                  ? line.cells[i]->property("text").toString()
                  : columns_[i].kind == TableColumn::Kind::Choice ? QString::number(box->currentIndex())
                                                                  : box->currentText());
    }
    return texts + line.hidden;
}

bool RowTable::has_text(const Line& line) const {
    return std::ranges::any_of(line.cells, [this](const QWidget* cell) {
        return cell->isEnabledTo(this) && !cell->property("text").toString().isEmpty();
    });
}

TableRows RowTable::rows() const {
    TableRows all;
    for (std::size_t i = 0; i < used_; ++i) {
        if (has_text(lines_[i])) {
            all << row_of(lines_[i]);
        }
    }
    return all;
}

void RowTable::fill(Line& line, const TableRow& row) {
    bool has_extras = false;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        const QString text = row.value(static_cast<qsizetype>(i));
        const QSignalBlocker quiet(line.cells[i]);
        if (auto* field = qobject_cast<QLineEdit*>(line.cells[i])) {
            field->setText(text);
            field->setCursorPosition(0);
        } else if (auto* box = qobject_cast<QComboBox*>(line.cells[i]);
                   columns_[i].kind == TableColumn::Kind::Choice) {
            box->setCurrentIndex(text.toInt());
        } else {
            box->setEditText(text.isEmpty() ? columns_[i].choices().value(0) : text);
            box->lineEdit()->setCursorPosition(0);
        }
        has_extras = has_extras || (columns_[i].is_extra && !text.isEmpty() &&
                                    (columns_[i].kind != TableColumn::Kind::Choice || text != "0"));
    }
    line.hidden = row.mid(std::ssize(columns_));
    if (line.more != nullptr) {
        line.more->setChecked(has_extras);
    }
    if (line.remark != nullptr) {
        line.remark->clear();
    }
    adapt(line);
}

void RowTable::adapt(Line& line) {
    const TableRow texts = row_of(line);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        if (columns_[i].hint) {
            const std::optional<QString> hint = columns_[i].hint(texts);
            line.cells[i]->setEnabled(hint.has_value());
            line.cells[i]->setProperty("placeholderText", hint.value_or(""));
        }
    }
    line.remove->setVisible(has_text(line));
}

void RowTable::set_rows(const TableRows& rows) {
    used_ = rows.size() + 1;
    while (lines_.size() < used_) {
        add_line();
    }
    for (std::size_t i = 0; i < lines_.size(); ++i) {
        if (i < used_) {
            fill(lines_[i], rows.value(static_cast<qsizetype>(i)));
        }
        lines_[i].holder->setVisible(i < used_);
    }
}

void RowTable::take_edit(std::size_t line) {
    adapt(lines_[line]);
    if (has_text(lines_[used_ - 1])) {
        if (lines_.size() == used_) {
            add_line();
        }
        fill(lines_[used_], {});
        lines_[used_++].holder->show();
    }
    emit edited();
}

void RowTable::remove(std::size_t line) {
    const auto before =
        std::ranges::count_if(lines_.begin(), lines_.begin() + static_cast<std::ptrdiff_t>(line),
                              [this](const Line& each) { return has_text(each); });
    TableRows kept = rows();
    kept.removeAt(before);
    lines_[before].cells.front()->setFocus();
    set_rows(kept);
    emit edited();
}

void RowTable::append(const TableRow& row) {
    set_rows(rows() << row);
    const std::vector<QWidget*>& cells = lines_[used_ - 2].cells;
    auto* first = qobject_cast<QLineEdit*>(*std::ranges::find_if(
        cells, [](const QWidget* cell) { return cell->inherits("QLineEdit") && cell->isEnabled(); }));
    reveal(*first);
    first->selectAll();
    emit edited();
}

void RowTable::set_remarks(const std::vector<RowRemark>& remarks) {
    for (std::size_t i = 0, next = 0; i < used_; ++i) {
        const RowRemark remark = has_text(lines_[i]) && next < remarks.size() ? remarks[next++] : RowRemark();
        lines_[i].remark->setText(remark.text);
        lines_[i].remark->setToolTip(remark.text.isEmpty() ? QString() : as_html(remark.text));
        set_role(*lines_[i].remark, remark.role);
    }
}

} // namespace kneepoint
