#pragma once

#include "core/plan/plan_load.h"
#include "core/plan/tree.h"

#include <QProcessEnvironment>
#include <QUndoStack>

namespace kneepoint {

/// The plan being edited, with its undo history and its file.
class Document : public QObject {
    Q_OBJECT

public:
    /// Includes the profile of a gesture that is under way.
    const Plan& plan() const { return shown_; }

    /// One undo step. With `merge`, it joins a step of the same name just before it, as typing does.
    void edit(const QString& name, const std::function<void(Plan&)>& change, bool merge = false);
    /// Shows a profile without recording an undo step. An empty `profile` restores the recorded one.
    void preview(const std::optional<Profile>& profile);

    /// Replaces the plan, and clears the undo history. `path` is empty for a plan with no file of its own.
    void replace(Plan plan, const QString& name, const QString& path = {});
    void mark_saved(const Plan& plan, const QString& path);
    /// Notes that a run has stored the plan, so closing loses nothing, unless the plan's own file is out of
    /// date.
    void mark_run() { last_run_ = plan_; }

    static QString untitled() { return tr("Untitled"); }
    const QString& name() const { return name_; }
    const QString& path() const { return path_; }
    bool is_modified() const { return plan_ != saved_; }
    bool has_unsaved_work() const { return is_modified() && (!path_.isEmpty() || plan_ != last_run_); }
    QUndoStack& undo_stack() { return undo_stack_; }

    /// The step that the address bar and the Requests page show. The plan always has it.
    NodeId chosen_id() const { return chosen_; }
    const Request& request() const { return chosen_in(shown_).request(); }
    /// The chosen step in this plan, or in a copy that is being edited.
    const Node& chosen_in(const Plan& plan) const { return *find_node(plan, chosen_); }
    Node& chosen_in(Plan& plan) const { return *find_node(plan, chosen_); }
    /// The chosen step's scenario, or the first one for a step of the set-up.
    std::size_t scenario_index() const { return scenario_index_of(shown_, chosen_).value_or(0); }
    /// For a scenario or the set-up, its first step is chosen.
    void choose(NodeId node);
    /// Whether another step may be shown. Not while a field has invalid text, which would be lost: this then
    /// emits `switch_blocked`.
    bool may_switch_step();

    struct InputFault {
        QString typed;
        QString message;

        bool operator==(const InputFault&) const = default;
    };
    /// Text on screen that the plan cannot hold, such as a header with no colon, by its field. It blocks
    /// running and saving.
    std::map<QString, InputFault> input_faults;
    /// Fails with the first of `input_faults`, if there is one.
    Result<> check_input() const;
    /// The process's environment, plus the secrets typed in for this plan. They are discarded with the plan,
    /// so they never reach another plan's host.
    QProcessEnvironment environment;
    /// The plan came from a file, and the user has not yet agreed to what it touches.
    bool is_received = false;

signals:
    void changed();
    void replaced();
    /// Another plan or another request is shown, so any half-typed text must be discarded.
    void step_switched();
    void input_refused();
    void switch_blocked(const kneepoint::Error& fault);
    /// A field should take this text as if it were typed.
    void input_recovered(const QString& field, const QString& text);

private:
    class Edit;

    void apply(Plan plan);

    Plan plan_ = make_plan({{Request()}});
    Plan shown_ = plan_;
    Plan saved_ = plan_;
    std::optional<Plan> last_run_;
    QString name_;
    QString path_;
    NodeId chosen_ = load_requests(plan_).front()->id;
    QUndoStack undo_stack_;
};

} // namespace kneepoint
