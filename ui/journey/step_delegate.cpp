#include "ui/journey/step_delegate.h"

#include "ui/journey/step_model.h"
#include "ui/kit/theme.h"

#include <QPainter>

namespace kneepoint {

void StepDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                         const QModelIndex& index) const {
    painter->save();
    painter->fillRect(
        option.rect,
        (option.state.testFlag(QStyle::State_Selected) ? colour::selection : colour::card).now());
    painter->setRenderHint(QPainter::Antialiasing);
    if (option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange)) {
        painter->setPen(colour::accent);
        painter->drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
    }
    painter->setOpacity(index.data(StepModel::IsOffRole).toBool() ? 0.45 : 1);

    QRect rest = option.rect.adjusted(3, 0, -6, 0);
    const auto draw = [&](const QString& text, const QFont& font, const QColor& ink, Qt::Alignment side) {
        if (text.isEmpty()) {
            return;
        }
        painter->setFont(font);
        painter->setPen(ink);
        QRect used;
        painter->drawText(rest, static_cast<int>(side | Qt::AlignVCenter) | Qt::TextSingleLine,
                          painter->fontMetrics().elidedText(text, Qt::ElideRight, rest.width()), &used);
        side == Qt::AlignLeft ? rest.setLeft(used.right() + 8) : rest.setRight(used.left() - 6);
    };
    draw(index.data(StepModel::MarkRole).toString(), sized_font(12),
         index.data(StepModel::MarkInkRole).value<QColor>(), Qt::AlignRight);

    const QString badge = index.data(StepModel::BadgeRole).toString();
    if (!badge.isEmpty()) {
        const auto ink = index.data(StepModel::BadgeInkRole).value<QColor>();
        painter->setFont(sized_font(10, QFont::Bold));
        const QRect place(rest.left(), rest.center().y() - 7,
                          painter->fontMetrics().horizontalAdvance(badge) + 10, 16);
        painter->setPen(Qt::NoPen);
        painter->setBrush(with_alpha(ink, 36));
        painter->drawRoundedRect(place, 4, 4);
        painter->setPen(ink);
        painter->drawText(place, Qt::AlignCenter, badge);
        rest.setLeft(place.right() + 7);
    }
    const bool is_root = !index.parent().isValid();
    draw(index.data().toString(), sized_font(13, is_root ? QFont::DemiBold : QFont::Normal),
         badge.isEmpty() && !is_root ? colour::muted : colour::text, Qt::AlignLeft);
    draw(index.data(StepModel::AsideRole).toString(), sized_font(12), colour::muted, Qt::AlignLeft);
    painter->restore();
}

} // namespace kneepoint
