#include "ui/journey/step_list.h"

#include "core/plan/tree_edits.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/state/document.h"

#include <QAction>
#include <QTimer>
#include <QTreeWidget>

namespace kneepoint {
namespace {

/// A new step most likely goes to the same server.
Node step_beside(const Plan& plan, NodeId step) {
    return {Request{.url = origin_of(find_node(plan, step)->request()) + '/'}};
}

/// Only a request can be chosen.
void add_to_outline(const Node& parent, const QString& indent,
                    std::vector<std::pair<QString, NodeId>>& outline) {
    for (const Node& step : parent.children) {
        if (step.as<Branch>() == nullptr || !step.children.empty()) {
            const QString label =
                step.is_request() ? brief_label_of(step) : label_of(step, parent).simplified();
            outline.emplace_back(indent + (step.enabled ? label : StepList::tr("%1 (disabled)").arg(label)),
                                 step.is_request() ? step.id : NodeId::None);
            add_to_outline(step, indent + "   ", outline);
        }
    }
}

std::vector<std::pair<QString, NodeId>> outline_of(const Plan& plan) {
    std::vector<std::pair<QString, NodeId>> outline;
    const auto add_group = [&](const QString& title, const Node& group) {
        outline.emplace_back(title, NodeId::None);
        add_to_outline(group, "   ", outline);
    };
    if (!plan.setup.children.empty()) {
        add_group(StepList::tr("Set-up, before the load"), plan.setup);
    }
    for (const Node& scenario : plan.scenarios) {
        add_group(plan.names_scenarios() ? brief_label_of(scenario) : StepList::tr("Each VU"), scenario);
    }
    return outline;
}

} // namespace

StepList::StepList(Document& document)
    : document_(document), tree_(named(new QTreeWidget, "step_list", tr("Steps"))) {
    tree_->setHeaderHidden(true);
    tree_->setRootIsDecorated(false);
    tree_->setItemsExpandable(false);
    tree_->setIndentation(0);
    tree_->setContextMenuPolicy(Qt::ActionsContextMenu);
    QWidget* step = make_action(
        "add_step", tr("+ Step"), tr("Add a step"), Qt::Key_Insert,
        [](Plan& plan, NodeId chosen) { return insert_after(plan, chosen, step_beside(plan, chosen)); });
    QWidget* scenario =
        make_action("add_scenario", tr("+ Scenario"), tr("Add a scenario"), {},
                    [](Plan& plan, NodeId chosen) { return add_scenario(plan, step_beside(plan, chosen)); });
    QWidget* setup = make_action("add_setup", tr("+ Set-up"), tr("Add a step that logs in before the load"),
                                 {}, [](Plan& plan, NodeId chosen) {
                                     return append_step(plan, plan.setup.id, step_beside(plan, chosen));
                                 });
    QWidget* up = make_action("move_up", tr("Up"), tr("Move the step up"), QKeySequence("Ctrl+Up"),
                              [](Plan& plan, NodeId chosen) { return move_step(plan, chosen, -1); });
    QWidget* down = make_action("move_down", tr("Down"), tr("Move the step down"), QKeySequence("Ctrl+Down"),
                                [](Plan& plan, NodeId chosen) { return move_step(plan, chosen, 1); });
    QWidget* copy = make_action(
        "copy_step", tr("Copy"), tr("Duplicate the step"), QKeySequence("Ctrl+D"),
        [](Plan& plan, NodeId chosen) { return insert_after(plan, chosen, *find_node(plan, chosen)); });
    QWidget* remove =
        make_action("remove_step", tr("Remove"), tr("Remove the step"), Qt::Key_Delete, remove_step);
    setLayout(column({row({step, scenario, setup, Spacer()}, 0),
                      row({up, down, copy, remove, Spacer()}, 0),
                      4,
                      {tree_, 1}},
                     2));
    connect(tree_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
        if (item != nullptr) {
            document_.choose(outline_.at(tree_->indexOfTopLevelItem(item)).second);
        }
    });
    connect(&document_, &Document::changed, this, &StepList::refresh);
    // Refresh later, since the tree is still moving its selection.
    connect(&document_, &Document::switch_blocked, this,
            [this] { QTimer::singleShot(0, this, &StepList::refresh); });
    connect(&document_, &Document::step_switched, this, &StepList::outline_changed);
    refresh();
}

QWidget* StepList::make_action(const char* name, const QString& text, const QString& what,
                               const QKeySequence& key, const std::function<NodeId(Plan&, NodeId)>& change) {
    QAction* action = tree_->addAction(what, key, this, [=, this] {
        if (!document_.may_switch_step()) {
            return;
        }
        NodeId chosen = document_.chosen_id();
        document_.edit(what, [&](Plan& plan) { chosen = change(plan, chosen); });
        document_.choose(chosen);
    });
    action->setShortcutContext(Qt::WidgetShortcut);
    QPushButton* button = make_link(
        name, text, key.isEmpty() ? what : tr("%1 (%2)").arg(what, key.toString(QKeySequence::NativeText)));
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    connect(this, &StepList::outline_changed, action, [this, action, change] {
        Plan changed = document_.plan();
        const NodeId chosen = change(changed, document_.chosen_id());
        action->setEnabled(chosen != document_.chosen_id() || changed != document_.plan());
    });
    return button;
}

void StepList::refresh() {
    const Plan& plan = document_.plan();
    const QSignalBlocker quiet(tree_);
    const auto outline = outline_of(plan);
    if (std::exchange(outline_, outline) != outline) {
        emit outline_changed();
        tree_->clear();
        for (const auto& [text, step] : outline) {
            auto* item = new QTreeWidgetItem(tree_, {text});
            item->setSizeHint(0, {0, 26});
            item->setToolTip(0, as_html(text));
            if (step == NodeId::None) {
                item->setFlags(Qt::NoItemFlags);
                item->setFont(0, sized_font(12, QFont::DemiBold));
            }
        }
    }
    tree_->setCurrentItem(tree_->topLevelItem(static_cast<int>(
        std::ranges::find(outline, document_.chosen_id(), &std::pair<QString, NodeId>::second) -
        outline.begin())));
}

} // namespace kneepoint
