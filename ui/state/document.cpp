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
    total_up(after);
    if (after == plan_) {
        apply(std::move(after));
    } else {
        undo_stack_.push(new Edit(*this, name, std::move(after), merge));
    }
}

void Document::preview(const std::optional<Profile>& profile) {
    shown_ = plan_;
    if (profile) {
        set_curve(shown_, scenario_index(), *profile);
    }
    emit changed();
}

void Document::replace(Plan plan, const QString& name, const QString& path) {
    undo_stack_.clear();
    name_ = name;
    path_ = path;
    saved_ = plan;
    last_run_.reset();
    environment = QProcessEnvironment::systemEnvironment();
    request_index_ = 0;
    apply(std::move(plan));
    emit replaced();
    emit turned();
}

void Document::mark_saved(const Plan& plan, const QString& path) {
    saved_ = plan;
    path_ = path;
    name_ = QFileInfo(path).fileName();
    emit changed();
}

void Document::choose_request(std::size_t index) {
    if (index < request_count(plan_) && index != request_index_ && may_turn()) {
        request_index_ = index;
        emit changed();
        emit turned();
    }
}

bool Document::may_turn() {
    const Result<> checked = check_input();
    if (!checked) {
        emit changed();
        emit held_up(checked.error());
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
    shown_ = plan_ = std::move(plan);
    request_index_ = std::min(request_index_, request_count(plan_) - 1);
    emit changed();
}

} // namespace kneepoint
