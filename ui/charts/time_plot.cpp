#include "ui/charts/time_plot.h"

#include "core/base/format.h"
#include "ui/kit/theme.h"

#include <QGuiApplication>
#include <QLocale>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollArea>
#include <QScrollBar>

namespace kneepoint {

void TimePlot::set_cursor(std::optional<double> time_s) {
    if (time_s && spec().is_over_time()) {
        time_s = (std::floor(*time_s / spec().step_s) + 0.5) * spec().step_s;
    } else if (time_s && !spec().curves.empty() && spec().curves.front().stroke == Qt::NoPen &&
               !spec().curves.front().points.isEmpty()) {
        // In a scatter plot, snap the cursor to the nearest dot.
        time_s = std::ranges::min(spec().curves.front().points, {}, [&](const QPointF& dot) {
                     return std::abs(dot.x() - *time_s);
                 }).x();
    }
    if (std::exchange(cursor_s_, time_s) != time_s) {
        update_overlay();
    }
}

std::vector<TimePlot::Reading> TimePlot::readings() const {
    std::vector<Reading> all;
    for (const Curve& curve : spec().curves) {
        const auto value = cursor_s_ && !curve.hidden ? value_at(curve.points, *cursor_s_) : std::nullopt;
        if (!value) {
            continue;
        }
        const QString text = curve.is_share ? format_percent(*value)
                             : spec().quantity == ChartSpec::Quantity::Milliseconds && *value >= 0
                                 ? format_latency(*value)
                                 : format_number(*value);
        if (const auto same = std::ranges::find(all, curve.label, &Reading::label); same != all.end()) {
            same->value += " (" + text + ')';
        } else {
            all.push_back({curve.colour, curve.label, text});
        }
    }
    return all;
}

void TimePlot::paint_overlay(QPainter& painter) {
    if (selected_to_s_) {
        painter.fillRect(QRectF(QPointF(pixel_of({grabbed_s_, 0}).x(), area().top()),
                                QPointF(pixel_of({*selected_to_s_, 0}).x(), area().bottom()))
                                 .normalized() &
                             area(),
                         with_alpha(colour::accent, 50));
        return;
    }
    const std::vector<Reading> lines = readings();
    if (lines.empty()) {
        return;
    }
    const double x = std::clamp<double>(pixel_of({*cursor_s_, 0}).x(), area().left(), area().right());
    painter.setPen(colour::faint);
    painter.drawLine(QLineF(x, area().top(), x, area().bottom()));

    constexpr int readout_line_height = 15;
    painter.setFont(sized_font(11));
    const QString second = !spec().is_over_time()
                               ? format_number(*cursor_s_) + ' ' + spec().x_unit
                               : tr("second %1")
                                     .arg(QLocale().toString(*cursor_s_ - spec().step_s / 2, 'f',
                                                             QLocale::FloatingPointShortest));
    int text_width = painter.fontMetrics().horizontalAdvance(second);
    for (const Reading& line : lines) {
        text_width =
            std::max(text_width, painter.fontMetrics().horizontalAdvance(line.label + line.value) + 24);
    }
    // In a low chart, the read-out's lines wrap into several columns.
    const int count = static_cast<int>(lines.size()) + 1;
    const int rows = std::clamp((height() - 10) / readout_line_height, 1, count);
    // A box of several columns hides most of the chart, so show it only under the mouse or with the focus.
    if (rows < count && !underMouse() && !hasFocus()) {
        return;
    }
    QRectF box(x + 10, 2, (text_width + 14) * std::ceil(1.0 * count / rows), readout_line_height * rows + 8);
    if (box.right() > width()) {
        box.moveLeft(std::max(0.0, x - 10 - box.width()));
    }
    painter.setPen(colour::border);
    painter.setBrush(with_alpha(colour::card, 235));
    painter.drawRoundedRect(box, 5, 5);
    const QRectF first(box.left() + 7, box.top() + 4, text_width, readout_line_height);
    painter.setPen(colour::muted);
    painter.drawText(first, second);
    for (int index = 1; const Reading& line : lines) {
        const auto [column, row] = std::div(index++, rows);
        const QRectF place = first.translated(column * (text_width + 14), row * readout_line_height);
        painter.fillRect(QRectF(place.left(), place.top() + 4, 7, 7), line.colour.now());
        painter.setPen(colour::text);
        painter.drawText(place.adjusted(12, 0, 0, 0), line.label);
        painter.drawText(place, Qt::AlignRight, line.value);
    }
}

void TimePlot::zoom(double factor, double fixed_s) {
    constexpr double shortest_s = 2;
    const TimeRange now = spec().time;
    factor = std::max(factor, shortest_s / now.length_s());
    emit range_asked(TimeRange{std::lerp(fixed_s, now.from_s, factor), std::lerp(fixed_s, now.to_s, factor)});
}

void TimePlot::finish_selection() {
    if (const auto end_s = std::exchange(selected_to_s_, std::nullopt)) {
        const auto second_at = [this](double time_s) {
            return std::round(std::clamp(time_s, spec().time.from_s, spec().time.to_s));
        };
        const auto [from_s, to_s] = std::minmax({second_at(grabbed_s_), second_at(*end_s)});
        emit cursor_moved(std::nullopt);
        emit range_asked(TimeRange{from_s, std::max(from_s + 1, to_s)});
    }
}

void TimePlot::step_cursor(int direction, bool selects) {
    const TimeRange now = spec().time;
    const double step_s = direction * std::max(selects ? 1 : spec().step_s, std::round(now.length_s() / 100));
    if (selects) {
        grabbed_s_ = selected_to_s_ ? grabbed_s_ : std::floor(cursor_s_.value_or(now.from_s));
        selected_to_s_ = std::clamp(selected_to_s_.value_or(grabbed_s_) + step_s, now.from_s, now.to_s);
        update_overlay();
        return;
    }
    const double time_s = cursor_s_       ? *cursor_s_ + step_s
                          : direction > 0 ? now.from_s
                                          : now.to_s - spec().step_s;
    if (time_s < now.from_s || time_s > now.to_s) {
        emit range_asked(TimeRange{now.from_s + step_s, now.to_s + step_s});
    }
    emit cursor_moved(std::max(spec().time.from_s, std::min(time_s, spec().time.to_s - spec().step_s / 2)));
    QStringList spoken;
    for (const Reading& reading : readings()) {
        spoken << reading.label + ' ' + reading.value;
    }
    setAccessibleDescription(tr("At %1: %2").arg(format_duration(cursor_s_.value_or(0)), spoken.join("; ")));
}

void TimePlot::keyPressEvent(QKeyEvent* event) {
    const int key = spec().is_over_time() ? event->key() : Qt::Key_unknown;
    if (key == Qt::Key_Left || key == Qt::Key_Right) {
        step_cursor(key == Qt::Key_Left ? -1 : 1, event->modifiers().testFlag(Qt::ShiftModifier));
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        zoom(key == Qt::Key_Minus ? 2 : 0.5,
             cursor_s_.value_or(std::midpoint(spec().time.from_s, spec().time.to_s)));
    } else if (key == Qt::Key_Escape) {
        selected_to_s_.reset();
        emit range_asked(std::nullopt);
    } else {
        event->ignore();
    }
}

void TimePlot::keyReleaseEvent(QKeyEvent* event) {
    event->key() == Qt::Key_Shift&& QGuiApplication::mouseButtons() == Qt::NoButton ? finish_selection()
                                                                                    : event->ignore();
}

void TimePlot::focusOutEvent(QFocusEvent* event) {
    selected_to_s_.reset();
    emit cursor_moved(std::nullopt);
    Plot::focusOutEvent(event);
}

bool TimePlot::page_can_scroll() const {
    for (const QWidget* outer = parentWidget(); outer != nullptr; outer = outer->parentWidget()) {
        if (const auto* scroller = qobject_cast<const QScrollArea*>(outer)) {
            return scroller->verticalScrollBar()->maximum() > 0;
        }
    }
    return false;
}

void TimePlot::wheelEvent(QWheelEvent* event) {
    if (spec().is_over_time() && (event->modifiers().testFlag(Qt::ControlModifier) || !page_can_scroll())) {
        zoom(std::pow(0.8, event->angleDelta().y() / 120.0), value_of(event->position()).x());
    } else {
        event->ignore();
    }
}

void TimePlot::mousePressEvent(QMouseEvent* event) {
    grabbed_s_ = value_of(event->position()).x();
    selected_to_s_ = event->modifiers().testFlag(Qt::ShiftModifier) && spec().is_over_time()
                         ? std::optional(grabbed_s_)
                         : std::nullopt;
}

void TimePlot::mouseReleaseEvent(QMouseEvent* event) {
    if (selected_to_s_) {
        selected_to_s_ = value_of(event->position()).x();
        finish_selection();
    }
}

void TimePlot::mouseMoveEvent(QMouseEvent* event) {
    const double time_s = value_of(event->position()).x();
    if (selected_to_s_) {
        selected_to_s_ = time_s;
        update_overlay();
    } else if (event->buttons().testFlag(Qt::LeftButton)) {
        emit range_asked(
            TimeRange{spec().time.from_s + grabbed_s_ - time_s, spec().time.to_s + grabbed_s_ - time_s});
    } else {
        emit cursor_moved(area().contains(event->pos()) ? std::optional(time_s) : std::nullopt);
    }
}

void TimePlot::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    emit range_asked(std::nullopt);
}

void TimePlot::leaveEvent(QEvent* /*event*/) {
    emit cursor_moved(std::nullopt);
}

} // namespace kneepoint
