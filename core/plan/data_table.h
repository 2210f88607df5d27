#pragma once

#include "core/plan/plan.h"

#include <deque>
#include <map>

namespace kneepoint {

/// One CSV file, in about the memory that it takes on disk.
struct DataTable {
    QStringList columns;
    /// The cells in UTF-8, row by row, and where each ends. Every row is as long as `columns`.
    QByteArray text;
    std::deque<std::uint32_t> ends;
    /// For each number of cells that falls short of `columns`, the first line with that many.
    std::map<qsizetype, qint64> short_lines;
    /// Sentences on what was left out or changed, and may not have been meant so. They quote no cell.
    QStringList warnings;

    std::size_t rows() const { return columns.isEmpty() ? 0 : ends.size() / columns.size(); }
    QString cell(std::size_t row, std::size_t column) const {
        return QString::fromUtf8(bytes_of(row, column));
    }

    QByteArrayView bytes_of(std::size_t row, std::size_t column) const {
        const std::size_t index = row * columns.size() + column;
        const std::uint32_t from = index == 0 ? 0 : ends[index - 1];
        return QByteArrayView(text).sliced(from, ends[index] - from);
    }
};

/// Errors name the file and the line.
Result<DataTable> read_data_table(const DataSource& source);

/// Fails if a row ends before this column, which would then be sent empty.
Result<> check_column(const DataTable& table, qsizetype column, const DataSource& source);

} // namespace kneepoint
