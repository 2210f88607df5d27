#pragma once

#include "ui/kit/completion.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace kneepoint {

/// One text for each column. Any further ones are not shown, and stay with their row.
using TableRow = QStringList;
using TableRows = QList<TableRow>;

struct TableColumn {
    enum class Kind {
        Text,
        /// Text in which `${` offers the names of values.
        Template,
        File,
        /// The cell holds the index of one of `choices`.
        Choice,
        /// Text, for which `choices` are offered. A new row has the first.
        OpenChoice
    };

    QString title;
    Kind kind = Kind::Text;
    /// Its share of the width.
    int stretch = 2;
    std::function<QStringList()> choices;
    /// The placeholder, which may depend on the row. Nothing where the row has no use for the cell.
    std::function<std::optional<QString>(const TableRow&)> hint;
    /// It is on a second line, which the user opens.
    bool is_extra = false;
};

/// What is said beside a row.
struct RowRemark {
    QString text;
    /// One of the style sheet's looks for a label.
    const char* role = "muted";
};

/// Rows of fields that are edited in place. The last row is always empty, and typing in it adds another. A
/// field's object name is the table's, its row's number and its column's, as in `headers_0_1`.
class RowTable : public QWidget {
    Q_OBJECT

public:
    /// With a `remark_title`, the rows end in remarks.
    RowTable(const char* name, const QString& accessible_name, std::vector<TableColumn> columns,
             ValueNames names, const QString& remark_title = {});

    /// Without the rows that have no text.
    TableRows rows() const;
    void set_rows(const TableRows& rows);
    /// As if the user had typed it. Its first text then has the focus.
    void append(const TableRow& row);
    /// One for each of `rows`.
    void set_remarks(const std::vector<RowRemark>& remarks);

signals:
    void edited();

private:
    struct Line {
        QWidget* holder = nullptr;
        QWidget* extras = nullptr;
        std::vector<QWidget*> cells;
        QPushButton* more = nullptr;
        QPushButton* remove = nullptr;
        QLabel* remark = nullptr;
        QStringList hidden;
    };

    void add_line();
    QWidget* make_cell(std::size_t line, std::size_t column);
    TableRow row_of(const Line& line) const;
    bool has_text(const Line& line) const;
    void fill(Line& line, const TableRow& row);
    void adapt(Line& line);
    void take_edit(std::size_t line);
    void remove(std::size_t line);

    std::vector<TableColumn> columns_;
    ValueNames names_;
    bool has_remarks_;
    /// Those past `used_` are hidden, and kept for later.
    std::vector<Line> lines_;
    std::size_t used_ = 0;
};

} // namespace kneepoint
