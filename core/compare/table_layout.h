#pragma once

#include "core/base/csv_reader.h"

#include <optional>
#include <string>

namespace kneepoint {

/// How a text of numbers falls into rows and columns, and where its numbers begin.
struct TableLayout {
    /// A separator that no text holds.
    static constexpr char one_column = '\x1f';

    /// Without comments.
    QByteArray bytes;
    char separator = ',';
    /// Columns parted by spaces, with no header: the first is meant.
    bool is_ministat = false;
    /// Each line may be one number with spaces between its thousands, or two columns.
    bool grouped_by_spaces = false;
    std::vector<std::string> header;
    /// The first that holds a number.
    std::vector<std::string> first_row;
    qint64 header_line = 0;
    qint64 first_line = 0;

    void each_row(const std::function<void(const CsvReader::Row&)>& on_row,
                  std::size_t max_bytes = SIZE_MAX) const;
    QString title_of(std::size_t column) const;
};

/// Nothing where the text does not begin with numbers, below a few titles. `has_columns` says that the user
/// has named some.
std::optional<TableLayout> find_layout(QString text, bool has_columns);

bool has_number(const std::vector<std::string>& fields);

} // namespace kneepoint
