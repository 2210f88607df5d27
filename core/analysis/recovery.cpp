#include "core/analysis/recovery.h"

namespace kneepoint {
namespace {

/// From the last moment at which the load was at `rate` or above, to the end of the overload.
std::optional<Recovery> recovery_from(const Stretch& overload, const Run& run, double rate) {
    constexpr double step_s = 0.05;
    // A run that ends sooner than this after its overload says nothing about recovery.
    constexpr double min_watched_s = 3;
    const Profile applied = run.profile.cut_at(std::floor(run.info.duration_s));
    const double load_end_s = applied.time_of_area(applied.area());
    const double end_s = std::min(static_cast<double>(overload.end), load_end_s);
    const bool ended_well = end_s < load_end_s;
    double relief_s = end_s;
    while (relief_s > static_cast<double>(overload.begin) &&
           run.profile.level_at(relief_s - step_s / 2) < rate) {
        relief_s -= step_s;
    }
    if (!ended_well && end_s - relief_s < min_watched_s) {
        return std::nullopt;
    }
    return Recovery{std::round((end_s - relief_s) * 10) / 10, ended_well};
}

} // namespace

std::optional<Recovery> slowest_recovery(const Run& run, const std::vector<Stretch>& overloads,
                                         double breaking_rate) {
    std::optional<Recovery> slowest;
    for (const Stretch& overload : overloads) {
        const auto recovery = recovery_from(overload, run, breaking_rate);
        if (recovery && (!slowest || !recovery->complete || recovery->seconds > slowest->seconds)) {
            slowest = recovery;
        }
    }
    return slowest;
}

} // namespace kneepoint
