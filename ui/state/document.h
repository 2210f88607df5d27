#pragma once

#include "core/plan/scenarios.h"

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
    bool has_unkept_work() const { return is_modified() && (!path_.isEmpty() || plan_ != last_run_); }
    QUndoStack& undo_stack() { return undo_stack_; }

    /// The request that the top bar and the Requests page show, as an index for `request_at`.
    std::size_t request_index() const { return request_index_; }
    const Request& request() const { return request_at(shown_, request_index_); }
    std::size_t scenario_index() const { return scenario_of(shown_, request_index_); }
    void choose_request(std::size_t index);
    /// Whether another request may be shown. Not while a field has invalid text, which would be lost: this
    /// then emits `held_up`.
    bool may_turn();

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

signals:
    void changed();
    void replaced();
    /// Another plan or another request is shown, so any half-typed text must be discarded.
    void turned();
    void input_refused();
    void held_up(const kneepoint::Error& fault);
    /// A field should take this text as if it were typed.
    void input_recovered(const QString& field, const QString& text);

private:
    class Edit;

    void apply(Plan plan);

    Plan plan_;
    Plan shown_;
    Plan saved_;
    std::optional<Plan> last_run_;
    QString name_;
    QString path_;
    std::size_t request_index_ = 0;
    QUndoStack undo_stack_;
};

} // namespace kneepoint
