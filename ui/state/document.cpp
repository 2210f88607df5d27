#include "ui/state/document.h"

#include <QFileInfo>

namespace kneepoint {

class Document::Edit final : public QUndoCommand {
public:
    Edit(Document& document, const QString& name, Plan after, bool merge)
        : QUndoCommand(name), document_(document), before_(document.plan_), after_(std::move(after)),
          merge_(merge) {}

    void undo() override { document_.apply(before_); }
    void redo() override { document_.apply(after_); }
    int id() const override { return merge_ ? 1 : -1; }

    bool mergeWith(const QUndoCommand* next) override {
        if (next->text() != text()) {
            return false;
        }
        after_ = static_cast<const Edit*>(next)->after_;
        return true;
    }

private:
    Document& document_;
    Plan before_;
    Plan after_;
    bool merge_;
};

void Document::edit(const QString& name, const std::function<void(Plan&)>& change, bool merge) {
    Plan after = plan_;
    change(after);
    link_nodes(after);
    if (after == plan_) {
        apply(std::move(after));
    } else {
        undo_stack_.push(new Edit(*this, name, std::move(after), merge));
    }
}

void Document::preview(const std::optional<Profile>& profile) {
    shown_ = plan_;
    if (profile) {
        curve_of(load_of(shown_, scenario_index())) = *profile;
    }
    emit changed();
}

void Document::replace(Plan plan, const QString& name, const QString& path) {
    link_nodes(plan);
    undo_stack_.clear();
    name_ = name;
    path_ = path;
    saved_ = plan;
    last_run_.reset();
    is_received = false;
    environment = QProcessEnvironment::systemEnvironment();
    chosen_ = load_requests(plan).front()->id;
    apply(std::move(plan));
    emit replaced();
    emit step_switched();
}

void Document::mark_saved(const Plan& plan, const QString& path) {
    saved_ = plan;
    path_ = path;
    name_ = QFileInfo(path).fileName();
    emit changed();
}

void Document::choose(NodeId node) {
    const Node* found = find_node(plan_, node);
    const std::vector<const Node*> steps =
        found != nullptr ? requests_in(*found) : std::vector<const Node*>();
    if (!steps.empty() && steps.front()->id != chosen_ && may_switch_step()) {
        chosen_ = steps.front()->id;
        emit changed();
        emit step_switched();
    }
}

bool Document::may_switch_step() {
    const Result<> checked = check_input();
    if (!checked) {
        emit changed();
        emit switch_blocked(checked.error());
    }
    return checked.has_value();
}

Result<> Document::check_input() const {
    if (input_faults.empty()) {
        return {};
    }
    const auto& [field, fault] = *input_faults.begin();
    return tl::unexpected(Error{Error::Kind::BadInput, fault.message, field});
}

void Document::apply(Plan plan) {
    if (const Node* kept = find_node(plan, chosen_); kept == nullptr || !kept->is_request()) {
        // The step that now stands in the same place takes over.
        const std::vector<const Node*> before = all_requests(plan_);
        const std::vector<const Node*> after = all_requests(plan);
        const std::size_t place = std::ranges::find(before, chosen_, &Node::id) - before.begin();
        chosen_ = after[std::min(place, after.size() - 1)]->id;
    }
    shown_ = plan_ = std::move(plan);
    emit changed();
}

} // namespace kneepoint
