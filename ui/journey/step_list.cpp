#include "ui/journey/step_list.h"

#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/state/document.h"

#include <QAction>
#include <QTimer>
#include <QTreeWidget>

namespace kneepoint {
namespace {

/// A new step most likely goes to the same server.
Request request_beside(const Plan& plan, std::size_t index) {
    return {.url = origin_of(request_at(plan, index)) + '/'};
}

struct Group {
    QString title;
    Steps steps;
};

std::vector<Group> groups_of(const Plan& plan) {
    std::vector<Group> groups;
    for (const Steps& steps : steps_by_scenario(plan)) {
        groups.push_back({plan.scenarios.empty() ? StepList::tr("Each VU")
                                                 : plan.scenarios[groups.size()].name.simplified(),
                          steps});
    }
    if (!plan.setup.requests.empty()) {
        groups.insert(groups.begin(), {StepList::tr("Set-up, before the load"),
                                       {plan.requests.size(), plan.setup.requests.size()}});
    }
    return groups;
}

} // namespace

StepList::StepList(Document& document)
    : document_(document), tree_(named(new QTreeWidget, "step_list", tr("Steps"))) {
    tree_->setHeaderHidden(true);
    tree_->setRootIsDecorated(false);
    tree_->setItemsExpandable(false);
    tree_->setIndentation(0);
    tree_->setContextMenuPolicy(Qt::ActionsContextMenu);
    QWidget* step = make_action("add_step", tr("+ Step"), tr("Add a step"), Qt::Key_Insert,
                                [](Plan& plan, std::size_t chosen) {
                                    return insert_request(plan, chosen, request_beside(plan, chosen));
                                });
    QWidget* scenario = make_action(
        "add_scenario", tr("+ Scenario"), tr("Add a scenario"), {},
        [](Plan& plan, std::size_t chosen) { return add_scenario(plan, request_beside(plan, chosen)); });
    QWidget* setup = make_action("add_setup", tr("+ Set-up"), tr("Add a step that logs in before the load"),
                                 {}, [](Plan& plan, std::size_t chosen) {
                                     plan.setup.requests.push_back(request_beside(plan, chosen));
                                     return request_count(plan) - 1;
                                 });
    QWidget* up = make_action("move_up", tr("Up"), tr("Move the step up"), QKeySequence("Ctrl+Up"),
                              [](Plan& plan, std::size_t chosen) { return move_request(plan, chosen, -1); });
    QWidget* down = make_action("move_down", tr("Down"), tr("Move the step down"), QKeySequence("Ctrl+Down"),
                                [](Plan& plan, std::size_t chosen) { return move_request(plan, chosen, 1); });
    QWidget* copy = make_action("copy_step", tr("Copy"), tr("Duplicate the step"), QKeySequence("Ctrl+D"),
                                [](Plan& plan, std::size_t chosen) {
                                    return insert_request(plan, chosen, request_at(plan, chosen));
                                });
    QWidget* remove =
        make_action("remove_step", tr("Remove"), tr("Remove the step"), Qt::Key_Delete, remove_request);
    setLayout(column({row({step, scenario, setup, Spacer()}, 0),
                      row({up, down, copy, remove, Spacer()}, 0),
                      4,
                      {tree_, 1}},
                     2));
    connect(tree_, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
        if (item != nullptr) {
            document_.choose_request(item->data(0, Qt::UserRole).toUInt());
        }
    });
    connect(&document_, &Document::changed, this, &StepList::refresh);
    // Refresh later, since the tree is still moving its selection.
    connect(&document_, &Document::held_up, this,
            [this] { QTimer::singleShot(0, this, &StepList::refresh); });
    connect(&document_, &Document::turned, this, &StepList::outline_changed);
    refresh();
}

QWidget* StepList::make_action(const char* name, const QString& text, const QString& what,
                               const QKeySequence& key,
                               const std::function<std::size_t(Plan&, std::size_t)>& change) {
    QAction* action = tree_->addAction(what, key, this, [=, this] {
        if (!document_.may_turn()) {
            return;
        }
        std::size_t chosen = document_.request_index();
        document_.edit(what, [&](Plan& plan) { chosen = change(plan, chosen); });
        document_.choose_request(chosen);
    });
    action->setShortcutContext(Qt::WidgetShortcut);
    QPushButton* button = make_link(
        name, text, key.isEmpty() ? what : tr("%1 (%2)").arg(what, key.toString(QKeySequence::NativeText)));
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    connect(this, &StepList::outline_changed, action, [this, action, change] {
        Plan changed = document_.plan();
        const std::size_t chosen = change(changed, document_.request_index());
        action->setEnabled(chosen != document_.request_index() || changed != document_.plan());
    });
    return button;
}

void StepList::refresh() {
    const Plan& plan = document_.plan();
    const QSignalBlocker quiet(tree_);
    // A heading has the index -1.
    std::vector<int> indexes;
    QStringList outline;
    for (const auto& [title, steps] : groups_of(plan)) {
        outline << title;
        indexes.push_back(-1);
        for (std::size_t i = steps.first; i < steps.first + steps.count; ++i) {
            outline << "   " + brief_label_of(request_at(plan, i));
            indexes.push_back(static_cast<int>(i));
        }
    }
    if (std::exchange(outline_, outline) != outline) {
        emit outline_changed();
        tree_->clear();
        for (qsizetype i = 0; i < outline.size(); ++i) {
            auto* item = new QTreeWidgetItem(tree_, {outline[i]});
            item->setData(0, Qt::UserRole, indexes[i]);
            item->setSizeHint(0, {0, 26});
            item->setToolTip(0, as_html(outline[i]));
            if (indexes[i] < 0) {
                item->setFlags(Qt::NoItemFlags);
                item->setFont(0, sized_font(12, QFont::DemiBold));
            }
        }
    }
    tree_->setCurrentItem(tree_->topLevelItem(
        static_cast<int>(std::ranges::find(indexes, document_.request_index()) - indexes.begin())));
}

} // namespace kneepoint
