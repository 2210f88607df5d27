#include "ui/compare/numbers_panel.h"

#include "ui/kit/file_dialogs.h"
#include "ui/kit/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QFileInfo>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>

namespace kneepoint {

NumbersPanel::NumbersPanel()
    : ComparePanel("numbers_"), list_(named(new QListWidget, "sources", tr("Datasets"))),
      columns_(named(new QLineEdit, "numbers_columns", tr("Columns"))),
      only_(named(new QLineEdit, "numbers_only", tr("Benchmarks"))),
      decimal_(named(new QComboBox, "numbers_decimal", tr("Decimal mark"))),
      confidence_(make_confidence_box("numbers_confidence")),
      paired_(named(new QCheckBox(tr("Paired, by their order")), "numbers_paired", tr("Paired"))),
      higher_(named(new QCheckBox(tr("Higher is better")), "numbers_higher", tr("Higher is better"))) {
    QPushButton* files =
        make_button("add_files", tr("Add files…"), tr("Numbers, a table, or JMH or bench results"));
    QPushButton* paste = make_button("paste_numbers", tr("Paste numbers…"));
    QPushButton* first = make_link("make_baseline", tr("Make baseline"));
    QPushButton* remove = make_link("remove_source", tr("Remove"));
    columns_->setPlaceholderText(tr("names or numbers"));
    only_->setPlaceholderText(tr("part of a JMH name"));
    decimal_->addItems({tr("Automatic"), tr("Point"), tr("Comma")});
    decimal_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setTextElideMode(Qt::ElideMiddle);
    auto* form = new QFormLayout;
    form->setVerticalSpacing(4);
    for (QWidget* field : std::initializer_list<QWidget*>{columns_, only_, decimal_, confidence_}) {
        form->addRow(field->accessibleName(), field);
    }
    lay_out(column({make_label(tr("Datasets, the baseline first"), "title"),
                    row({files, paste}),
                    {list_, 1},
                    row({first, Spacer(), remove}),
                    form,
                    paired_,
                    higher_},
                   6));

    connect(files, &QPushButton::clicked, this, [this] {
        for (const QString& path : ask_files_to_open(this, tr("Add files"))) {
            add({path});
        }
    });
    connect(paste, &QPushButton::clicked, this, &NumbersPanel::paste);
    const auto take_chosen = [this](bool to_front) {
        if (const int index = list_->currentRow(); index >= 0) {
            std::unique_ptr<QListWidgetItem> item(list_->takeItem(index));
            std::rotate(sources_.begin(), sources_.begin() + index, sources_.begin() + index + 1);
            to_front ? list_->insertItem(0, item.release()) : void(sources_.erase(sources_.begin()));
            refresh();
        }
    };
    connect(first, &QPushButton::clicked, this, [take_chosen] { take_chosen(true); });
    connect(remove, &QPushButton::clicked, this, [take_chosen] { take_chosen(false); });
    for (const QLineEdit* line : {columns_, only_}) {
        connect(line, &QLineEdit::textEdited, this, &NumbersPanel::refresh);
    }
    for (const QComboBox* box : {decimal_, confidence_}) {
        connect(box, &QComboBox::activated, this, &NumbersPanel::refresh);
    }
    connect(confidence_->lineEdit(), &QLineEdit::editingFinished, this, &NumbersPanel::refresh);
    for (const QCheckBox* box : {paired_, higher_}) {
        connect(box, &QCheckBox::clicked, this, &NumbersPanel::refresh);
    }
    refresh();
}

void NumbersPanel::add(const Source& source) {
    if (!source.text) {
        emit file_added(source.name);
    }
    sources_.push_back(source);
    list_->addItem(QFileInfo(source.name).fileName());
    list_->setCurrentRow(list_->count() - 1);
    list_->currentItem()->setToolTip(as_html(source.name));
    refresh();
}

void NumbersPanel::paste() {
    QDialog dialog(this);
    dialog.setWindowTitle(tr("Paste numbers"));
    auto* name = named(new QLineEdit(tr("Pasted %1").arg(pasted_ + 1)), "pasted_name", tr("Name"));
    QPlainTextEdit* text = make_text_box("pasted_text", tr("Numbers"),
                                         tr("One per line, cells from a spreadsheet, or JMH's table"));
    text->setMinimumSize(440, 260);
    auto* form = new QFormLayout(&dialog);
    form->addRow(name->accessibleName(), name);
    form->addRow(text);
    form->addRow(make_dialog_buttons(dialog, tr("Add")));
    text->setFocus();
    if (dialog.exec() == QDialog::Accepted) {
        ++pasted_;
        add({name->text().simplified().replace('/', ' '), text->toPlainText()});
    }
}

void NumbersPanel::refresh() {
    findChild<QWidget*>("make_baseline")->setEnabled(sources_.size() > 1);
    findChild<QWidget*>("remove_source")->setEnabled(!sources_.empty());
    if (sources_.empty()) {
        show_now(
            {{{tr("Do these measurements differ?"),
               tr("Add files or paste numbers: one per line, a table's column, or JMH results. Each value "
                  "should be a whole iteration or run, not one request.")}}});
        return;
    }
    SourceOptions reading{{columns_->text().split(QRegularExpression("[,;]"), Qt::SkipEmptyParts)},
                          only_->text().trimmed()};
    if (decimal_->currentIndex() > 0) {
        reading.numbers.decimal_mark = decimal_->currentIndex() == 1 ? '.' : ',';
    }
    compute(
        [sources = sources_, reading,
         options = CompareOptions{confidence_in(*confidence_), paired_->isChecked(), higher_->isChecked()}] {
            const auto comparison = compare_sources(sources, reading, options);
            return comparison ? findings_of(*comparison) : findings_of(comparison.error());
        });
}

} // namespace kneepoint
