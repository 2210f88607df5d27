#include "ui/journey/step_tree.h"

#include "core/import/plan_import.h"
#include "ui/journey/step_delegate.h"
#include "ui/journey/step_kinds.h"
#include "ui/journey/step_model.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QScopedValueRollback>
#include <QToolTip>
#include <QTreeView>

namespace kneepoint {

StepTree::StepTree(Workspace& workspace)
    : workspace_(workspace), document_(workspace.document()), edits_(document_),
      model_(new StepModel(document_, workspace.trial(), this)),
      view_(named(new QTreeView, "step_tree", tr("Steps"))) {
    view_->setModel(model_);
    view_->setItemDelegate(new StepDelegate(view_));
    view_->setHeaderHidden(true);
    view_->setUniformRowHeights(true);
    view_->setIndentation(16);
    view_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    view_->setDragDropMode(QAbstractItemView::DragDrop);
    view_->setDefaultDropAction(Qt::MoveAction);
    view_->setContextMenuPolicy(Qt::ActionsContextMenu);

    QPushButton* add =
        make_button("add_step", tr("+ &Add"),
                    tr("A new step goes after the chosen one, or inside it if that holds steps."));
    add->setMenu(make_add_menu());
    QPushButton* more =
        make_link("step_actions", tr("Edit…"),
                  tr("Copy, move, disable or remove the chosen steps. A right click offers the same."));
    QPushButton* import = make_link(
        "import_steps", tr("Import…"),
        tr("Start from a HAR file, OpenAPI, Postman, access logs, a JMeter plan or curl commands."));
    QPushButton* record =
        make_link("record_steps", tr("Record…"), tr("Start from what you do in a browser."));
    add_actions(*add->menu());
    setLayout(column({row({add, Spacer(), more, record, import}, 2), {view_, 1}}));

    connect(more, &QPushButton::clicked, this, [this, more] {
        QMenu::exec(view_->actions(), more->mapToGlobal(more->rect().bottomLeft()), nullptr, more);
    });
    connect(import, &QPushButton::clicked, this, &StepTree::import_asked);
    connect(record, &QPushButton::clicked, this, &StepTree::recording_asked);
    connect(view_, &QTreeView::collapsed, this,
            [this](const QModelIndex& index) { collapsed_.insert(model_->node_at(index).id); });
    connect(view_, &QTreeView::expanded, this, [this](const QModelIndex& index) {
        if (!is_selecting_) {
            collapsed_.erase(model_->node_at(index).id);
        }
    });
    connect(view_->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex& index) {
                if (index.isValid() && !is_selecting_) {
                    document_.choose(model_->node_at(index).id);
                }
            });
    connect(model_, &StepModel::modelReset, this, [this] {
        view_->expandAll();
        for (const NodeId node : std::set(collapsed_)) {
            view_->collapse(model_->index_of(node));
        }
    });
    // The view is still within its drop when the model reports it.
    connect(
        model_, &StepModel::dropped, this,
        [this](const StepEdits::Ids& steps, TreePlace place) { take(edits_.move(steps, place)); },
        Qt::QueuedConnection);
    connect(&document_, &Document::changed, this, &StepTree::invalidate);
    connect(&document_, &Document::replaced, this, [this] {
        collapsed_.clear();
        view_->expandAll();
    });
    connect(&document_, &Document::faults_changed, view_->viewport(), qOverload<>(&QWidget::update));
    connect(&workspace.trial(), &Trial::responses_changed, view_->viewport(), qOverload<>(&QWidget::update));
}

QMenu* StepTree::make_add_menu() {
    auto* menu = named(new QMenu(tr("&Add"), this), "add_menu", tr("Add a step"));
    menu->setToolTipsVisible(true);
    for (const StepKind& kind : addable_steps()) {
        if (kind.starts_group) {
            menu->addSeparator();
        }
        menu->addAction(kind.title, this,
                        [this, step = kind.step] {
                            take(edits_.add(step, insertion_place()));
                            emit edit_asked();
                        })
            ->setToolTip(look_of(kind.step, nullptr).purpose);
    }
    menu->addSeparator();
    menu->addAction(tr("Another scenario, for another kind of &visit"), this, [this] {
        take(edits_.add_scenario());
        emit edit_asked();
    });
    return menu;
}

void StepTree::add_actions(QMenu& add_menu) {
    const auto add = [this](const QString& text, const QKeySequence& key, const std::function<void()>& act) {
        view_->addAction(text, key, this, act)->setShortcutContext(Qt::WidgetShortcut);
    };
    const auto separate = [this] { view_->addAction(QString())->setSeparator(true); };
    add(tr("Edit its &fields"), Qt::Key_Return, [this] { emit edit_asked(); });
    add(tr("Add a &request"), Qt::Key_Insert, [request = add_menu.actions().front()] { request->trigger(); });
    view_->addAction(add_menu.menuAction());
    auto* holders = new QMenu(tr("Put inside a ne&w"), this);
    for (const StepKind& kind : addable_steps()) {
        if (place_within(kind.step)) {
            holders->addAction(kind.title, this, [this, step = kind.step] {
                take(edits_.wrap(selection(), step));
                emit edit_asked();
            });
        }
    }
    view_->addAction(holders->menuAction());
    separate();
    add(tr("Cu&t"), QKeySequence::Cut, [this] {
        edits_.copy(selection());
        take(edits_.remove(selection()));
    });
    add(tr("&Copy"), QKeySequence::Copy, [this] { edits_.copy(selection()); });
    add(tr("&Paste"), QKeySequence::Paste, [this] { paste(); });
    add(tr("&Duplicate"), QKeySequence("Ctrl+D"), [this] { take(edits_.duplicate(selection())); });
    add(tr("Disable or &enable"), Qt::Key_Space, [this] { take(edits_.switch_on_or_off(selection())); });
    add(tr("Re&move"), Qt::Key_Delete, [this] { take(edits_.remove(selection())); });
    separate();
    using Direction = StepEdits::Direction;
    for (const auto& [text, key, direction] :
         {std::tuple(tr("Move &up"), "Ctrl+Up", Direction::Up),
          {tr("Move dow&n"), "Ctrl+Down", Direction::Down},
          {tr("Move &out"), "Ctrl+Left", Direction::Out},
          {tr("Move &into the step above"), "Ctrl+Right", Direction::In}}) {
        add(text, QKeySequence(key), [this, toward = direction] { take(edits_.move(selection(), toward)); });
    }
}

void StepTree::go_to() {
    reveal(*view_);
}

void StepTree::paste() {
    const QString text = QGuiApplication::clipboard()->text();
    is_curl_command(text) ? emit curl_pasted(text, insertion_place()) : take(edits_.paste(insertion_place()));
}

void StepTree::take(const Result<StepEdits::Ids>& edited) {
    if (!edited) {
        emit workspace_.noted(edited.error().message);
        QToolTip::showText(
            view_->viewport()->mapToGlobal(view_->visualRect(view_->currentIndex()).bottomLeft()),
            as_html(edited.error().message), view_);
    } else if (!edited->empty()) {
        document_.choose(edited->front());
        select(*edited);
    }
}

void StepTree::select(const StepEdits::Ids& nodes) {
    const QScopedValueRollback selecting(is_selecting_, true);
    QItemSelection all;
    for (const NodeId node : nodes) {
        all.select(model_->index_of(node), model_->index_of(node));
    }
    const QModelIndex current = model_->index_of(document_.chosen_id());
    view_->selectionModel()->setCurrentIndex(current, QItemSelectionModel::NoUpdate);
    view_->selectionModel()->select(all, QItemSelectionModel::ClearAndSelect);
    for (QModelIndex outer = current.parent(); outer.isValid(); outer = outer.parent()) {
        collapsed_.erase(model_->node_at(outer).id);
    }
    view_->scrollTo(current);
}

StepEdits::Ids StepTree::selection() const {
    StepEdits::Ids ids;
    for (const QModelIndex& index : view_->selectionModel()->selectedRows()) {
        ids.push_back(model_->node_at(index).id);
    }
    return ids.empty() ? StepEdits::Ids{document_.chosen_id()} : ids;
}

TreePlace StepTree::insertion_place() const {
    const Node& chosen = document_.chosen();
    const std::optional<TreePlace> within = place_within(chosen);
    return within && (!is_step(chosen) || !collapsed_.contains(chosen.id))
               ? *within
               : place_after(document_.plan(), chosen.id);
}

void StepTree::refresh() {
    {
        const QScopedValueRollback selecting(is_selecting_, true);
        model_->follow();
    }
    if (view_->currentIndex() != model_->index_of(document_.chosen_id())) {
        select({document_.chosen_id()});
    }
}

} // namespace kneepoint
