#pragma once

#include "core/base/time.h"

#include <QCborArray>

#include <optional>
#include <vector>

namespace kneepoint {

/// Durations in bins 1% wide, so a percentile is within 0.5% of the exact one. Count, sum, minimum and
/// maximum are exact, and histograms add up exactly.
class Histogram {
public:
    /// A duration with its bin, so that one logarithm serves several histograms.
    struct Binned {
        Binned(Nanos value);

        Nanos duration;
        int bin;
    };

    /// `count` values that the histogram cannot tell apart.
    struct Group {
        Nanos duration;
        std::int64_t count;
    };

    void record(Binned value, std::int64_t count = 1);
    Histogram& operator+=(const Histogram& other);
    bool operator==(const Histogram&) const = default;

    std::int64_t count() const { return count_; }
    bool empty() const { return count_ == 0; }

    double sum_ms() const { return sum_ns_ / 1e6; }
    /// How many values exceed `limit_ms`, in agreement with `percentile_ms`.
    std::int64_t count_over(double limit_ms) const;
    /// All values, shortest first: the minimum, the middle of each bin in use, and the maximum.
    std::vector<Group> groups() const;

    // These need a histogram that is not empty.
    double min_ms() const { return to_ms(min_); }
    double max_ms() const { return to_ms(max_); }
    double mean_ms() const { return sum_ns_ / 1e6 / static_cast<double>(count_); }
    /// The smallest value that at least `fraction` of the values do not exceed.
    double percentile_ms(double fraction) const;

    /// Sparse: only bins in use are written.
    QCborArray to_cbor() const;
    static std::optional<Histogram> from_cbor(const QCborArray& array);

private:
    std::int64_t& bin(int index);
    double middle_ms(int place) const;

    /// Only the bins from the lowest to the highest in use.
    std::vector<std::int64_t> counts_;
    int first_bin_ = 0;
    std::int64_t count_ = 0;
    /// A double, since a long run's sum can pass 2^63 ns.
    double sum_ns_ = 0;
    Nanos min_ = Nanos::max();
    Nanos max_ = Nanos::zero();
};

} // namespace kneepoint
