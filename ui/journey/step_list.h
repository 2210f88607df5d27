#pragma once

#include "core/base/node_id.h"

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
    /// `change` gives the step to show afterwards.
    QWidget* make_action(const char* name, const QString& text, const QString& what, const QKeySequence& key,
                         const std::function<NodeId(Plan&, NodeId chosen)>& change);
    void refresh();

    Document& document_;
    QTreeWidget* tree_;
    /// The text and the step of each of the tree's items. A heading has no step.
    std::vector<std::pair<QString, NodeId>> outline_;
};

} // namespace kneepoint
