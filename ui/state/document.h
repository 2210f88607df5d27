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
    /// Shows a profile without recording it. Nothing goes back to the recorded one.
    void preview(const std::optional<Profile>& profile);

    /// Starts anew. `path` is empty for a plan with no file of its own.
    void replace(Plan plan, const QString& name, const QString& path = {});
    void mark_saved(const Plan& plan, const QString& path);
    /// The plan is stored in a run, so closing loses nothing, unless its file is out of date.
    void mark_run() { last_run_ = plan_; }

    static QString untitled() { return tr("Untitled"); }
    const QString& name() const { return name_; }
    const QString& path() const { return path_; }
    bool is_modified() const { return plan_ != saved_; }
    bool has_unkept_work() const { return is_modified() && (!path_.isEmpty() || plan_ != last_run_); }
    QUndoStack& undo_stack() { return undo_stack_; }

    /// The request that the address bar and the Requests page show, counted as `request_at` does.
    std::size_t request_index() const { return request_index_; }
    const Request& request() const { return request_at(shown_, request_index_); }
    std::size_t scenario_index() const { return scenario_of(shown_, request_index_); }
    void choose_request(std::size_t index);
    /// False while there is an input fault, whose text another request would replace. It then emits
    /// `held_up`.
    bool may_turn();

    struct InputFault {
        QString typed;
        QString message;

        bool operator==(const InputFault&) const = default;
    };
    /// Text on screen that the plan cannot hold, such as a header with no colon, by its field. It blocks
    /// running and saving.
    std::map<QString, InputFault> input_faults;
    /// The first of them, as a failure.
    Result<> check_input() const;
    /// The process's own, and the secrets typed in for this plan. They go with it, never to another plan's
    /// host.
    QProcessEnvironment environment;

signals:
    void changed();
    void replaced();
    /// Another plan or another request is shown, so whatever was half typed is void.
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
