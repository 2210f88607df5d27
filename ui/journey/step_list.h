#pragma once

#include <QWidget>

class QTreeWidget;

namespace kneepoint {

class Document;
struct Plan;

/// The set-up and the scenarios with their steps, and the buttons that add, move and remove them.
class StepList : public QWidget {
    Q_OBJECT

public:
    explicit StepList(Document& document);

signals:
    /// Also emitted when another step is chosen.
    void outline_changed();

private:
    /// `change` gives the index of the request to show afterwards.
    QWidget* make_action(const char* name, const QString& text, const QString& what, const QKeySequence& key,
                         const std::function<std::size_t(Plan&, std::size_t chosen)>& change);
    void refresh();

    Document& document_;
    QTreeWidget* tree_;
    /// What the tree's items were made from.
    QStringList outline_;
};

} // namespace kneepoint
