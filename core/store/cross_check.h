#pragma once

#include "core/metrics/run.h"
#include "core/metrics/watch.h"

namespace kneepoint {

/// Finds damage in formats 1 and 2, which have no checksums. Their seconds and totals were made from their
/// intervals, so it makes them again and compares.
class CrossCheck {
public:
    /// `stored` is as the file has it, before any repair or migration, and must outlive this.
    CrossCheck(const Run& stored, int format);

    /// Slices must come in order.
    void take(std::int64_t slice, const Interval& interval);
    /// What disagrees, in words. Empty if nothing does.
    QString finish();

private:
    void check_seconds_before(std::int64_t end);

    const Run& stored_;
    int format_;
    std::vector<Watch> watches_;
    std::vector<Outcomes> watched_;
    Interval totals_;
    /// The slices of `second_`.
    Intervals open_;
    std::int64_t second_ = 0;
    QString fault_;
};

} // namespace kneepoint
