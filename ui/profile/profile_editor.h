#pragma once

#include "ui/profile/editor_marks.h"
#include "ui/profile/gestures.h"

namespace kneepoint {

/// Shows a profile, and turns mouse and key input into edited profiles. Its owner passes those back in
/// `set_view`.
class ProfileEditor : public Plot {
    Q_OBJECT

public:
    enum class Tool { Points, Pencil };

    struct View {
        Profile profile;
        QString unit;
        std::optional<LevelLine> capacity;
        std::optional<LevelLine> expected;
        /// Each has a flag at the top, which can be clicked.
        std::vector<Marker> events;
    };

    ProfileEditor();

    /// The axes stay put, unless the profile no longer fits within them.
    void set_view(View view);
    /// Fits the axes to the profile, with room to drag outwards.
    void fit_axes();
    void set_tool(Tool tool);
    void select(std::optional<std::size_t> index);

signals:
    /// Emitted during a gesture. An empty `profile` means that the gesture was cancelled.
    void previewed(const std::optional<Profile>& profile);
    /// Once for each gesture.
    void edited(const Profile& profile, const QString& name);
    void selected(std::size_t index);
    void capacity_dragged(double level);

    /// To change the event at `index`, or with none to add one at `time_s`.
    void event_asked(std::optional<std::size_t> index, double time_s);

private:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void paint_overlay(QPainter& painter) override;

    void draw();
    Point content() const;
    void cancel_gesture();
    void choose(std::size_t index);
    void nudge(int time_steps, int level_steps, bool fine);
    void remove_point(std::size_t index);

    EditorScale scale() const;
    Point point_at(QPointF pixel) const;
    std::optional<std::size_t> handle_at(QPointF pixel) const;
    std::optional<std::size_t> event_at(QPointF pixel) const;
    EditorMarks marks() const { return {*this, extent_.level}; }
    bool is_on_capacity(QPointF pixel) const;

    View view_;
    Tool tool_ = Tool::Points;
    /// The maximum of both axes.
    Point extent_;
    std::unique_ptr<Gesture> gesture_;
    /// Where the button went down, until the mouse has moved far enough for a drag.
    std::optional<QPointF> press_;
    std::optional<double> capacity_before_drag_;
    std::optional<std::size_t> selection_;
    std::optional<QPointF> hover_;
};

} // namespace kneepoint
