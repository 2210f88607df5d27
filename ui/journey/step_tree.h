#pragma once

#include "ui/journey/step_edits.h"
#include "ui/kit/page.h"

#include <set>

class QMenu;
class QTreeView;

namespace kneepoint {

class StepModel;
class Workspace;

/// The tree of steps, with its menus and its keys.
class StepTree : public Page {
    Q_OBJECT

public:
    explicit StepTree(Workspace& workspace);

    /// Turns to the tree, and gives it the focus.
    void go_to();

signals:
    /// The chosen node's fields should get the focus.
    void edit_asked();
    /// Its requests go at `place`.
    void curl_pasted(const QString& command, TreePlace place);
    void import_asked();
    void recording_asked();

private:
    void refresh() override;
    QMenu* make_add_menu();
    void add_actions(QMenu& add_menu);
    void paste();
    /// Shows the outcome of an edit.
    void take(const Result<StepEdits::Ids>& edited);
    void select(const StepEdits::Ids& nodes);
    StepEdits::Ids selection() const;
    /// Within the chosen node if that is open and holds steps, and otherwise after it.
    TreePlace insertion_place() const;

    Workspace& workspace_;
    Document& document_;
    StepEdits edits_;
    StepModel* model_;
    QTreeView* view_;
    std::set<NodeId> collapsed_;
    bool is_selecting_ = false;
};

} // namespace kneepoint
