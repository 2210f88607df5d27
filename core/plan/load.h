#pragma once

#include "core/plan/schedule.h"

#include <QStringList>

#include <variant>

namespace kneepoint {

/// How the VUs of a rate are spaced.
struct ArrivalPattern {
    Spacing spacing = Spacing::Even;
    /// For Poisson spacing. By default, each load of a plan has another.
    std::optional<int> seed;

    bool operator==(const ArrivalPattern&) const = default;
};

/// The open model: VUs start at the profile's rate, in VU/s, however slowly the server responds.
struct RateLoad {
    Profile profile;
    ArrivalPattern arrivals;

    bool operator==(const RateLoad&) const = default;
};

/// The closed model: the profile counts concurrent users, each of whom starts a VU when the last one has
/// ended.
struct UserLoad {
    Profile profile;

    bool operator==(const UserLoad&) const = default;
};

/// A steady rate of VUs, whose request bodies follow the profile, in bytes.
struct BodySizeLoad {
    Profile profile;
    double rate_per_s = 0;
    ArrivalPattern arrivals;

    bool operator==(const BodySizeLoad&) const = default;
};

using Load = std::variant<RateLoad, UserLoad, BodySizeLoad>;

/// What the levels of a load's profile are, in the order of `Load`.
enum class Unit { Rate, Users, Bytes };

/// As in plan files and flags, in the order of `Unit`.
const QStringList& unit_keys();
/// "VU/s", "users" or "bytes".
QString label_of(Unit unit);
double highest_level(Unit unit);

/// Leaves out the arguments that the unit has no use for.
Load make_load(Unit unit, Profile profile, const ArrivalPattern& arrivals = {}, double rate_per_s = 0);

inline Unit unit_of(const Load& load) {
    return static_cast<Unit>(load.index());
}

/// The curve that the user draws, in the load's unit.
const Profile& curve_of(const Load& load);
Profile& curve_of(Load& load);

/// The VU/s or the concurrent users over time. Where the body grows, that is the steady rate.
Profile vu_profile_of(const Load& load);

/// Even for concurrent users.
ArrivalPattern arrivals_of(const Load& load);
/// Leaves concurrent users as they are.
void set_spacing(Load& load, Spacing spacing);

/// The curve's length, peak and total.
QString describe(const Load& load);

} // namespace kneepoint
