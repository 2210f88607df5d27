#pragma once

#include "core/plan/plan.h"

namespace kneepoint {

/// A plan's CSV data.
struct DataTable {
    QStringList columns;
    /// Row by row, each as long as `columns`.
    std::vector<QString> cells;

    std::size_t rows() const { return columns.isEmpty() ? 0 : cells.size() / columns.size(); }
};

/// An empty table where the plan names no file. Errors name the file and the line.
Result<DataTable> read_data_table(const DataSource& source);

} // namespace kneepoint
