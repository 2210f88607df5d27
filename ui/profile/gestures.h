#pragma once

#include "core/plan/profile.h"

#include <QCoreApplication>

#include <map>

namespace kneepoint {

/// How pixels and values relate in the editor. The scale stays fixed during a gesture.
struct EditorScale {
    double seconds_per_pixel = 1;
    double level_per_pixel = 1;

    /// One step of the snapping grid, which the arrow keys take too.
    Point grid() const;
    /// Rounds to the grid with `snap`, or else to about the precision of a pixel.
    Point round(Point point, bool snap) const;
};

/// One press, drag and release that changes the profile.
class Gesture {
public:
    virtual ~Gesture() = default;

    virtual void move_to(Point place, bool snap) = 0;
    virtual Profile result() const = 0;
    /// For the Undo menu.
    virtual QString name() const = 0;
};

/// Moves one point, between its neighbours.
class PointDrag final : public Gesture {
public:
    PointDrag(const Profile& profile, std::size_t index, EditorScale scale, QString name);

    void move_to(Point place, bool snap) override;
    Profile result() const override { return Profile(points_); }
    QString name() const override { return name_; }

private:
    std::vector<Point> points_;
    std::size_t index_;
    EditorScale scale_;
    QString name_;
};

/// Draws freehand over a stretch of time. Going back over the stroke draws it anew.
class PencilStroke final : public Gesture {
public:
    PencilStroke(Profile profile, EditorScale scale) : profile_(std::move(profile)), scale_(scale) {}

    void move_to(Point place, bool snap) override;
    Profile result() const override;
    QString name() const override { return QCoreApplication::translate("Gesture", "Draw"); }

private:
    Profile profile_;
    EditorScale scale_;
    std::map<double, double> levels_;
    std::optional<double> last_s_;
};

// Edits that the editor and its table share.

/// The index at which a point at `time_s` goes.
std::size_t place_for(const Profile& profile, double time_s);
Profile with_point(const Profile& profile, Point point);
/// Unchanged where only two points are left.
Profile without_point(const Profile& profile, std::size_t index);

} // namespace kneepoint
