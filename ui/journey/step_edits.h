#pragma once

#include "core/plan/tree_edits.h"

#include <QCoreApplication>

namespace kneepoint {

class Document;

/// The gestures on the tree of steps, each as one undo step. They give the nodes to choose afterwards, or say
/// why the plan cannot be changed so.
class StepEdits {
    Q_DECLARE_TR_FUNCTIONS(StepEdits)

public:
    using Ids = std::vector<NodeId>;
    enum class Direction { Up, Down, Out, In };

    explicit StepEdits(Document& document) : document_(document) {}

    Result<Ids> add(Node step, TreePlace place);
    Result<Ids> add_scenario();
    /// Puts the steps within `holder`, which takes the place of the first.
    Result<Ids> wrap(const Ids& steps, const Node& holder);
    Result<Ids> duplicate(const Ids& nodes);
    Result<Ids> remove(const Ids& nodes);
    Result<Ids> switch_on_or_off(const Ids& nodes);
    Result<Ids> move(const Ids& steps, TreePlace place);
    Result<Ids> move(const Ids& nodes, Direction direction);
    /// A scenario, the set-up or a branch stands for its steps.
    void copy(const Ids& nodes);
    /// Takes steps as JSON, from the clipboard.
    Result<Ids> paste(TreePlace place);

private:
    Result<Ids> change(const QString& name, const std::function<Ids(Plan&)>& edit);
    Node new_request(Node step = {}) const;

    Document& document_;
    /// What was last copied from a plan that the user wrote or has agreed to.
    QString trusted_copy_;
};

} // namespace kneepoint
