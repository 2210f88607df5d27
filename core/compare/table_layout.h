#pragma once

#include "core/base/csv_reader.h"

#include <optional>
#include <string>

namespace kneepoint {

/// How a text of numbers is divided into rows and columns, and where its numbers begin.
struct TableLayout {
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

bool has_number(const std::vector<std::string>& fields);

} // namespace kneepoint
