#include "ui/journey/value_tree.h"

#include "core/engine/transcript.h"
#include "core/plan/masking.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"

#include <QHeaderView>
#include <QKeyEvent>

#include <span>

namespace kneepoint {
namespace {

constexpr std::size_t rows_at_first = 500;
constexpr std::size_t most_rows_of_a_list = 20'000;

/// The indexes that lead to a value.
using ValuePath = std::vector<std::size_t>;

/// Finds the first match past `after`, in the order of the tree. `path` leads to `value`, and then to the
/// match.
bool find_within(const Value& value, const QString& text, const ValuePath& after, ValuePath& path) {
    const std::size_t count = std::min(most_rows_of_a_list, value.items().size() + value.members().size());
    for (std::size_t i = 0; i < count; ++i) {
        const Value& inner = value.is_list() ? value.items()[i] : value.members()[i].value;
        path.push_back(i);
        const bool matches =
            (value.is_object() && value.members()[i].name.contains(text, Qt::CaseInsensitive)) ||
            (!inner.is_list() && !inner.is_object() && inner.text().contains(text, Qt::CaseInsensitive));
        if ((matches && path > after) || find_within(inner, text, after, path)) {
            return true;
        }
        path.pop_back();
    }
    return false;
}

} // namespace

class ValueTree::Row final : public QTreeWidgetItem {
public:
    Row(ResponseValue own, const QStringList& secrets) : value(std::move(own)) {
        const auto shown = [&](const QString& text) {
            return without(printable(text.left(2000).toUtf8()), secrets).simplified().left(500);
        };
        setText(0, shown(value.name));
        setText(1, shown(value.shown));
        setForeground(value.holder != nullptr ? 1 : 0,
                      (value.holder != nullptr ? colour::muted : colour::blue).now());
        setChildIndicatorPolicy(count_within(value) > 0 ? ShowIndicator : DontShowIndicator);
    }

    const ResponseValue value;
};

ValueTree::ValueTree(const char* name, const QString& accessible_name) {
    named(this, name, accessible_name);
    setColumnCount(2);
    setHeaderHidden(true);
    setColumnWidth(0, 270);
    setIndentation(16);
    setUniformRowHeights(true);
    setFont(fixed_font());
    setContextMenuPolicy(Qt::CustomContextMenu);
    connect(this, &QTreeWidget::itemExpanded, this,
            [this](QTreeWidgetItem* item) { open(*static_cast<Row*>(item), rows_at_first); });
    connect(this, &QTreeWidget::customContextMenuRequested, this,
            [this](QPoint position) { ask_for_menu(itemAt(position), position); });
}

void ValueTree::ask_for_menu(QTreeWidgetItem* item, QPoint position) {
    if (item != nullptr) {
        emit menu_asked(static_cast<Row*>(item)->value, viewport()->mapToGlobal(position));
    }
}

void ValueTree::keyPressEvent(QKeyEvent* event) {
    event->matches(QKeySequence::InsertParagraphSeparator)
        ? ask_for_menu(currentItem(), visualItemRect(currentItem()).center())
        : QTreeWidget::keyPressEvent(event);
}

void ValueTree::add_rows(QTreeWidgetItem& parent, const std::vector<ResponseValue>& values) {
    QList<QTreeWidgetItem*> rows;
    for (const ResponseValue& value : values) {
        rows << new Row(value, secrets_);
    }
    parent.addChildren(rows);
}

void ValueTree::open(Row& row, std::size_t count) {
    std::vector<ResponseValue> values;
    for (std::size_t i = row.childCount(); i < std::min(count, count_within(row.value)); ++i) {
        values.push_back(value_within(row.value, i));
    }
    add_rows(row, values);
    if (std::cmp_less(row.childCount(), count_within(row.value))) {
        row.setText(1, tr("%1; the first %2 are shown").arg(row.value.shown).arg(row.childCount()));
    }
}

void ValueTree::show_values(const std::vector<ResponseValue>& values, const QStringList& secrets) {
    secrets_ = secrets;
    clear();
    add_rows(*invisibleRootItem(), values);
    // Open the way to a list's first item, since that shows what the others hold.
    for (QTreeWidgetItem* item = topLevelItem(0);
         item != nullptr && static_cast<Row*>(item)->value.holder != nullptr;) {
        open(*static_cast<Row*>(item), rows_at_first);
        item->setExpanded(true);
        QTreeWidgetItem* outer = std::exchange(item, nullptr);
        for (int i = 0; i < outer->childCount() && item == nullptr; ++i) {
            const Value* inner = static_cast<Row*>(outer->child(i))->value.holder;
            item = inner != nullptr &&
                           inner->is_list() != static_cast<Row*>(outer)->value.holder->is_list() &&
                           outer->childCount() < (inner->is_list() ? 8 : INT32_MAX)
                       ? outer->child(i)
                       : nullptr;
        }
    }
}

bool ValueTree::find_next(const QString& text, bool from_current) {
    ValuePath current;
    for (QModelIndex index = currentIndex(); index.isValid(); index = index.parent()) {
        current.insert(current.begin(), index.row());
    }
    const auto contains_it = [&](const QTreeWidgetItem* item) {
        return item->text(0).contains(text, Qt::CaseInsensitive) ||
               item->text(1).contains(text, Qt::CaseInsensitive);
    };
    if (from_current && currentItem() != nullptr && contains_it(currentItem())) {
        return true;
    }
    for (const ValuePath& after : {current, ValuePath()}) {
        for (int top = 0; top < topLevelItemCount(); ++top) {
            auto* row = static_cast<Row*>(topLevelItem(top));
            ValuePath path{static_cast<std::size_t>(top)};
            if (row->value.holder != nullptr ? find_within(*row->value.holder, text, after, path)
                                             : path > after && contains_it(row)) {
                for (const std::size_t index : std::span(path).subspan(1)) {
                    open(*row, std::max(rows_at_first, index + 1));
                    row = static_cast<Row*>(row->child(static_cast<int>(index)));
                }
                setCurrentItem(row);
                scrollToItem(row);
                return true;
            }
        }
    }
    return false;
}

} // namespace kneepoint
