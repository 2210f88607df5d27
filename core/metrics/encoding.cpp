#include "core/metrics/encoding.h"

#include "core/base/server_timing.h"
#include "core/plan/limits.h"

#include <QCborStreamReader>
#include <QCborStreamWriter>

namespace kneepoint {
namespace {

static_assert(std::max({limits::requests, limits::thresholds, limits::threads}) <= longest_decoded_list);

/// Far below the limit of 64 bits, so that sums of decoded counts have room.
constexpr std::int64_t largest_decoded_count = 1LL << 56;

// Each struct is an array of its members, in the order given here. That order is part of the run file's
// format: add new members at the end, and a reader leaves them at their defaults where an array is shorter.

template <typename Value, typename Type>
concept Is = std::same_as<std::remove_const_t<Value>, Type>;

auto members(Is<Outcomes> auto& v) {
    return std::tie(v.failures, v.ok_latency, v.failed_latency);
}
auto members(Is<Phases> auto& v) {
    return std::tie(v.queued, v.connect, v.tls, v.wait, v.receive);
}
auto members(Is<WorkerTime> auto& v) {
    return std::tie(v.cpu, v.busy, v.users, v.stalled);
}
auto members(Is<LatencyFigures> auto& v) {
    return std::tie(v.min, v.mean, v.p50, v.p90, v.p95, v.p99, v.p999, v.max);
}
auto members(Is<Second::Side> auto& v) {
    return std::tie(v.ok, v.failures, v.latency_ms);
}
auto members(Is<Health> auto& v) {
    return std::tie(v.lateness_p50_ms, v.lateness_p90_ms, v.lateness_p99_ms, v.busiest, v.connections,
                    v.new_connections, v.cpu_percent, v.stalled, v.held_up);
}
auto members(Is<PartSecond> auto& v) {
    return std::tie(v.ok, v.failed, v.p50_ms, v.p90_ms, v.p99_ms, v.begun, v.mean_ms, v.failures, v.p95_ms);
}
auto members(Is<Tally::Side> auto& v) {
    return std::tie(v.count, v.over, v.sum_ms);
}
auto members(Is<Tally> auto& v) {
    return std::tie(v.ok, v.failed);
}
// Format 1 stored an `Outcomes` here, so that struct's three members come first.
auto members(Is<PartInterval> auto& v) {
    return std::tie(v.completed_here.failures, v.completed_here.ok_latency, v.completed_here.failed_latency,
                    v.started, v.withdrawn, v.planned_here);
}
auto members(Is<Traffic> auto& v) {
    return std::tie(v.statuses, v.bytes.in, v.bytes.out, v.server_timing, v.figures, v.counts);
}
auto members(Is<Second> auto& v) {
    return std::tie(v.planned_by_slice, v.ok_by_slice, v.sent, v.dropped, v.planned_here, v.completed_here,
                    v.phases_ms, v.health, v.users, v.steps, v.blocks, v.tallies, v.server_timing,
                    v.figures_ms, v.counts);
}
auto members(Is<Interval> auto& v) {
    return std::tie(v.sent, v.dropped, v.lateness, v.planned_here, v.completed_here, v.latency_from_send,
                    v.phases, v.connect_time, v.tls_time, v.resent, v.connections, v.workers, v.steps,
                    v.blocks, v.held_up, v.traffic, v.retried);
}

class Encoder {
public:
    template <typename Value>
    static QByteArray bytes_of(const Value& value) {
        QByteArray bytes;
        Encoder(bytes).put(value);
        return bytes;
    }

private:
    explicit Encoder(QByteArray& bytes) : stream_(&bytes) {}

    template <typename Value>
    void put(const Value& value) {
        if constexpr (std::integral<Value>) {
            stream_.append(static_cast<qint64>(value));
        } else if constexpr (std::floating_point<Value>) {
            stream_.append(value);
        } else if constexpr (std::ranges::range<Value>) {
            stream_.startArray(std::size(value));
            for (const auto& item : value) {
                put(item);
            }
            stream_.endArray();
        } else {
            std::apply([this](const auto&... each) { this->put_all(each...); }, members(value));
        }
    }

    void put_all(const auto&... values) {
        stream_.startArray(sizeof...(values));
        (put(values), ...);
        stream_.endArray();
    }

    template <typename First, typename Last>
    void put(const std::pair<First, Last>& pair) {
        put_all(pair.first, pair.second);
    }
    template <typename Value>
    void put(const std::optional<Value>& value) {
        value ? put(*value) : stream_.appendNull();
    }
    void put(Nanos time) { put(time.count()); }
    void put(const QByteArray& bytes) { stream_.append(bytes); }
    void put(const NamedDurations& durations) { put(durations.entries()); }
    void put(Cause cause) { put(static_cast<int>(cause)); }
    void put(const CauseCounts& counts) { put(counts.entries()); }
    void put(const DropCounts& counts) { put(counts.by_reason); }
    void put(const Histogram& histogram) { histogram.to_cbor().toCborValue().toCbor(stream_); }

    QCborStreamWriter stream_;
};

class Decoder {
public:
    template <typename Value>
    static std::optional<Value> value_of(const QByteArray& bytes) {
        Decoder decoder(bytes);
        Value value;
        decoder.get(value);
        return decoder.is_intact() ? std::optional(std::move(value)) : std::nullopt;
    }

private:
    explicit Decoder(const QByteArray& bytes) : stream_(bytes) {}

    bool is_intact() { return intact_ && stream_.lastError() == QCborError::NoError; }
    bool expect(bool condition) { return intact_ = is_intact() && condition; }
    bool has_next() { return is_intact() && stream_.hasNext(); }

    void in_array(const auto& read_items) {
        if (expect(stream_.isArray()) && expect(stream_.enterContainer())) {
            read_items();
            expect(is_intact() && !stream_.hasNext() && stream_.leaveContainer());
        }
    }

    template <typename Value>
    void get(Value& value) {
        if constexpr (std::integral<Value>) {
            constexpr quint64 largest =
                std::min<quint64>(std::numeric_limits<Value>::max(), largest_decoded_count);
            if (expect(stream_.isUnsignedInteger() && stream_.toUnsignedInteger() <= largest)) {
                value = static_cast<Value>(stream_.toUnsignedInteger());
                stream_.next();
            }
        } else if constexpr (std::floating_point<Value>) {
            if (expect(stream_.isFloat() || stream_.isDouble())) {
                const double number = stream_.isFloat() ? stream_.toFloat() : stream_.toDouble();
                value = expect(std::abs(number) < 1e30) ? static_cast<Value>(number) : 0;
                stream_.next();
            }
        } else {
            std::apply([this](auto&... each) { this->get_all(each...); }, members(value));
        }
    }

    void get_all(auto&... values) {
        in_array([&] { ((has_next() ? get(values) : void()), ...); });
    }

    template <typename Item, std::size_t Size>
    void get(std::array<Item, Size>& items) {
        std::apply([this](auto&... each) { this->get_all(each...); }, items);
    }

    template <typename Item>
    void get(std::vector<Item>& items) {
        in_array([&] {
            while (has_next() && expect(std::ssize(items) < longest_decoded_list)) {
                get(items.emplace_back());
            }
        });
    }

    void get(std::map<int, WorkerTime>& by_source) {
        std::vector<std::pair<int, WorkerTime>> entries;
        get(entries);
        by_source.insert(entries.begin(), entries.end());
        expect(by_source.empty() || by_source.rbegin()->first < longest_decoded_list);
    }

    template <typename First, typename Last>
    void get(std::pair<First, Last>& pair) {
        get_all(pair.first, pair.second);
    }

    template <typename Value>
    void get(std::optional<Value>& value) {
        stream_.isNull() ? void(stream_.next()) : get(value.emplace());
    }

    void get(Nanos& time) {
        std::int64_t count = 0;
        get(count);
        time = Nanos(count);
    }

    void get(CauseCounts& counts) {
        std::vector<std::pair<std::uint16_t, std::int64_t>> entries;
        get(entries);
        std::int64_t total = 0;
        for (const auto& [code, count] : entries) {
            const auto cause = static_cast<Cause>(code);
            if (expect(is_valid(cause)) && expect(count <= largest_decoded_count - total)) {
                total += count;
                counts.add(cause, count);
            }
        }
    }

    void get(QByteArray& name) {
        if (expect(stream_.isByteArray())) {
            name = QCborValue::fromCbor(stream_).toByteArray();
            expect(is_span_name({name.constData(), static_cast<std::size_t>(name.size())}));
        }
    }

    void get(NamedDurations& durations) {
        std::vector<NamedDurations::Entry> entries;
        get(entries);
        for (const auto& [name, each] : entries) {
            if (Histogram* own = durations.find_or_add(name);
                expect(own != nullptr && own->empty() && !each.empty())) {
                *own = each;
            }
        }
    }

    void get(DropCounts& counts) { get(counts.by_reason); }

    void get(Histogram& histogram) {
        auto decoded = expect(stream_.isArray())
                           ? Histogram::from_cbor(QCborValue::fromCbor(stream_).toArray())
                           : std::nullopt;
        if (expect(decoded.has_value())) {
            histogram = std::move(*decoded);
        }
    }

    QCborStreamReader stream_;
    bool intact_ = true;
};

} // namespace

QByteArray encode_interval(const Interval& interval) {
    return Encoder::bytes_of(interval);
}

std::optional<Interval> decode_interval(const QByteArray& bytes) {
    return Decoder::value_of<Interval>(bytes);
}

// A list of outcomes is stored as the steps of an interval.
QByteArray encode_outcomes(const std::vector<Outcomes>& all) {
    Interval holder;
    std::ranges::transform(all, std::back_inserter(holder.steps),
                           [](const Outcomes& each) { return PartInterval{.completed_here = each}; });
    return encode_interval(holder);
}

std::vector<Outcomes> decode_outcomes(const QByteArray& bytes) {
    std::vector<Outcomes> all;
    std::ranges::transform(decode_interval(bytes).value_or(Interval()).steps, std::back_inserter(all),
                           &PartInterval::completed_here);
    return all;
}

QByteArray encode_second(const Second& second) {
    return Encoder::bytes_of(second);
}

std::optional<Second> decode_second(const QByteArray& bytes) {
    return Decoder::value_of<Second>(bytes);
}

} // namespace kneepoint
