#pragma once

#include "core/plan/tree_edits.h"
#include "ui/state/document.h"

#include <QAbstractItemModel>
#include <QColor>

namespace kneepoint {

class Trial;

/// The set-up and the scenarios with their steps, each with its outcome in the last trial.
class StepModel : public QAbstractItemModel {
    Q_OBJECT

public:
    enum Role { BadgeRole = Qt::UserRole, BadgeInkRole, AsideRole, MarkRole, MarkInkRole, IsOffRole };

    StepModel(const Document& document, const Trial& trial, QObject* parent);

    /// Catches up with the document. It resets only if nodes have come, gone or moved.
    void follow();
    const Node& node_at(const QModelIndex& index) const { return *items_[index.internalId()].node; }
    QModelIndex index_of(NodeId node) const;

    QModelIndex index(int row, int column, const QModelIndex& parent) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& /*parent*/) const override { return 1; }
    QVariant data(const QModelIndex& index, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

    Qt::DropActions supportedDropActions() const override { return Qt::MoveAction; }
    QStringList mimeTypes() const override;
    QMimeData* mimeData(const QModelIndexList& indexes) const override;
    bool canDropMimeData(const QMimeData* data, Qt::DropAction action, int row, int column,
                         const QModelIndex& parent) const override;
    bool dropMimeData(const QMimeData* data, Qt::DropAction action, int row, int column,
                      const QModelIndex& parent) override;

signals:
    void dropped(const std::vector<NodeId>& steps, TreePlace place);

private:
    /// The first item is the root, which has no node.
    struct Item {
        const Node* node = nullptr;
        std::size_t parent = 0;
        int row = 0;
        std::vector<std::size_t> children;
    };

    static void add_items(std::vector<Item>& items, const Node& node, std::size_t parent);
    QModelIndex index_of_item(std::size_t item) const;
    std::optional<TreePlace> drop_place(int row, const QModelIndex& parent) const;
    QString aside_of(const Node& node) const;
    /// A short text and its colour, and the same at length.
    std::tuple<QString, QColor, QString> mark_of(const Node& node) const;

    const Document& document_;
    const Trial& trial_;
    /// Keeps the items' nodes alive.
    Document::SharedContent content_;
    std::vector<Item> items_{1};
};

} // namespace kneepoint
