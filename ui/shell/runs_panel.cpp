#include "ui/shell/runs_panel.h"

#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QAction>
#include <QListView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace kneepoint {
namespace {

class RunDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return {100, 68};
    }

    void updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                              const QModelIndex& /*index*/) const override {
        editor->setGeometry(option.rect.left() + 8, option.rect.top() + 4, option.rect.width() - 16, 22);
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const bool chosen = option.state.testFlag(QStyle::State_Selected);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        const bool focused =
            option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
        if (chosen || focused || option.state.testFlag(QStyle::State_MouseOver)) {
            painter->setPen(focused ? QPen(colour::accent.now()) : QPen(Qt::NoPen));
            painter->setBrush(QColor(chosen ? colour::selection : colour::grid));
            painter->drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -3.5), 7, 7);
        }
        QRect line(option.rect.left() + 10, option.rect.top() + 7, option.rect.width() - 16, 18);
        const auto draw = [&](int role, const QFont& font, const QColor& ink, Qt::TextElideMode elide) {
            painter->setFont(font);
            painter->setPen(ink);
            painter->drawText(
                line, Qt::TextSingleLine,
                painter->fontMetrics().elidedText(index.data(role).toString(), elide, line.width()));
            line.translate(0, 18);
        };
        draw(Qt::DisplayRole, sized_font(13, QFont::DemiBold), colour::text, Qt::ElideMiddle);
        draw(RunHistory::SummaryRole, sized_font(12), chosen ? colour::accent : colour::muted,
             Qt::ElideRight);
        draw(RunHistory::WhenRole, sized_font(11), colour::muted, Qt::ElideRight);
        painter->restore();
    }
};

} // namespace

RunsPanel::RunsPanel(Workspace& workspace)
    : workspace_(workspace), list_(named(new QListView, "runs", tr("Runs"))),
      empty_hint_(make_paragraph(tr("Each run is kept here, with its plan. Press Run for the first."))),
      buttons_(new QWidget) {
    list_->setModel(&workspace_.history());
    list_->setItemDelegate(new RunDelegate(list_));
    list_->setUniformItemSizes(true);
    list_->setMouseTracking(true);
    list_->setContextMenuPolicy(Qt::ActionsContextMenu);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    buttons_->setLayout(row({}, 0));
    const auto add_action = [this](const char* name, const QString& text, const QKeySequence& key,
                                   const std::function<void()>& act) {
        QAction* action = list_->addAction(text, key, this, [this, act] {
            if (!current_path().isEmpty()) {
                act();
            }
        });
        action->setShortcutContext(Qt::WidgetShortcut);
        QPushButton* button = make_link(name, text);
        connect(button, &QPushButton::clicked, action, &QAction::trigger);
        connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
        buttons_->layout()->addWidget(button);
    };
    add_action("rerun", tr("Rerun"), {}, [this] { emit rerun_asked(current_path()); });
    add_action("rename", tr("Rename"), Qt::Key_F2,
               [this] { list_->edit(workspace_.history().index_of(current_path())); });
    add_action("delete", tr("Delete"), Qt::Key_Delete, [this] {
        const QString path = current_path();
        const QString name = workspace_.history().index_of(path).data().toString();
        if (confirm(this, tr("Delete the run \"%1\"?").arg(name), tr("Its results cannot be brought back."),
                    tr("Delete"))) {
            workspace_.history().remove(path);
        }
    });
    setLayout(column(
        {row({10, make_label(tr("Runs"), "title")}), row({10, {empty_hint_, 1}}), {list_, 1}, buttons_}));

    const auto open = [this](const QModelIndex& index) {
        if (const QString path = index.data(RunHistory::PathRole).toString(); path != workspace_.run_path()) {
            emit open_asked(path);
        }
    };
    connect(list_, &QListView::clicked, this, open);
    connect(list_, &QListView::activated, this, open);
    connect(&workspace_, &Workspace::results_changed, this, &RunsPanel::refresh);
    connect(&workspace_.history(), &RunHistory::rowsInserted, this,
            [this] { current_path().isEmpty() ? refresh() : offer_actions(); });
    connect(&workspace_.history(), &RunHistory::dataChanged, this, &RunsPanel::offer_actions);
    connect(&workspace_.history(), &RunHistory::rowsRemoved, this, &RunsPanel::refresh);
    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &RunsPanel::offer_actions);
    refresh();
}

QString RunsPanel::current_path() const {
    return list_->selectionModel()->selectedIndexes().value(0).data(RunHistory::PathRole).toString();
}

void RunsPanel::refresh() {
    const QModelIndex shown = workspace_.history().index_of(workspace_.run_path());
    list_->selectionModel()->setCurrentIndex(shown, QItemSelectionModel::ClearAndSelect);
    list_->setEnabled(!workspace_.is_busy());
    offer_actions();
}

void RunsPanel::offer_actions() {
    const bool empty = workspace_.history().rowCount() == 0;
    empty_hint_->setVisible(empty);
    buttons_->setVisible(!empty);
    const QModelIndex current = list_->selectionModel()->selectedIndexes().value(0);
    buttons_->setEnabled(current.isValid() && !workspace_.is_busy());
    for (QAction* action : list_->actions()) {
        action->setEnabled(!current.data(RunHistory::LiveRole).toBool());
    }
}

} // namespace kneepoint
