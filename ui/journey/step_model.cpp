#include "ui/journey/step_model.h"

#include "core/base/format.h"
#include "core/plan/plan_load.h"
#include "ui/journey/step_kinds.h"
#include "ui/kit/widgets.h"
#include "ui/state/trial.h"

#include <QMimeData>

namespace kneepoint {
namespace {

/// It means something only to the model that made it.
class DraggedSteps final : public QMimeData {
public:
    const StepModel* source = nullptr;
    std::vector<NodeId> steps;
};

} // namespace

StepModel::StepModel(const Document& document, const Trial& trial, QObject* parent)
    : QAbstractItemModel(parent), document_(document), trial_(trial) {}

void StepModel::add_items(std::vector<Item>& items, const Node& node, std::size_t parent) {
    const std::size_t own = items.size();
    items.push_back({&node, parent, static_cast<int>(items[parent].children.size())});
    items[parent].children.push_back(own);
    for (const Node& child : node.children) {
        add_items(items, child, own);
    }
}

void StepModel::follow() {
    if (content_ == document_.content()) {
        return;
    }
    std::vector<Item> items(1);
    add_items(items, document_.content()->plan.setup, 0);
    for (const Node& scenario : document_.content()->plan.scenarios) {
        add_items(items, scenario, 0);
    }
    const auto place = [](const Item& item) {
        return std::pair(item.node != nullptr ? item.node->id : NodeId::None, item.parent);
    };
    const bool has_moved = !std::ranges::equal(items, items_, {}, place, place);
    if (has_moved) {
        beginResetModel();
    }
    items_ = std::move(items);
    content_ = document_.content();
    has_moved ? endResetModel() : emit dataChanged(index(0, 0, {}), index(rowCount({}) - 1, 0, {}));
}

QModelIndex StepModel::index_of_item(std::size_t item) const {
    return item == 0 || item >= items_.size() ? QModelIndex() : createIndex(items_[item].row, 0, item);
}

QModelIndex StepModel::index_of(NodeId node) const {
    return index_of_item(
        std::ranges::find_if(
            items_, [node](const Item& item) { return item.node != nullptr && item.node->id == node; }) -
        items_.begin());
}

QModelIndex StepModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? index_of_item(items_[parent.internalId()].children[row])
                                         : QModelIndex();
}

QModelIndex StepModel::parent(const QModelIndex& child) const {
    return index_of_item(items_[child.internalId()].parent);
}

int StepModel::rowCount(const QModelIndex& parent) const {
    return static_cast<int>(items_[parent.internalId()].children.size());
}

QString StepModel::aside_of(const Node& node) const {
    const Plan& plan = content_->plan;
    if (const auto* setup = node.as<Setup>()) {
        return node.children.empty() ? tr("optional, before the load")
               : setup->per_data_row ? tr("for each data row")
                                     : tr("once, before the load");
    }
    if (node.as<Scenario>() != nullptr && plan.scenarios.size() > 1) {
        return node.scenario().own_load() != nullptr
                   ? tr("its own load")
                   : format_percent(weights_of(plan).at(&node - plan.scenarios.data()));
    }
    return !node.enabled ? tr("disabled") : node.once ? tr("once") : QString();
}

std::tuple<QString, QColor, QString> StepModel::mark_of(const Node& node) const {
    if (const auto fault = std::ranges::find(document_.faults(), node.id, &Diagnostic::node);
        fault != document_.faults().end()) {
        return {tr("! fix"), colour::fault, fault->message};
    }
    const Trial::Outcome* outcome = trial_.outcome_of(node);
    if (outcome == nullptr) {
        return {};
    }
    const TriedRequest* last = nullptr;
    for (const TriedRequest* each : outcome->responses) {
        if (!each->fault.isEmpty() && !each->is_superseded) {
            return {"✗ " + (each->status >= 400   ? QString::number(each->status)
                            : each->is_unanswered ? tr("no response")
                                                  : tr("failed")),
                    colour::fault, each->fault};
        }
        last = each->is_superseded ? last : each;
    }
    if (last != nullptr) {
        return {"✓ " + format_latency(last->time_ms), colour::good, describe(*last)};
    }
    return {outcome->lines.size() > 1 && holds_steps(node) ? tr("✓ %1 times").arg(outcome->lines.size())
                                                           : "✓",
            colour::good, outcome->lines.value(0)};
}

QVariant StepModel::data(const QModelIndex& index, int role) const {
    const Node& node = node_at(index);
    const auto look = [&] { return look_of(node, items_[items_[index.internalId()].parent].node); };
    switch (role) {
    case Qt::DisplayRole:
        return node.name.isEmpty() ? look().summary : label_of(node).simplified();
    case BadgeRole:
        return look().badge;
    case BadgeInkRole:
        return look().ink.now();
    case AsideRole:
        return aside_of(node);
    case MarkRole:
        return std::get<0>(mark_of(node));
    case MarkInkRole:
        return std::get<1>(mark_of(node));
    case IsOffRole:
        return !node.enabled || (index.parent().isValid() && index.parent().data(IsOffRole).toBool());
    case Qt::ToolTipRole:
        return as_html(QStringList{index.data().toString(), node.description, std::get<2>(mark_of(node))}
                           .join('\n')
                           .replace("\n\n", "\n")
                           .trimmed());
    case Qt::AccessibleTextRole:
        return QStringList{look().badge, index.data().toString(), aside_of(node), std::get<2>(mark_of(node))}
            .join(' ')
            .simplified();
    default:
        return {};
    }
}

Qt::ItemFlags StepModel::flags(const QModelIndex& index) const {
    if (!index.isValid()) {
        return {};
    }
    return QAbstractItemModel::flags(index)
        .setFlag(Qt::ItemIsDragEnabled, is_step(node_at(index)))
        .setFlag(Qt::ItemIsDropEnabled, place_within(node_at(index)).has_value());
}

QStringList StepModel::mimeTypes() const {
    return {"application/x-kneepoint-steps"};
}

QMimeData* StepModel::mimeData(const QModelIndexList& indexes) const {
    auto* dragged = new DraggedSteps;
    dragged->source = this;
    dragged->setData(mimeTypes().front(), {});
    for (const QModelIndex& index : indexes) {
        dragged->steps.push_back(node_at(index).id);
    }
    return dragged;
}

std::optional<TreePlace> StepModel::drop_place(int row, const QModelIndex& parent) const {
    if (!parent.isValid()) {
        return std::nullopt;
    }
    const Node& node = node_at(parent);
    if (row < 0) {
        return place_within(node);
    }
    // Between the branches of a condition, it goes to the one above.
    return holds_steps(node) ? TreePlace{node.id, static_cast<std::size_t>(row)}
                             : place_within(node.children.at(std::max(0, row - 1)));
}

bool StepModel::canDropMimeData(const QMimeData* data, Qt::DropAction /*action*/, int row, int /*column*/,
                                const QModelIndex& parent) const {
    const auto* dragged = dynamic_cast<const DraggedSteps*>(data);
    return dragged != nullptr && dragged->source == this && drop_place(row, parent);
}

bool StepModel::dropMimeData(const QMimeData* data, Qt::DropAction action, int row, int column,
                             const QModelIndex& parent) {
    const bool fits = canDropMimeData(data, action, row, column, parent);
    if (fits) {
        emit dropped(static_cast<const DraggedSteps*>(data)->steps, *drop_place(row, parent));
    }
    return fits;
}

} // namespace kneepoint
