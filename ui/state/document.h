#pragma once

#include "core/plan/tree.h"
#include "core/plan/validation.h"

#include <QProcessEnvironment>
#include <QTimer>
#include <QUndoStack>

namespace kneepoint {

/// A key of a node, or with no node one of the whole plan.
struct FieldId {
    NodeId node = NodeId::None;
    QString key;

    bool operator==(const FieldId&) const = default;
    bool operator<(const FieldId& other) const {
        return std::tie(node, key) < std::tie(other.node, other.key);
    }
};

/// What a field holds but the plan cannot, such as a header with no name. It blocks running and saving.
struct FieldDraft {
    QString typed;
    QString message;

    bool operator==(const FieldDraft&) const = default;
};

/// The plan being edited, with its drafts, its undo history and its file.
class Document : public QObject {
    Q_OBJECT

public:
    /// All that one undo step brings back.
    struct Content {
        Plan plan = make_plan({{Request()}});
        std::map<FieldId, FieldDraft> drafts;

        bool operator==(const Content&) const = default;
    };

    using SharedContent = std::shared_ptr<const Content>;

    Document();

    /// Includes the profile of a gesture that is under way.
    const Plan& plan() const { return previewed_ ? *previewed_ : content_->plan; }
    /// An edit leaves it as it is, so it can be kept.
    const SharedContent& content() const { return content_; }

    /// One undo step. It ends the drafts of `replaced`, a node that the change writes anew.
    void edit(const QString& name, const std::function<void(Plan&)>& change, NodeId replaced = NodeId::None);
    /// Gives a field's text to `parse`, and keeps it as a draft if that refuses it. All that is typed until
    /// the focus moves is one undo step.
    void type(const FieldId& field, const QString& name, const QString& typed,
              const std::function<Result<>(Plan&)>& parse);
    void recover(Content content);
    /// Shows a profile without recording an undo step. An empty `profile` restores the recorded one.
    void preview(const std::optional<Profile>& profile);
    bool is_previewing() const { return previewed_.has_value(); }
    /// Replaces the plan, and clears the undo history. `path` is empty for a plan with no file of its own.
    void replace(Plan plan, const QString& name, const QString& path = {});
    void mark_saved(const Plan& plan, const QString& path);
    /// Notes that a run has stored this plan, so closing loses nothing, unless the plan's own file is out of
    /// date.
    void mark_run(std::optional<Plan> plan) { last_run_ = std::move(plan); }

    static QString untitled() { return tr("Untitled"); }
    const QString& name() const { return name_; }
    const QString& path() const { return path_; }
    bool is_modified() const { return content_->plan != saved_ || !content_->drafts.empty(); }
    bool has_unsaved_work() const {
        return is_modified() &&
               (!path_.isEmpty() || content_->plan != last_run_ || !content_->drafts.empty());
    }
    QUndoStack& undo_stack() { return undo_stack_; }

    /// The node that the Requests page shows. The plan always has it.
    NodeId chosen_id() const { return chosen_; }
    const Node& chosen() const { return chosen_in(plan()); }
    /// The chosen node in this plan, or in a copy that is being edited.
    const Node& chosen_in(const Plan& plan) const { return *find_node(plan, chosen_); }
    Node& chosen_in(Plan& plan) const { return *find_node(plan, chosen_); }
    /// The chosen node's scenario, or the first one for the set-up.
    std::size_t scenario_index() const { return scenario_index_of(plan(), chosen_).value_or(0); }
    void choose(NodeId node);

    /// Fails with the first draft, if there is one.
    Result<> check_drafts() const;
    /// The drafts, the last refusal, and what validation found a moment after the last edit.
    const std::vector<Diagnostic>& faults() const { return faults_; }
    /// Counts the error among the faults until the next edit, and returns its field.
    FieldId refuse(const Error& error);

    /// The process's environment, plus the secrets typed in for this plan. They are discarded with the plan,
    /// so they never reach another plan's host.
    QProcessEnvironment environment;
    /// The plan came from a file, and the user has not yet agreed to what it touches.
    bool is_received = false;

signals:
    /// Also emitted when another node is chosen.
    void changed();
    void replaced();
    void faults_changed();

private:
    class Edit;

    /// Steps with the same `gesture`, other than -1, are joined.
    void record(const QString& name, Content after, int gesture);
    void apply(SharedContent content, NodeId chosen);
    void collect_faults();

    SharedContent content_ = std::make_shared<Content>();
    std::optional<Plan> previewed_;
    Plan saved_ = content_->plan;
    std::optional<Plan> last_run_;
    QString name_;
    QString path_;
    NodeId chosen_ = load_requests(content_->plan).front()->id;
    QUndoStack undo_stack_;
    int gesture_ = 0;
    std::vector<Diagnostic> diagnostics_;
    std::optional<Diagnostic> refusal_;
    std::vector<Diagnostic> faults_;
    QTimer validation_;
};

} // namespace kneepoint
