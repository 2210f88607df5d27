#include "ui/state/document.h"

#include "core/plan/plan_load.h"
#include "ui/state/background.h"

#include <QApplication>
#include <QFileInfo>
#include <QRegularExpression>
#include <QWidget>

#include <set>

namespace kneepoint {

class Document::Edit final : public QUndoCommand {
public:
    Edit(Document& document, const QString& name, SharedContent after, int gesture)
        : QUndoCommand(name), document_(document), before_(document.content_), after_(std::move(after)),
          chosen_(document.chosen_), gesture_(gesture) {}

    void undo() override { document_.apply(before_, chosen_); }
    void redo() override { document_.apply(after_, chosen_); }
    int id() const override { return gesture_; }

    bool mergeWith(const QUndoCommand* command) override {
        const auto* next = static_cast<const Edit*>(command);
        const bool is_same_field = next->text() == text() && next->chosen_ == chosen_;
        after_ = is_same_field ? next->after_ : after_;
        return is_same_field;
    }

private:
    Document& document_;
    SharedContent before_;
    SharedContent after_;
    /// Undo shows the node that it changes.
    NodeId chosen_;
    int gesture_;
};

Document::Document() {
    constexpr int most_undo_steps = 300;
    undo_stack_.setUndoLimit(most_undo_steps);
    connect(qApp, &QApplication::focusChanged, this, [this] { ++gesture_; });
    validation_.setSingleShot(true);
    validation_.setInterval(250);
    validation_.callOnTimeout(this, [this] {
        in_background(
            this, [content = content_] { return validate(content->plan); },
            [this, content = content_](const std::vector<Diagnostic>& found) {
                if (content == content_) {
                    diagnostics_ = found;
                    collect_faults();
                }
            });
    });
}

void Document::record(const QString& name, Content after, int gesture) {
    link_nodes(after.plan);
    std::erase_if(after.drafts, [&](const auto& draft) {
        return draft.first.node != NodeId::None && find_node(after.plan, draft.first.node) == nullptr;
    });
    if (after == *content_) {
        apply(content_, chosen_);
    } else {
        undo_stack_.push(new Edit(*this, name, std::make_shared<Content>(std::move(after)), gesture));
    }
}

void Document::edit(const QString& name, const std::function<void(Plan&)>& change, NodeId replaced) {
    Content after = *content_;
    change(after.plan);
    std::erase_if(after.drafts, [&](const auto& draft) {
        return replaced != NodeId::None && draft.first.node == replaced;
    });
    record(name, std::move(after), -1);
}

void Document::type(const FieldId& field, const QString& name, const QString& typed,
                    const std::function<Result<>(Plan&)>& parse) {
    Content after = *content_;
    if (const Result<> parsed = parse(after.plan)) {
        after.drafts.erase(field);
    } else {
        after.plan = content_->plan;
        after.drafts[field] = {typed, parsed.error().message};
    }
    record(name, std::move(after), gesture_);
}

void Document::recover(Content content) {
    record(tr("Recover unsaved work"), std::move(content), -1);
}

void Document::preview(const std::optional<Profile>& profile) {
    if (!profile) {
        previewed_.reset();
    } else {
        Plan& shown = previewed_ ? *previewed_ : previewed_.emplace(content_->plan);
        curve_of(load_of(shown, scenario_index())) = *profile;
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
    diagnostics_.clear();
    const NodeId first = load_requests(plan).front()->id;
    apply(std::make_shared<Content>(Content{std::move(plan)}), first);
    emit replaced();
}

void Document::mark_saved(const Plan& plan, const QString& path) {
    saved_ = plan;
    path_ = path;
    name_ = QFileInfo(path).fileName();
    emit changed();
}

void Document::choose(NodeId node) {
    if (node != chosen_ && find_node(plan(), node) != nullptr) {
        chosen_ = node;
        emit changed();
    }
}

Result<> Document::check_drafts() const {
    if (content_->drafts.empty()) {
        return {};
    }
    const auto& [field, draft] = *content_->drafts.begin();
    return tl::unexpected(Error{Error::Kind::BadInput, draft.message, field.key, field.node});
}

FieldId Document::refuse(const Error& error) {
    static const QRegularExpression path_of_node(
        R"(^(setup\.|(scenarios|requests|then|else|choose|shuffle|parallel)\[\d+\]\.)+)");
    refusal_ = {error.node,
                error.node == NodeId::None ? error.field : QString(error.field).remove(path_of_node),
                error.message};
    choose(error.node);
    collect_faults();
    return {refusal_->node, refusal_->key};
}

void Document::collect_faults() {
    faults_.clear();
    for (const auto& [field, draft] : content_->drafts) {
        faults_.push_back({field.node, field.key, draft.message});
    }
    if (refusal_) {
        faults_.push_back(*refusal_);
    }
    faults_.insert(faults_.end(), diagnostics_.begin(), diagnostics_.end());
    emit faults_changed();
}

void Document::apply(SharedContent content, NodeId chosen) {
    if (find_node(content->plan, chosen) == nullptr) {
        // The nearest node before it takes over.
        NodeId nearest = load_requests(content->plan).front()->id;
        std::set<NodeId> kept;
        visit_nodes(content->plan, [&](const Node& node) { kept.insert(node.id); });
        bool is_past = false;
        visit_nodes(content_->plan, [&](const Node& node) {
            is_past = is_past || node.id == chosen;
            nearest = !is_past && kept.contains(node.id) ? node.id : nearest;
        });
        chosen = nearest;
    }
    chosen_ = chosen;
    content_ = std::move(content);
    previewed_.reset();
    refusal_.reset();
    validation_.start();
    emit changed();
    collect_faults();
}

} // namespace kneepoint
