#include "ui/profile/profile_editor.h"

#include "ui/charts/timeline.h"
#include "ui/kit/theme.h"

#include <QGuiApplication>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>

namespace kneepoint {
namespace {

constexpr double reach = 9;
/// More handles than this would hide the curve.
constexpr std::size_t max_handles = 200;

bool snaps(Qt::KeyboardModifiers modifiers) {
    return !modifiers.testAnyFlags(Qt::ShiftModifier | Qt::AltModifier | Qt::ControlModifier);
}

} // namespace

ProfileEditor::ProfileEditor() {
    constexpr int lowest_canvas = 300 + 32;
    setMinimumHeight(lowest_canvas);
}

Point ProfileEditor::content() const {
    return {std::max(view_.profile.duration_s(), view_.events.empty() ? 0 : view_.events.back().time_s),
            view_.profile.peak()};
}

void ProfileEditor::set_view(View view) {
    view_ = std::move(view);
    if (selection_ >= view_.profile.points().size()) {
        selection_.reset();
    }
    // A point that was dragged to the edge may have snapped just past it.
    constexpr double slack = 1.02;
    !gesture_ && (content().time_s > slack * extent_.time_s || content().level > slack * extent_.level)
        ? fit_axes()
        : draw();
}

void ProfileEditor::fit_axes() {
    const double capacity = view_.capacity ? std::min(view_.capacity->level, 2 * content().level) : 0;
    extent_ = {content().time_s > 0 ? 1.12 * content().time_s : 10,
               content().level > 0 ? 1.25 * std::max(content().level, capacity) : 10};
    draw();
}

void ProfileEditor::draw() {
    set_spec(
        {.time = {0, extent_.time_s},
         .curves =
             {{.colour = colour::blue, .points = outline_of(view_.profile), .width = 2.4, .filled = true}},
         .markers = view_.events,
         .top = extent_.level});
}

void ProfileEditor::set_tool(Tool tool) {
    tool_ = tool;
    update_overlay();
}

void ProfileEditor::select(std::optional<std::size_t> index) {
    selection_ = index;
    update_overlay();
}

void ProfileEditor::choose(std::size_t index) {
    select(index);
    emit selected(index);
}

EditorScale ProfileEditor::scale() const {
    return {extent_.time_s / area().width(), extent_.level / area().height()};
}

Point ProfileEditor::point_at(QPointF pixel) const {
    const QPointF value = value_of(pixel);
    return {std::clamp(value.x(), 0.0, extent_.time_s), std::clamp(value.y(), 0.0, extent_.level)};
}

std::optional<std::size_t> ProfileEditor::handle_at(QPointF pixel) const {
    std::optional<std::size_t> nearest;
    double distance = reach;
    const std::vector<Point>& points = view_.profile.points();
    for (std::size_t i = 0; tool_ == Tool::Points && i < points.size(); ++i) {
        if (const double away = QLineF(pixel, pixel_of({points[i].time_s, points[i].level})).length();
            away <= distance) {
            distance = away;
            nearest = i;
        }
    }
    return nearest;
}

std::optional<std::size_t> ProfileEditor::event_at(QPointF pixel) const {
    const auto found = std::ranges::find_if(
        view_.events, [&](const Marker& event) { return marks().flag_of(event).contains(pixel); });
    return found == view_.events.end() ? std::nullopt
                                       : std::optional<std::size_t>(found - view_.events.begin());
}

bool ProfileEditor::is_on_capacity(QPointF pixel) const {
    if (!view_.capacity || !view_.capacity->draggable || handle_at(pixel)) {
        return false;
    }
    const QRectF grip = marks().grip_of(*view_.capacity);
    return grip.adjusted(-4, -4, 4, 4).contains(pixel) ||
           (tool_ == Tool::Points && std::abs(pixel.y() - grip.center().y()) <= 3);
}

void ProfileEditor::mousePressEvent(QMouseEvent* event) {
    const QPointF pixel = event->position();
    if (event->button() != Qt::LeftButton) {
        return;
    }
    if (const auto index = event_at(pixel)) {
        emit event_asked(index, 0);
        return;
    }
    if (is_on_capacity(pixel)) {
        capacity_before_drag_ = view_.capacity->level;
        return;
    }
    if (!QRectF(area()).adjusted(-reach, -reach, reach, reach).contains(pixel)) {
        return;
    }
    press_ = pixel;
    if (tool_ == Tool::Pencil) {
        selection_.reset();
        gesture_ = std::make_unique<PencilStroke>(view_.profile, scale());
        gesture_->move_to(point_at(pixel), false);
    } else if (const auto index = handle_at(pixel)) {
        gesture_ = std::make_unique<PointDrag>(view_.profile, *index, scale(), tr("Move point"));
        choose(*index);
    } else {
        const Point point = scale().round(point_at(pixel), snaps(event->modifiers()));
        const Profile added = with_point(view_.profile, point);
        // The second click of a double-click may miss the point that the first one snapped into place.
        if (added == view_.profile || std::ranges::count(view_.profile.points(), point) > 0) {
            return;
        }
        const std::size_t place = place_for(view_.profile, point.time_s);
        gesture_ = std::make_unique<PointDrag>(added, place, scale(), tr("Add point"));
        emit previewed(added);
        choose(place);
    }
}

void ProfileEditor::mouseMoveEvent(QMouseEvent* event) {
    const QPointF pixel = event->position();
    hover_ = pixel;
    if (capacity_before_drag_) {
        const double level = scale().round(point_at(pixel), snaps(event->modifiers())).level;
        emit capacity_dragged(level > 0 ? level : scale().grid().level);
    } else if (gesture_) {
        if (!press_ || QLineF(*press_, pixel).length() >= 3) {
            press_.reset();
            gesture_->move_to(point_at(pixel), snaps(event->modifiers()));
            emit previewed(gesture_->result());
        }
    } else {
        setCursor(event_at(pixel)         ? Qt::PointingHandCursor
                  : is_on_capacity(pixel) ? Qt::SizeVerCursor
                  : handle_at(pixel)      ? Qt::SizeAllCursor
                                          : Qt::CrossCursor);
    }
    update_overlay();
}

void ProfileEditor::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) {
        return;
    }
    capacity_before_drag_.reset();
    if (const auto gesture = std::move(gesture_)) {
        emit edited(gesture->result(), gesture->name());
    }
}

void ProfileEditor::cancel_gesture() {
    if (const auto level = std::exchange(capacity_before_drag_, std::nullopt)) {
        emit capacity_dragged(*level);
    }
    select(std::nullopt);
    if (std::exchange(gesture_, nullptr)) {
        emit previewed(std::nullopt);
    }
}

void ProfileEditor::keyPressEvent(QKeyEvent* event) {
    const std::size_t last = view_.profile.points().size() - 1;
    const bool fine = !snaps(event->modifiers());
    const int key = event->key();
    if (key == Qt::Key_Escape) {
        cancel_gesture();
    } else if (gesture_) {
        event->ignore();
    } else if (key == Qt::Key_Left || key == Qt::Key_Right) {
        nudge(key == Qt::Key_Left ? -1 : 1, 0, fine);
    } else if (key == Qt::Key_Up || key == Qt::Key_Down) {
        nudge(0, key == Qt::Key_Down ? -1 : 1, fine);
    } else if (key == Qt::Key_PageDown || key == Qt::Key_PageUp) {
        choose(!selection_ ? 0 : (*selection_ + (key == Qt::Key_PageDown ? 1 : last)) % (last + 1));
    } else if ((key == Qt::Key_Delete || key == Qt::Key_Backspace) && selection_) {
        remove_point(*selection_);
    } else {
        Plot::keyPressEvent(event);
    }
}

void ProfileEditor::nudge(int time_steps, int level_steps, bool fine) {
    if (!selection_) {
        choose(0);
        return;
    }
    const Point step = scale().grid();
    const double share = fine ? 0.1 : 1;
    const Point from = view_.profile.points()[*selection_];
    // A scale so fine that it rounds nothing: the other coordinate must stay exactly as it is.
    PointDrag drag(view_.profile, *selection_, {1e-6, 1e-6}, tr("Nudge point"));
    drag.move_to(
        {from.time_s + time_steps * step.time_s * share, from.level + level_steps * step.level * share},
        false);
    emit edited(drag.result(), drag.name());
}

void ProfileEditor::remove_point(std::size_t index) {
    selection_.reset();
    emit edited(without_point(view_.profile, index), tr("Remove point"));
}

void ProfileEditor::contextMenuEvent(QContextMenuEvent* event) {
    if (gesture_) {
        return;
    }
    QMenu menu;
    if (const auto index = handle_at(event->pos())) {
        menu.addAction(tr("Remove point"), this, [this, index] { remove_point(*index); })
            ->setEnabled(view_.profile.points().size() > 2);
    }
    menu.addAction(tr("Add an event here…"), this, [&] {
        emit event_asked(std::nullopt, scale().round(point_at(event->pos()), true).time_s);
    });
    for (std::size_t i = 0; i < view_.events.size(); ++i) {
        menu.addAction(tr("Change \"%1\"…").arg(QString(view_.events[i].label).replace('&', "&&")), this,
                       [this, i] { emit event_asked(i, 0); });
    }
    menu.exec(event->globalPos());
}

void ProfileEditor::leaveEvent(QEvent* /*event*/) {
    hover_.reset();
    update_overlay();
}

void ProfileEditor::paint_overlay(QPainter& painter) {
    painter.setFont(sized_font(11));

    // Each label is on the side away from the other line.
    const bool expected_is_higher =
        view_.expected && (!view_.capacity || view_.expected->level > view_.capacity->level);
    if (view_.expected && view_.expected->level <= extent_.level) {
        marks().paint_level(painter, *view_.expected,
                            Qt::AlignRight | (expected_is_higher ? Qt::AlignTop : Qt::AlignBottom));
    }
    if (view_.capacity) {
        marks().paint_level(painter, *view_.capacity,
                            Qt::AlignLeft | (expected_is_higher ? Qt::AlignBottom : Qt::AlignTop));
    }
    for (const Marker& event : view_.events) {
        marks().paint_flag(painter, event);
    }
    const std::vector<Point>& points = view_.profile.points();
    const auto hovered = hover_ && !gesture_ ? handle_at(*hover_) : std::nullopt;
    for (std::size_t i = 0; tool_ == Tool::Points && i < points.size(); ++i) {
        if (points.size() <= max_handles || i == selection_ || i == hovered) {
            marks().paint_handle(painter, points[i], colour::blue,
                                 i == selection_ ? colour::blue
                                 : i == hovered  ? colour::sky
                                                 : colour::card);
        }
    }
    if (const auto shown = hovered                               ? hovered
                           : gesture_ || (hasFocus() && !hover_) ? selection_
                                                                 : std::nullopt;
        shown && *shown < points.size()) {
        marks().paint_tag(painter, points[*shown], view_.unit);
    } else if (hover_ && area().contains(hover_->toPoint()) && !capacity_before_drag_ &&
               !is_on_capacity(*hover_)) {
        const Point ghost = scale().round(point_at(*hover_), tool_ == Tool::Points &&
                                                                 snaps(QGuiApplication::keyboardModifiers()));
        marks().paint_handle(painter, ghost, with_alpha(colour::blue, 110), with_alpha(colour::card, 160));
        marks().paint_tag(painter, ghost, view_.unit);
    }
}

} // namespace kneepoint
