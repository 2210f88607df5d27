#include "ui/charts/chart_heading.h"

#include "ui/kit/theme.h"

#include <QPainter>

namespace kneepoint {
namespace {

constexpr int line_height = 20;
constexpr int swatch_width = 22;
constexpr int heading_gap = 12;

QFont title_font() {
    return sized_font(14, QFont::DemiBold);
}

int small_width(const QString& text) {
    return text.isEmpty() ? 0 : QFontMetrics(sized_font(12)).horizontalAdvance(text);
}

int caption_width(const QString& caption) {
    return caption.isEmpty() ? 0 : small_width(caption) + 8;
}

} // namespace

ChartHeading::ChartHeading(const ChartSpec& spec, int width) : spec_(spec) {
    for (const Curve& curve : spec.curves) {
        const bool listed = std::ranges::any_of(
            entries_, [&](const Entry& entry) { return entry.curve->label == curve.label; });
        if (listed || curve.label.isEmpty()) {
            continue;
        }
        const bool opens_group =
            !curve.group.isEmpty() && (entries_.empty() || entries_.back().curve->group != curve.group);
        const QString caption = opens_group ? curve.group + ':' : QString();
        entries_.push_back(
            {&curve,
             caption,
             {0, 0, caption_width(caption) + swatch_width + small_width(curve.label), line_height}});
    }

    // Lines are filled from the left and then pushed to the right. A group moves to the next line whole.
    int top = 0;
    int left = QFontMetrics(title_font()).horizontalAdvance(spec.title) + small_width(spec.unit) + 8;
    auto line_start = entries_.begin();
    const auto end_line = [&](auto line_end) {
        std::for_each(line_start, line_end, [&](Entry& entry) { entry.place.translate(width - left, 0); });
        line_start = line_end;
    };
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
        int needed = heading_gap + entry->place.width();
        for (auto next = entry + 1;
             !entry->caption.isEmpty() && next != entries_.end() && next->caption.isEmpty(); ++next) {
            needed += heading_gap + next->place.width();
        }
        if (left + needed > width && left > 0) {
            end_line(entry);
            top += line_height;
            left = 0;
        }
        entry->place.moveTo(left + heading_gap, top);
        left += heading_gap + entry->place.width();
    }
    end_line(entries_.end());
    height_ = top + line_height;
    if (!spec.note.isEmpty()) {
        note_ = QFontMetrics(sized_font(12))
                    .boundingRect({0, height_ + 2, width, 0}, Qt::TextWordWrap, spec.note);
        note_.setWidth(width);
        height_ = note_.bottom() + 3;
    }
}

void ChartHeading::paint(QPainter& painter) const {
    constexpr int baseline = 15;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(title_font());
    painter.setPen(colour::text);
    painter.drawText(0, baseline, spec_.title);
    painter.setFont(sized_font(12));
    painter.setPen(colour::muted);
    painter.drawText(QFontMetrics(title_font()).horizontalAdvance(spec_.title) + 8, baseline, spec_.unit);
    painter.setPen(colour::text);
    painter.drawText(note_, Qt::TextWordWrap | Qt::TextDontClip, spec_.note);
    for (const auto& [curve, caption, place] : entries_) {
        const int left = place.left() + caption_width(caption);
        painter.setPen(colour::text);
        painter.drawText(place.left(), place.top() + baseline, caption);
        painter.setPen(QPen(QColor(curve->hidden ? colour::border : curve->colour),
                            std::min(2.0, curve->width), curve->stroke, Qt::FlatCap));
        painter.drawLine(left, place.top() + 11, left + swatch_width - 5, place.top() + 11);
        if (curve->stroke == Qt::NoPen) {
            painter.setBrush(QColor(curve->hidden ? colour::border : curve->colour));
            painter.drawEllipse(QPoint(left + swatch_width - 10, place.top() + 11), 3, 3);
        }
        painter.setPen(curve->hidden ? colour::control_border : colour::muted);
        painter.drawText(left + swatch_width, place.top() + baseline, curve->label);
    }
}

QString ChartHeading::label_at(QPoint position) const {
    const auto found =
        std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.place.contains(position); });
    return found == entries_.end() ? QString() : found->curve->label;
}

QRect ChartHeading::place_of(const QString& label) const {
    const auto found =
        std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.curve->label == label; });
    return found == entries_.end() ? QRect() : found->place;
}

} // namespace kneepoint
