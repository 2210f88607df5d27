#pragma once

#include "core/base/csv_reader.h"

#include <optional>
#include <string>

namespace kneepoint {

/// How a text of numbers is divided into rows and columns, and where its numbers begin.
struct TableLayout {
    struct TextRow {
        qint64 line = 0;
        std::vector<std::string> fields;
    };

    /// A separator that no text holds.
    static constexpr char one_column = '\x1f';

    /// The text, without comments.
    QByteArray bytes;
    char separator = ',';
    /// Columns are separated by spaces and have no header. As in ministat, the first is used.
    bool is_ministat = false;
    /// Each line may be one number with spaces between its thousands, or two columns.
    bool grouped_by_spaces = false;
    std::vector<std::string> header;
    /// A row under the header that gives the columns' units, or empty.
    std::vector<std::string> units;
    /// Every row above the first number, which includes the header and the units.
    std::vector<TextRow> rows_above;
    /// Those with a number in the first row, or in half of the first rows.
    std::vector<std::size_t> numeric_columns;
    /// Comments that begin with a digit, and so may be rows such as "#1,12.5".
    qsizetype numbers_in_comments = 0;
    /// The first row that holds a number.
    std::vector<std::string> first_row;
    qint64 header_line = 0;
    qint64 first_line = 0;

    void each_row(const std::function<void(const CsvReader::Row&)>& on_row,
                  std::size_t max_bytes = SIZE_MAX) const;
    QString title_of(std::size_t column) const;
};

/// Returns nothing unless numbers begin within the first few rows. `has_columns` says that the user has named
/// columns.
std::optional<TableLayout> find_layout(QString text, bool has_columns);

} // namespace kneepoint
