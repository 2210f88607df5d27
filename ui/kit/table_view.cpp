#include "ui/kit/table_view.h"

#include "ui/kit/widgets.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>

namespace kneepoint {
namespace {

constexpr int row_height = 24;

} // namespace

TableView::TableView(const char* name, const QString& accessible_name) {
    named(this, name, accessible_name);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(row_height);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setMaximumSectionSize(380);
    setTextElideMode(Qt::ElideMiddle);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setEditTriggers(NoEditTriggers);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    hide();
}

void TableView::show_table(const TextTable& table) {
    table_ = table;
    setVisible(!table.rows.isEmpty());
    setColumnCount(static_cast<int>(table.header.size()));
    setRowCount(static_cast<int>(table.rows.size()));
    setHorizontalHeaderLabels(table.header);
    for (int place = 0; place < columnCount(); ++place) {
        const Qt::Alignment side =
            Qt::AlignVCenter | (place < table.text_columns ? Qt::AlignLeft : Qt::AlignRight);
        horizontalHeaderItem(place)->setTextAlignment(side);
        for (int line = 0; line < rowCount(); ++line) {
            if (item(line, place) == nullptr) {
                setItem(line, place, new QTableWidgetItem);
            }
            item(line, place)->setText(table.rows[line].value(place));
            item(line, place)->setTextAlignment(side);
            item(line, place)
                ->setToolTip(item(line, place)->text().size() > 40 ? as_html(item(line, place)->text())
                                                                   : QString());
        }
        setColumnWidth(place,
                       std::max(sizeHintForColumn(place) + 14, horizontalHeader()->sectionSizeHint(place)));
    }
    setFixedHeight(horizontalHeader()->sizeHint().height() + row_height * rowCount() + 10);
}

void TableView::keyPressEvent(QKeyEvent* event) {
    event->matches(QKeySequence::Copy) ? QGuiApplication::clipboard()->setText(aligned(table_))
                                       : QTableWidget::keyPressEvent(event);
}

} // namespace kneepoint
