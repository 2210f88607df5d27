#pragma once

#include "core/metrics/run.h"

#include <QList>
#include <QPointF>

namespace kneepoint {

/// A value that leaves a gap in its curve.
constexpr double gap = std::numeric_limits<double>::quiet_NaN();

/// Turns each second's count into a rate, drawn at the second's middle. A last fraction of a second joins the
/// second before it: alone, it would draw a drop or a spike that never happened.
template <typename CountIn>
QList<QPointF> rates(double length_s, CountIn count_in) {
    const auto seconds = static_cast<std::size_t>(length_s > 0 ? std::max(1.0, std::round(length_s)) : 0);
    QList<QPointF> points;
    points.reserve(static_cast<qsizetype>(seconds));
    for (std::size_t i = 0; i < seconds; ++i) {
        const auto from_s = static_cast<double>(i);
        const double to_s = i + 1 == seconds ? length_s : from_s + 1;
        const double count = count_in(i) + (to_s > from_s + 1 ? count_in(i + 1) : 0);
        points.append({std::min(from_s + 0.5, (from_s + to_s) / 2), count / (to_s - from_s)});
    }
    return points;
}

/// Where charts end. The responses of the last fraction of a second after the load would only draw a sudden
/// drop.
inline double end_of_responses_s(double duration_s, double observed_s) {
    return observed_s >= duration_s + 1 ? observed_s
                                        : std::clamp(observed_s, duration_s, std::ceil(duration_s));
}

inline double end_of_responses_s(const RunInfo& info) {
    return info.state == RunState::Running ? std::floor(info.observed_s)
                                           : end_of_responses_s(info.duration_s, info.observed_s);
}

inline double time_in_ms(const Outcomes& outcomes) {
    return outcomes.ok_latency.sum_ms() + outcomes.failed_latency.sum_ms();
}

/// Runs of formats 1 and 2 have only p50, p90 and p99 for each second of a step.
inline bool keeps_p95_by_part(const Run& run) {
    return std::ranges::none_of(run.series, [](const Second& second) {
        return std::ranges::any_of(
            second.steps, [](const PartSecond& step) { return step.p50_ms > 0 && step.p95_ms == 0; });
    });
}

/// A run's series as curves. While it is going, only whole seconds are drawn.
class Measured {
public:
    explicit Measured(const Run& run) : run_(run) {}

    template <typename CountOf>
    QList<QPointF> by_plan(CountOf count_of) const {
        return rates_until(run_.info.duration_s, count_of);
    }

    template <typename CountOf>
    QList<QPointF> by_completion(CountOf count_of) const {
        return rates_until(end_of_responses_s(run_.info),
                           [&](const Second& second) { return count_of(second.completed_here); });
    }

    QList<QPointF> by_completion(Part part, std::int32_t PartSecond::*count) const {
        return rates_until(end_of_responses_s(run_.info),
                           [&](const Second& second) { return part_second(run_, second, part).*count; });
    }

    QList<QPointF> latency(double LatencyFigures::*figure) const {
        return values([&](const Second& second) {
            const auto& figures = second.completed_here.latency_ms;
            return figures ? (*figures).*figure : gap;
        });
    }

    QList<QPointF> latency(Part part, float PartSecond::*figure) const {
        return values([&](const Second& second) {
            const PartSecond own = part_second(run_, second, part);
            return own.ok > 0 && own.*figure > 0 ? own.*figure : gap;
        });
    }

private:
    template <typename CountOf>
    QList<QPointF> rates_until(double end_s, CountOf count_of) const {
        return rates(run_.info.state == RunState::Running ? std::floor(end_s) : end_s, [&](std::size_t i) {
            return i < run_.series.size() ? static_cast<double>(count_of(run_.series[i])) : 0;
        });
    }

    template <typename ValueOf>
    QList<QPointF> values(ValueOf value_of) const {
        QList<QPointF> points;
        const double end_s = end_of_responses_s(run_.info);
        for (std::size_t i = 0; i < run_.series.size() && static_cast<double>(i) < end_s; ++i) {
            const auto from_s = static_cast<double>(i);
            points.append({std::min(from_s + 0.5, (from_s + end_s) / 2), value_of(run_.series[i])});
        }
        return points;
    }

    const Run& run_;
};

} // namespace kneepoint
