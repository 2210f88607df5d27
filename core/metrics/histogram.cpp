#include "core/metrics/histogram.h"

#include "core/base/cbor.h"

#include <boost/histogram/axis/regular.hpp>

#include <algorithm>
#include <numeric>

namespace kneepoint {
namespace {

namespace axis = boost::histogram::axis;

// Part of the run file's format: bin i starts at 1.01^i ns. The last ends past 100 days.
constexpr int bin_count = 3700;
constexpr std::int64_t max_in_a_bin = 1LL << 48;

const auto& bins() {
    static const axis::regular<double, axis::transform::log, axis::null_type, axis::option::none_t> log_axis(
        bin_count, 1, std::pow(1.01, bin_count));
    return log_axis;
}

} // namespace

std::int64_t& Histogram::bin(int index) {
    if (counts_.empty()) {
        first_bin_ = index;
    }
    if (index < first_bin_) {
        counts_.insert(counts_.begin(), first_bin_ - index, 0);
        first_bin_ = index;
    }
    if (index - first_bin_ >= std::ssize(counts_)) {
        counts_.resize(index - first_bin_ + 1);
    }
    return counts_[index - first_bin_];
}

Histogram::Binned::Binned(Nanos value)
    : duration(std::max(value, Nanos::zero())),
      bin(value <= Nanos::zero()
              ? 0
              : std::min(bins().index(static_cast<double>(value.count())), bin_count - 1)) {}

void Histogram::record(Binned value, std::int64_t count) {
    bin(value.bin) += count;
    count_ += count;
    sum_ns_ += static_cast<double>(value.duration.count()) * static_cast<double>(count);
    min_ = std::min(min_, value.duration);
    max_ = std::max(max_, value.duration);
}

Histogram& Histogram::operator+=(const Histogram& other) {
    if (!other.counts_.empty()) {
        // Touch the last and the first bin before adding, so that the vector grows only once.
        bin(other.first_bin_ + static_cast<int>(other.counts_.size()) - 1);
        std::int64_t* own = &bin(other.first_bin_);
        std::transform(other.counts_.begin(), other.counts_.end(), own, own, std::plus());
    }
    count_ += other.count_;
    sum_ns_ += other.sum_ns_;
    min_ = std::min(min_, other.min_);
    max_ = std::max(max_, other.max_);
    return *this;
}

double Histogram::middle_ms(int place) const {
    // The lowest bin is for durations of 0, which a logarithmic axis has no place for.
    return first_bin_ + place == 0
               ? min_ms()
               : std::clamp(bins().value(first_bin_ + place + 0.5) / 1e6, min_ms(), max_ms());
}

std::int64_t Histogram::count_over(double limit_ms) const {
    if (empty() || max_ms() <= limit_ms) {
        return 0;
    }
    if (min_ms() > limit_ms) {
        return count_;
    }
    const int place = Binned(from_seconds(limit_ms / 1000)).bin - first_bin_;
    const auto first_over =
        std::clamp<std::ptrdiff_t>(place + (middle_ms(place) > limit_ms ? 0 : 1), 0, std::ssize(counts_));
    // The maximum is over the limit and the minimum is not, so the result is from 1 to `count_ - 1`.
    return std::max<std::int64_t>(
        1, std::min(count_ - 1, std::reduce(counts_.begin() + first_over, counts_.end())));
}

std::vector<Histogram::Group> Histogram::groups() const {
    std::vector<Group> all;
    const auto add = [&](Nanos duration, std::int64_t count) {
        if (count > 0) {
            all.push_back({duration, count});
        }
    };
    const std::int64_t at_min = count_ > 0 ? 1 : 0;
    const std::int64_t at_max = count_ > 1 ? 1 : 0;
    add(min_, at_min);
    for (int i = 0; i < std::ssize(counts_); ++i) {
        if (counts_[i] > 0) {
            add(from_seconds(middle_ms(i) / 1000),
                counts_[i] - (i == 0 ? at_min : 0) - (i + 1 == std::ssize(counts_) ? at_max : 0));
        }
    }
    add(max_, at_max);
    return all;
}

double Histogram::percentile_ms(double fraction) const {
    const auto rank =
        static_cast<std::int64_t>(std::ceil(fraction * static_cast<double>(count_) * (1 - 1e-14)));
    if (rank <= 1) {
        return min_ms();
    }
    std::int64_t seen = 0;
    for (int i = 0; rank < count_ && i < std::ssize(counts_); ++i) {
        seen += counts_[i];
        if (seen >= rank) {
            return middle_ms(i);
        }
    }
    return max_ms();
}

QCborArray Histogram::to_cbor() const {
    if (empty()) {
        return {};
    }
    QCborArray array{static_cast<qint64>(min_.count()), static_cast<qint64>(max_.count()), sum_ns_};
    int previous = 0;
    for (int i = 0; i < std::ssize(counts_); ++i) {
        if (counts_[i] != 0) {
            array << first_bin_ + i - std::exchange(previous, first_bin_ + i)
                  << static_cast<qint64>(counts_[i]);
        }
    }
    return array;
}

std::optional<Histogram> Histogram::from_cbor(const QCborArray& array) {
    Histogram histogram;
    if (array.isEmpty()) {
        return histogram;
    }
    histogram.min_ = Nanos(integer_in(array.at(0), -1));
    histogram.max_ = Nanos(integer_in(array.at(1), -1));
    histogram.sum_ns_ = array.at(2).toDouble(-1);
    qint64 index = 0;
    for (qsizetype i = 3; i < array.size(); i += 2) {
        const qint64 step = integer_in(array.at(i), -1);
        const qint64 count = integer_in(array.at(i + 1), -1);
        if (step < (i == 3 ? 0 : 1) || step >= bin_count - index || count < 1 || count > max_in_a_bin) {
            return std::nullopt;
        }
        index += step;
        histogram.bin(static_cast<int>(index)) = count;
        histogram.count_ += count;
    }
    if (histogram.empty() || histogram.min_ < Nanos::zero() || histogram.max_ < histogram.min_ ||
        !std::isfinite(histogram.sum_ns_) || histogram.sum_ns_ < 0) {
        return std::nullopt;
    }
    return histogram;
}

} // namespace kneepoint
