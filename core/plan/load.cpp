#include "core/plan/load.h"

#include "core/base/format.h"
#include "core/base/overloaded.h"
#include "core/plan/limits.h"

#include <QObject>

namespace kneepoint {

const QStringList& unit_keys() {
    static const QStringList keys{"rate", "users", "bytes"};
    return keys;
}

QString label_of(Unit unit) {
    return std::array{QObject::tr("VU/s"), QObject::tr("users"), QObject::tr("bytes")}.at(
        static_cast<std::size_t>(unit));
}

double highest_level(Unit unit) {
    return std::array<double, 3>{limits::rate_per_s, limits::users, limits::level}.at(
        static_cast<std::size_t>(unit));
}

Load make_load(Unit unit, Profile profile, const ArrivalPattern& arrivals, double rate_per_s) {
    switch (unit) {
    case Unit::Users:
        return UserLoad{std::move(profile)};
    case Unit::Bytes:
        return BodySizeLoad{std::move(profile), rate_per_s, arrivals};
    case Unit::Rate:
        break;
    }
    return RateLoad{std::move(profile), arrivals};
}

const Profile& curve_of(const Load& load) {
    return std::visit([](const auto& each) -> const Profile& { return each.profile; }, load);
}

Profile& curve_of(Load& load) {
    return std::visit([](auto& each) -> Profile& { return each.profile; }, load);
}

Profile vu_profile_of(const Load& load) {
    const auto* growing = std::get_if<BodySizeLoad>(&load);
    return growing == nullptr
               ? curve_of(load)
               : Profile({{0, growing->rate_per_s}, {growing->profile.duration_s(), growing->rate_per_s}});
}

ArrivalPattern arrivals_of(const Load& load) {
    return std::visit(Overloaded{[](const UserLoad&) { return ArrivalPattern(); },
                                 [](const auto& open) { return open.arrivals; }},
                      load);
}

void set_spacing(Load& load, Spacing spacing) {
    std::visit(Overloaded{[](UserLoad&) {}, [&](auto& open) { open.arrivals.spacing = spacing; }}, load);
}

QString describe(const Load& load) {
    const Profile& curve = curve_of(load);
    const QString length = format_duration(curve.duration_s());
    return std::visit(
        Overloaded{[&](const RateLoad&) { return describe(curve); },
                   [&](const UserLoad&) {
                       const std::int64_t users = std::llround(curve.peak());
                       return (users == 1 ? QObject::tr("%1 · %2 user") : QObject::tr("%1 · up to %2 users"))
                           .arg(length, format_count(users));
                   },
                   [&](const BodySizeLoad& growing) {
                       return QObject::tr("%1 · up to %2 at %3 VU/s · %4 in all")
                           .arg(length, format_bytes(curve.peak()), format_number(growing.rate_per_s),
                                format_bytes(curve.area() * growing.rate_per_s));
                   }},
        load);
}

} // namespace kneepoint
