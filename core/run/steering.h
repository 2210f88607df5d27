#pragma once

#include "core/plan/plan.h"

#include <atomic>
#include <memory>

namespace kneepoint {

class Runner;

/// A level that a person sets from another thread while the run is going.
class ManualLevel {
public:
    /// Without a level, the run follows the plan's profile again.
    void set(std::optional<double> level) { level_ = level.value_or(-1); }
    std::optional<double> get() const {
        const double level = level_;
        return level < 0 ? std::nullopt : std::optional(level);
    }

private:
    std::atomic<double> level_ = -1;
};

/// Applies a `ManualLevel` to a run that is going.
class Steering {
public:
    /// `level` may be null.
    Steering(std::shared_ptr<const ManualLevel> level, Profile original)
        : level_(std::move(level)), original_(std::move(original)) {}

    /// If the level has changed, changes the rest of the profile in both `plan` and `runner`, and returns
    /// true.
    bool apply(Plan& plan, Runner& runner);

private:
    std::shared_ptr<const ManualLevel> level_;
    Profile original_;
    std::optional<double> applied_level_;
};

} // namespace kneepoint
