#include "core/metrics/interval.h"

#include <QCborMap>

namespace kneepoint {
namespace {

// The keys of the CBOR maps. They are part of the run file's format: add new ones at the end.
enum IntervalKey {
    Sent,
    Dropped,
    Lateness,
    PlannedHere,
    CompletedHere,
    LatencyFromSend,
    ConnectTime,
    Resent,
    Steps
};
enum OutcomesKey { Failures, OkLatency, FailedLatency };

constexpr qint64 largest_count = 1LL << 40;

QCborMap encode(const Outcomes& outcomes) {
    QCborMap failures;
    for (const auto& [cause, count] : outcomes.failures.entries()) {
        failures.insert(key_of(cause), static_cast<qint64>(count));
    }
    return {{Failures, failures},
            {OkLatency, outcomes.ok_latency.to_cbor()},
            {FailedLatency, outcomes.failed_latency.to_cbor()}};
}

class Decoder {
public:
    std::int64_t count(const QCborValue& value) {
        const qint64 number = value.toInteger(-1);
        intact = intact && number >= 0 && number <= largest_count;
        return intact ? number : 0;
    }

    Histogram histogram(const QCborValue& value) {
        auto decoded = Histogram::from_cbor(value.toArray());
        intact = intact && value.isArray() && decoded;
        return std::move(decoded).value_or(Histogram());
    }

    Outcomes outcomes(const QCborValue& value) {
        Outcomes decoded{{}, histogram(value[OkLatency]), histogram(value[FailedLatency])};
        const QCborMap failures = value[Failures].toMap();
        for (const auto& entry : failures) {
            const auto cause = cause_from_key(entry.first.toString());
            intact = intact && cause;
            decoded.failures.add(cause.value_or(Cause::Protocol), count(entry.second));
        }
        return decoded;
    }

    bool intact = true;
};

} // namespace

void Outcomes::record(std::optional<Cause> failure, Nanos latency) {
    if (failure) {
        failures.add(*failure);
    }
    (failure ? failed_latency : ok_latency).record(latency);
}

Outcomes& Outcomes::operator+=(const Outcomes& other) {
    failures += other.failures;
    ok_latency += other.ok_latency;
    failed_latency += other.failed_latency;
    return *this;
}

Interval& Interval::operator+=(const Interval& other) {
    sent += other.sent;
    dropped += other.dropped;
    lateness += other.lateness;
    planned_here += other.planned_here;
    completed_here += other.completed_here;
    latency_from_send += other.latency_from_send;
    connect_time += other.connect_time;
    resent += other.resent;
    steps.resize(std::max(steps.size(), other.steps.size()));
    for (std::size_t i = 0; i < other.steps.size(); ++i) {
        steps[i] += other.steps[i];
    }
    return *this;
}

QByteArray encode_interval(const Interval& interval) {
    QCborArray dropped;
    for (const Drop reason : all_drops) {
        dropped << static_cast<qint64>(interval.dropped[reason]);
    }
    QCborArray steps;
    for (const Outcomes& step : interval.steps) {
        steps << encode(step);
    }
    const QCborMap map{{Sent, static_cast<qint64>(interval.sent)},
                       {Dropped, dropped},
                       {Lateness, interval.lateness.to_cbor()},
                       {PlannedHere, encode(interval.planned_here)},
                       {CompletedHere, encode(interval.completed_here)},
                       {LatencyFromSend, interval.latency_from_send.to_cbor()},
                       {ConnectTime, interval.connect_time.to_cbor()},
                       {Resent, static_cast<qint64>(interval.resent)},
                       {Steps, steps}};
    return map.toCborValue().toCbor();
}

std::optional<Interval> decode_interval(const QByteArray& bytes) {
    QCborParserError fault;
    const QCborValue map = QCborValue::fromCbor(bytes, &fault);
    Decoder decoder;
    Interval interval;
    interval.sent = decoder.count(map[Sent]);
    for (const Drop reason : all_drops) {
        interval.dropped[reason] = decoder.count(map[Dropped][static_cast<int>(reason)]);
    }
    interval.lateness = decoder.histogram(map[Lateness]);
    interval.planned_here = decoder.outcomes(map[PlannedHere]);
    interval.completed_here = decoder.outcomes(map[CompletedHere]);
    interval.latency_from_send = decoder.histogram(map[LatencyFromSend]);
    interval.connect_time = decoder.histogram(map[ConnectTime]);
    interval.resent = decoder.count(map[Resent]);
    const QCborArray steps = map[Steps].toArray();
    for (const auto& step : steps) {
        interval.steps.push_back(decoder.outcomes(step));
    }
    if (fault.error != QCborError::NoError || !decoder.intact) {
        return std::nullopt;
    }
    return interval;
}

} // namespace kneepoint
