#pragma once

#include <QStringList>

namespace kneepoint {

/// Cells for people, which a terminal and the window show alike.
struct TextTable {
    QStringList header;
    QList<QStringList> rows;
    /// How many of the first columns are text. The others are figures, and are aligned to the right.
    int text_columns = 1;
};

QString aligned(const TextTable& table);

} // namespace kneepoint
