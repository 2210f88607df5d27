#include "core/plan/profile.h"

#include "core/base/format.h"
#include "core/base/quantities.h"
#include "core/plan/limits.h"

#include <QObject>
#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <map>

namespace kneepoint {
namespace {

constexpr auto points_field = "profile.points";

double time_at_level(const Point& from, const Point& to, double level) {
    return std::lerp(from.time_s, to.time_s, (level - from.level) / (to.level - from.level));
}

std::optional<QString> fault_of(const Point& point, double earlier_time_s) {
    if (std::isnan(point.time_s) || std::isnan(point.level)) {
        return QObject::tr("is not a pair of numbers. Give seconds and VU/s.");
    }
    if (point.time_s < 0 || point.level < 0) {
        return QObject::tr("is negative. Times and levels start at 0.");
    }
    if (point.time_s < earlier_time_s) {
        return QObject::tr(
                   "goes back in time, from %1 s. Times count from the start: put the points in order.")
            .arg(plain_number(earlier_time_s));
    }
    if (point.time_s > limits::duration_s) {
        return QObject::tr("is past the longest run, 7 days. Use at most %1 s.")
            .arg(plain_number(limits::duration_s));
    }
    if (point.level > limits::level) {
        return QObject::tr("is too high. Use at most %1 VU/s, or a body of %2.")
            .arg(plain_number(limits::rate_per_s), format_bytes(limits::level));
    }
    return std::nullopt;
}

std::optional<Point> parse_point(const QString& text) {
    const auto time_s = parse_duration(text.section(':', 0, 0));
    const auto level = parse_quantity(text.section(':', 1));
    return time_s && level ? std::optional(Point{*time_s, *level}) : std::nullopt;
}

} // namespace

Profile::Profile(std::vector<Point> points) : points_(std::move(points)) {
    areas_.reserve(points_.size());
    long double sum = 0;
    for (std::size_t i = 0; i < points_.size(); ++i) {
        if (i > 0) {
            sum +=
                (points_[i - 1].level + points_[i].level) / 2 * (points_[i].time_s - points_[i - 1].time_s);
        }
        areas_.push_back(static_cast<double>(sum));
    }
}

double Profile::peak() const {
    return points_.empty() ? 0 : std::ranges::max(points_, {}, &Point::level).level;
}

std::size_t Profile::first_after(double time_s) const {
    return std::ranges::upper_bound(points_, time_s, {}, &Point::time_s) - points_.begin();
}

double Profile::level_at(double time_s) const {
    const std::size_t next = first_after(time_s);
    if (next == 0 || time_s > duration_s()) {
        return 0;
    }
    const Point& from = points_[next - 1];
    if (next == points_.size()) {
        return from.level;
    }
    const Point& to = points_[next];
    return std::lerp(from.level, to.level, (time_s - from.time_s) / (to.time_s - from.time_s));
}

std::optional<double> Profile::first_time_at_least(double level, double from_s) const {
    if (from_s > 0 && level_at(from_s) >= level) {
        return from_s;
    }
    const auto start = points_.begin() + (from_s > 0 ? static_cast<std::ptrdiff_t>(first_after(from_s)) : 0);
    const auto found =
        std::find_if(start, points_.end(), [&](const Point& point) { return point.level >= level; });
    if (found == points_.end()) {
        return std::nullopt;
    }
    return found == points_.begin() ? found->time_s : time_at_level(*(found - 1), *found, level);
}

double Profile::area_until(double time_s) const {
    const std::size_t next = first_after(time_s);
    if (next == 0) {
        return 0;
    }
    if (next == points_.size()) {
        return area();
    }
    const Point& from = points_[next - 1];
    return areas_[next - 1] + (from.level + level_at(time_s)) / 2 * (time_s - from.time_s);
}

double Profile::time_of_area(double wanted) const {
    // A sum that rounded down must not push a VU across a stretch at zero.
    const double forgiven = std::min(wanted, area()) * (1 - 1e-14);
    const std::size_t end = std::ranges::lower_bound(areas_, forgiven) - areas_.begin();
    if (end == 0) {
        return points_.empty() ? 0 : points_.front().time_s;
    }
    const Point& from = points_[end - 1];
    const Point& to = points_[end];
    if (wanted >= areas_[end]) {
        return to.time_s;
    }
    const double rest = wanted - areas_[end - 1];
    const double slope = (to.level - from.level) / (to.time_s - from.time_s);
    // This form of the quadratic's root stays exact as the slope nears zero.
    const double root = std::sqrt(std::max(0.0, from.level * from.level + 2 * slope * rest));
    return std::min(to.time_s, from.time_s + 2 * rest / (from.level + root));
}

std::int64_t Profile::total_vus() const {
    return static_cast<std::int64_t>(area() * (1 + 1e-14) + 1e-7);
}

Profile Profile::capped_at(double level) const {
    std::vector<Point> capped;
    for (std::size_t i = 0; i < points_.size(); ++i) {
        if (i > 0 && (points_[i - 1].level > level) != (points_[i].level > level)) {
            capped.push_back({time_at_level(points_[i - 1], points_[i], level), level});
        }
        capped.push_back({points_[i].time_s, std::min(points_[i].level, level)});
    }
    return Profile(std::move(capped));
}

Profile Profile::cut_at(double time_s) const {
    if (time_s >= duration_s()) {
        return *this;
    }
    std::vector<Point> kept(points_.begin(),
                            points_.begin() + static_cast<std::ptrdiff_t>(first_after(time_s)));
    kept.push_back({time_s, level_at(time_s)});
    return Profile(std::move(kept));
}

Profile Profile::from(double time_s) const {
    std::vector<Point> kept;
    const std::size_t next = first_after(time_s);
    if (next > 0) {
        kept.push_back({0, level_at(time_s)});
    }
    for (std::size_t i = next; i < points_.size(); ++i) {
        kept.push_back({points_[i].time_s - time_s, points_[i].level});
    }
    return Profile(std::move(kept));
}

Profile Profile::followed_by(const Profile& rest, double time_s) const {
    std::vector<Point> points = cut_at(time_s).points();
    if (const Point join{time_s, rest.level_at(time_s)}; points.back() != join) {
        points.push_back(join);
    }
    if (const std::size_t next = rest.first_after(time_s); next < rest.points_.size()) {
        if (next == 0) {
            points.push_back({rest.points_.front().time_s, 0});
        }
        points.insert(points.end(), rest.points_.begin() + static_cast<std::ptrdiff_t>(next),
                      rest.points_.end());
    }
    return Profile(std::move(points));
}

Profile Profile::scaled(double time_factor, double level_factor) const {
    const auto tidy = [](double value) { return std::round(value * 1e6) / 1e6; };
    std::vector<Point> points = points_;
    for (Point& point : points) {
        point = {tidy(point.time_s * time_factor), tidy(point.level * level_factor)};
    }
    return Profile(std::move(points));
}

Profile sum_of(const std::vector<Profile>& profiles) {
    // For each time, the level just before it and the level just after it.
    std::map<double, std::pair<double, double>> levels;
    for (const Profile& profile : profiles) {
        for (const Point& point : profile.points()) {
            levels[point.time_s];
        }
    }
    for (const Profile& profile : profiles) {
        const std::vector<Point>& own = profile.points();
        for (auto entry = own.empty() ? levels.end() : levels.find(own.front().time_s);
             entry != levels.end() && entry->first <= profile.duration_s(); ++entry) {
            const double time_s = entry->first;
            const Point& first = *std::ranges::lower_bound(own, time_s, {}, &Point::time_s);
            entry->second.first += time_s == own.front().time_s ? 0
                                   : first.time_s == time_s     ? first.level
                                                                : profile.level_at(time_s);
            entry->second.second += time_s == profile.duration_s() ? 0 : profile.level_at(time_s);
        }
    }
    std::vector<Point> points;
    for (const auto& [time_s, level] : levels) {
        const bool is_first = points.empty();
        if (!is_first) {
            points.push_back({time_s, level.first});
        }
        if (is_first || (level.second != level.first && time_s != levels.rbegin()->first)) {
            points.push_back({time_s, level.second});
        }
    }
    return Profile(std::move(points));
}

Result<> check_points(const std::vector<Point>& points) {
    if (points.size() < 2) {
        return bad_input(
            QObject::tr("A profile needs at least two points. 0:100,60:100 holds 100 VU/s for a minute."),
            points_field);
    }
    if (std::ssize(points) > limits::points) {
        return bad_input(QObject::tr("The profile has %1 points. Use at most %2.")
                             .arg(format_count(std::ssize(points)), format_count(limits::points)),
                         points_field);
    }
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (const auto fault = fault_of(points[i], i > 0 ? points[i - 1].time_s : 0)) {
            return bad_input(QObject::tr("Point %1 (%2:%3) %4")
                                 .arg(QString::number(i + 1), QString::number(points[i].time_s, 'g', 12),
                                      QString::number(points[i].level, 'g', 12), *fault),
                             points_field);
        }
    }
    return {};
}

Result<> check_has_load(const Profile& profile) {
    if (profile.peak() > limits::rate_per_s) {
        return bad_input(QObject::tr("The profile's peak is above the highest rate. Use at most %1 VU/s.")
                             .arg(plain_number(limits::rate_per_s)),
                         points_field);
    }
    if (profile.total_vus() < 1) {
        return bad_input(
            QObject::tr("The profile starts no VU: the area under it is less than 1. Raise a point, or "
                        "make it longer."),
            points_field);
    }
    return {};
}

Result<> check_has_users(const Profile& profile) {
    if (profile.peak() > limits::users) {
        return bad_input(
            QObject::tr("The profile has too many users. Use at most %1.").arg(format_count(limits::users)),
            points_field);
    }
    if (profile.area() <= profile.capped_at(0.4999).area()) {
        return bad_input(QObject::tr("The profile never has a user. Raise a point to 1 or more."),
                         points_field);
    }
    return {};
}

Result<Profile> parse_profile(const QString& text) {
    static const QRegularExpression spaced_colon("\\s*:\\s*", QRegularExpression::UseUnicodePropertiesOption);
    static const QRegularExpression separator("[\\s,;]+", QRegularExpression::UseUnicodePropertiesOption);
    std::vector<Point> points;
    for (const QString& part :
         QString(text).replace(spaced_colon, ":").split(separator, Qt::SkipEmptyParts)) {
        const auto point = parse_point(part);
        if (!point) {
            return bad_input(
                QObject::tr("Point %1, \"%2\", is not seconds:level. Write points as in 0:0,60:12.5, "
                            "with a decimal point and no thousands separator.")
                    .arg(QString::number(points.size() + 1), part.left(40)),
                points_field);
        }
        points.push_back(*point);
    }
    return check_points(points).map([&] { return Profile(std::move(points)); });
}

QString describe(const Profile& profile) {
    return (profile.total_vus() == 1 ? QObject::tr("%1 · peak %2 VU/s · %3 VU")
                                     : QObject::tr("%1 · peak %2 VU/s · %3 VUs in all"))
        .arg(format_duration(profile.duration_s()), format_number(profile.peak()),
             format_count(profile.total_vus()));
}

} // namespace kneepoint
