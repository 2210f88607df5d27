#include "core/store/cross_check.h"

#include "core/metrics/encoding.h"

#include <QCborValue>

namespace kneepoint {
namespace {

/// Sums of doubles depend on their order, in their last digits.
bool nearly_equal(const QCborValue& first, const QCborValue& second) {
    if (first.isArray() && second.isArray()) {
        const QCborArray left = first.toArray();
        const QCborArray right = second.toArray();
        bool equal = left.size() == right.size();
        for (qsizetype i = 0; equal && i < left.size(); ++i) {
            equal = nearly_equal(left.at(i), right.at(i));
        }
        return equal;
    }
    constexpr double tolerance = 1e-9;
    return first.isDouble() && second.isDouble()
               ? std::abs(first.toDouble() - second.toDouble()) <= tolerance * std::abs(first.toDouble())
               : first == second;
}

bool same_figures(const QByteArray& first, const QByteArray& second) {
    return first == second || nearly_equal(QCborValue::fromCbor(first), QCborValue::fromCbor(second));
}

/// Leaves out what format 1 or 2 did not keep of a second.
void cut_to_format(Second& second, int format) {
    for (std::vector<PartSecond>* parts : {&second.steps, &second.blocks}) {
        for (PartSecond& part : *parts) {
            part =
                format == 1 ? PartSecond{part.ok, part.failed, part.p50_ms, part.p90_ms, part.p99_ms} : part;
            part.p95_ms = 0;
        }
    }
}

} // namespace

CrossCheck::CrossCheck(const Run& stored, int format)
    : stored_(stored), format_(format),
      watches_(format > 1 ? watches_for(stored.plan, stored.info.imported) : std::vector<Watch>()),
      watched_(watches_.size()) {}

void CrossCheck::take(std::int64_t slice, const Interval& interval) {
    check_seconds_before(slice / slices_per_second);
    open_[slice] = interval;
    totals_ += interval;
    for (std::size_t i = 0; i < watches_.size(); ++i) {
        watches_[i].gather(slice, interval, watched_[i]);
    }
}

void CrossCheck::check_seconds_before(std::int64_t end) {
    for (; second_ < end; ++second_) {
        Second made = summarise(open_, second_);
        made.tallies.resize(open_.empty() ? 0 : watches_.size());
        for (const auto& [slice, interval] : std::exchange(open_, {})) {
            for (std::size_t i = 0; i < watches_.size(); ++i) {
                made.tallies[i] += watches_[i].tally(interval);
            }
        }
        cut_to_format(made, format_);
        const Second stored = second_ < std::ssize(stored_.series) ? stored_.series[second_] : Second();
        if (fault_.isEmpty() && made != stored && !same_figures(encode_second(made), encode_second(stored))) {
            fault_ = QObject::tr("second %1 disagrees with its intervals").arg(second_);
        }
    }
}

QString CrossCheck::finish() {
    check_seconds_before(std::max<std::int64_t>(second_ + 1, std::ssize(stored_.series)));
    std::vector<Outcomes> stored_watched = stored_.watched;
    stored_watched.resize(watched_.size());
    if (fault_.isEmpty() && !(same_figures(encode_interval(totals_), encode_interval(stored_.totals)) &&
                              same_figures(encode_outcomes(watched_), encode_outcomes(stored_watched)))) {
        fault_ = QObject::tr("its totals disagree with its intervals");
    }
    return fault_;
}

} // namespace kneepoint
