#include "ui/profile/editor_marks.h"

#include "core/base/format.h"

#include <QPainter>

namespace kneepoint {
namespace {

constexpr double handle_radius = 5;

} // namespace

void EditorMarks::paint_level(QPainter& painter, const LevelLine& line, Qt::Alignment side) const {
    const double y = plot_.pixel_of({0, std::min(line.level, top_level_)}).y();
    painter.setPen(QPen(line.colour.now(), line.draggable ? 1.6 : 1.1, Qt::DashLine));
    painter.drawLine(QLineF(plot_.area().left(), y, plot_.area().right() + (line.draggable ? 6 : 0), y));
    const bool above = y > plot_.area().bottom() - 14 || (y > 18 && side.testFlag(Qt::AlignTop));
    painter.drawText(QRectF(plot_.area().left() + 8, above ? y - 16 : y + 2, plot_.area().width() - 8, 15),
                     side & Qt::AlignHorizontal_Mask,
                     (line.level > top_level_ ? QObject::tr("%1 %2, off the scale ↑") : "%1 %2")
                         .arg(line.label, format_number(line.level)));
    if (line.draggable) {
        const QRectF grip = grip_of(line);
        painter.setPen(Qt::NoPen);
        painter.setBrush(line.colour.now());
        painter.drawRoundedRect(grip, 4, 4);
        painter.setPen(QPen(colour::card.now(), 1.2));
        for (const double offset : {-3.0, 0.0, 3.0}) {
            painter.drawLine(QLineF(grip.left() + 7, y + offset, grip.right() - 7, y + offset));
        }
    }
}

void EditorMarks::paint_handle(QPainter& painter, Point point, const QColor& rim, const QColor& fill) const {
    painter.setPen(QPen(rim, 2));
    painter.setBrush(fill);
    painter.drawEllipse(plot_.pixel_of({point.time_s, point.level}), handle_radius, handle_radius);
}

void EditorMarks::paint_tag(QPainter& painter, Point point, const QString& unit) const {
    const QString text =
        QObject::tr("%1 s, %2 %3").arg(format_number(point.time_s), format_number(point.level), unit);
    const QPointF anchor = plot_.pixel_of({point.time_s, point.level});
    QRectF box(0, anchor.y() < 34 ? anchor.y() + 12 : anchor.y() - 32,
               painter.fontMetrics().horizontalAdvance(text) + 14, 20);
    box.moveLeft(std::max(0.0, std::min(anchor.x() - box.width() / 2, plot_.width() - box.width())));
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour::text.now());
    painter.drawRoundedRect(box, 4, 4);
    painter.setPen(colour::card);
    painter.drawText(box, Qt::AlignCenter, text);
}

QRectF EditorMarks::flag_of(const Marker& event) const {
    return {plot_.pixel_of({event.time_s, 0}).x() - 7, plot_.area().top() - 7.0, 14, 14};
}

QRectF EditorMarks::grip_of(const LevelLine& line) const {
    const double y = plot_.pixel_of({0, std::min(line.level, top_level_)}).y();
    return {plot_.area().right() + 6.0, y - 8, 26, 16};
}

void EditorMarks::paint_flag(QPainter& painter, const Marker& event) const {
    const QRectF flag = flag_of(event).adjusted(2, 2, -2, -2);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour::text.now());
    painter.drawPolygon(QPolygonF({flag.topLeft(), flag.topRight(), {flag.center().x(), flag.bottom()}}));
}

} // namespace kneepoint
