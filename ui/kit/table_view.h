#pragma once

#include "core/report/text_table.h"

#include <QTableWidget>

namespace kneepoint {

/// Shows a TextTable at its full height, and hides where that has no rows. Ctrl+C copies it.
class TableView : public QTableWidget {
public:
    TableView(const char* name, const QString& accessible_name);

    void show_table(const TextTable& table);

private:
    void keyPressEvent(QKeyEvent* event) override;

    TextTable table_;
};

} // namespace kneepoint
