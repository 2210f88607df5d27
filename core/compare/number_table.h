#pragma once

#include "core/compare/dataset.h"

namespace kneepoint {

struct NumberOptions {
    /// Column names, or numbers from 1. Each gives a dataset.
    QStringList columns;
    /// What the decimal mark is, where the values alone cannot tell.
    std::optional<QChar> decimal_mark;
};

/// Reads numbers as ministat takes them, or as a table with a header. Errors name `place` and the line.
Result<std::vector<Dataset>> read_numbers(const QString& text, const QString& name, const QString& place,
                                          const NumberOptions& options);

} // namespace kneepoint
