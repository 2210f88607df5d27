#pragma once

#include "core/base/result.h"

#include <optional>
#include <vector>

namespace kneepoint {

struct Point {
    double time_s = 0;
    double level = 0;

    bool operator==(const Point&) const = default;
};

/// Load over time: straight lines between points, and zero outside them. Two points at one time make a step.
class Profile {
public:
    Profile() = default;
    /// The points must pass `check_points`.
    explicit Profile(std::vector<Point> points);

    const std::vector<Point>& points() const { return points_; }
    double duration_s() const { return points_.empty() ? 0 : points_.back().time_s; }
    double peak() const;
    /// At a step, the level after it.
    double level_at(double time_s) const;
    std::optional<double> first_time_at_least(double level, double from_s = 0) const;

    double area() const { return areas_.empty() ? 0 : areas_.back(); }
    double area_until(double time_s) const;
    /// The first time at which the area reaches `wanted`, or at which it stops growing.
    double time_of_area(double wanted) const;
    /// The area in whole VUs. An area that rounding left just under a whole number counts as that number.
    std::int64_t total_vus() const;

    Profile capped_at(double level) const;
    Profile cut_at(double time_s) const;
    /// The part after `time_s`, moved to start at 0.
    Profile from(double time_s) const;
    /// This profile up to `time_s`, and `rest` from there on.
    Profile followed_by(const Profile& rest, double time_s) const;
    Profile scaled(double time_factor, double level_factor) const;

    bool operator==(const Profile& other) const { return points_ == other.points_; }

private:
    /// The index of the first point later than `time_s`.
    std::size_t first_after(double time_s) const;

    std::vector<Point> points_;
    std::vector<double> areas_;
};

Profile sum_of(const std::vector<Profile>& profiles);

/// Refuses points that are no curve: too few or too many, negative, backwards or endless.
Result<> check_points(const std::vector<Point>& points);

/// Refuses a curve of rates that would start no VU, or too many at once.
Result<> check_has_load(const Profile& profile);

/// The same for a curve of concurrent users.
Result<> check_has_users(const Profile& profile);

/// Reads `0:0,60:500`. Commas, semicolons or spaces part the points, and both halves may have units.
Result<Profile> parse_profile(const QString& text);

/// "60 s · peak 500 VU/s · 15,000 VUs"
QString describe(const Profile& profile);

} // namespace kneepoint
