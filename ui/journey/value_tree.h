#pragma once

#include "ui/journey/response_values.h"

#include <QTreeWidget>

namespace kneepoint {

/// The values of a response. A list or an object gets its rows only when it is opened.
class ValueTree : public QTreeWidget {
    Q_OBJECT

public:
    ValueTree(const char* name, const QString& accessible_name);

    /// What the values point into must stay until the next call. `secrets` are masked.
    void show_values(const std::vector<ResponseValue>& values, const QStringList& secrets);
    /// Goes to the next name or value that contains the text, or with `from_current` stays if the current one
    /// does.
    bool find_next(const QString& text, bool from_current);

signals:
    void menu_asked(const ResponseValue& value, QPoint screen_position);

private:
    class Row;

    void add_rows(QTreeWidgetItem& parent, const std::vector<ResponseValue>& values);
    /// Adds rows up to at least `count`.
    void open(Row& row, std::size_t count);
    void ask_for_menu(QTreeWidgetItem* item, QPoint position);
    void keyPressEvent(QKeyEvent* event) override;

    QStringList secrets_;
};

} // namespace kneepoint
