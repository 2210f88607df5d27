#pragma once

#include "core/plan/plan.h"

#include <map>

namespace kneepoint {

/// A plan's CSV data.
struct DataTable {
    QStringList columns;
    /// Row by row, each as long as `columns`.
    std::vector<QString> cells;
    /// For each number of cells that falls short of `columns`, the first line with that many.
    std::map<qsizetype, qint64> short_lines;
    /// Sentences on what was left out or changed, and may not have been meant so. They quote no cell.
    QStringList warnings;

    std::size_t rows() const { return columns.isEmpty() ? 0 : cells.size() / columns.size(); }
};

/// An empty table where the plan names no file. Errors name the file and the line.
Result<DataTable> read_data_table(const DataSource& source);

/// Fails if a row ends before this column, which would then be sent empty.
Result<> check_column(const DataTable& table, qsizetype column, const DataSource& source);

} // namespace kneepoint
