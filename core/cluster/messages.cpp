#include "core/cluster/messages.h"

#include "core/base/cbor.h"
#include "core/base/printable.h"
#include "core/metrics/encoding.h"
#include "core/metrics/record_json.h"

#include <QCborMap>
#include <QRegularExpression>

namespace kneepoint::cluster {
namespace {

static_assert(max_agents <= longest_decoded_list);

QCborValue cbor_of(std::optional<Nanos> time) {
    return time ? QCborValue(qint64{time->count()}) : QCborValue();
}

std::optional<Nanos> time_in(const QCborValue& value) {
    // Far enough from the type's limits that sums of times cannot overflow.
    constexpr qint64 largest = 1LL << 60;
    return value.isInteger() ? std::optional(Nanos(std::clamp(value.toInteger(), -largest, largest)))
                             : std::nullopt;
}

template <typename Number>
QCborArray cbor_of(const std::vector<Number>& numbers) {
    QCborArray array;
    for (const Number number : numbers) {
        array << static_cast<qint64>(number);
    }
    return array;
}

template <typename Number>
std::vector<Number> numbers_in(const QCborValue& value) {
    std::vector<Number> numbers;
    for (const QCborValue each : value.toArray()) {
        numbers.push_back(static_cast<Number>(integer_in(each)));
    }
    return numbers;
}

/// Ids become parts of NATS subjects, so their characters are restricted.
bool is_id(const QString& text) {
    static const QRegularExpression form(QRegularExpression::anchoredPattern("[0-9a-z]{1,64}"));
    return form.match(text).hasMatch();
}

/// One line without control characters, since the text is shown in terminals.
QString line_in(const QCborValue& value, qsizetype longest) {
    return printable(value.toString().left(longest).simplified());
}

QByteArray bytes_of(const QCborMap& map) {
    return map.toCborValue().toCbor();
}

} // namespace

QByteArray encode(const Status& status) {
    QCborMap map{{"id", status.id},
                 {"name", status.name},
                 {"version", status.version},
                 {"state", static_cast<int>(status.state)},
                 {"run", status.run},
                 {"fault", status.fault},
                 {"cores", status.cores},
                 {"hosts", QCborArray::fromStringList(status.allowed_hosts)},
                 {"variables", QCborArray::fromStringList(status.allowed_variables)},
                 {"clock", cbor_of(status.clock)}};
    for (const auto& [key, member] : resource_keys) {
        map[QLatin1String(key)] = qint64{status.resources.*member};
    }
    return bytes_of(map);
}

std::optional<Status> decode_status(const QByteArray& bytes) {
    const QCborValue map = QCborValue::fromCbor(bytes);
    Status status{map["id"].toString(),
                  line_in(map["name"], 80),
                  line_in(map["version"], 40),
                  static_cast<Status::State>(std::clamp<qint64>(integer_in(map["state"]), 0, 3)),
                  map["run"].toString(),
                  line_in(map["fault"], 1000),
                  {},
                  static_cast<int>(integer_in(map["cores"])),
                  map["hosts"].toVariant().toStringList(),
                  map["variables"].toVariant().toStringList(),
                  time_in(map["clock"]).value_or(Nanos())};
    for (const auto& [key, member] : resource_keys) {
        status.resources.*member = std::clamp<qint64>(integer_in(map[key]), 0, INT32_MAX);
    }
    return is_id(status.id) ? std::optional(status) : std::nullopt;
}

QByteArray encode(const Offer& offer) {
    return bytes_of({{"run", offer.run},
                     {"place", offer.share.offset},
                     {"agents", offer.share.stride},
                     {"pieces", cbor_of(offer.pieces)},
                     {"clock_ahead", cbor_of(offer.clock_ahead)},
                     {"version", offer.version}});
}

std::optional<Offer> decode_offer(const QByteArray& bytes) {
    const QCborValue map = QCborValue::fromCbor(bytes);
    const Offer offer{
        map["run"].toString(),
        {static_cast<int>(integer_in(map["place"])), static_cast<int>(integer_in(map["agents"]))},
        numbers_in<std::uint64_t>(map["pieces"]),
        time_in(map["clock_ahead"]).value_or(Nanos()),
        map["version"].toString()};
    return is_id(offer.run) && offer.share.offset >= 0 && offer.share.offset < offer.share.stride &&
                   offer.share.stride <= max_agents
               ? std::optional(offer)
               : std::nullopt;
}

QByteArray encode(const Orders& orders) {
    return bytes_of({{"run", orders.run},
                     {"start", cbor_of(orders.start)},
                     {"stop", cbor_of(orders.stop)},
                     {"lost", cbor_of(orders.lost)}});
}

std::optional<Orders> decode_orders(const QByteArray& bytes) {
    const QCborValue map = QCborValue::fromCbor(bytes);
    const Orders orders{map["run"].toString(), time_in(map["start"]), time_in(map["stop"]),
                        numbers_in<int>(map["lost"])};
    return is_id(orders.run) ? std::optional(orders) : std::nullopt;
}

QByteArray encode(const Delivery& delivery) {
    const Batch& batch = delivery.batch;
    QCborArray additions;
    for (auto [slice, interval] : batch.additions) {
        // `sent` travels separately: withdrawing a VU can make it negative, which an encoded interval cannot
        // hold.
        const qint64 sent = std::exchange(interval.sent, 0);
        additions << QCborArray{qint64{slice}, sent, encode_interval(interval)};
    }
    QCborArray examples;
    for (const Example& each : batch.examples) {
        examples << QCborValue::fromJsonValue(example_json(each));
    }
    return bytes_of({{"source", batch.source},
                     {"sequence", qint64{batch.sequence}},
                     {"additions", additions},
                     {"reported_until", cbor_of(batch.reported_until)},
                     {"sealed_before", qint64{batch.sealed_before}},
                     {"last", batch.last},
                     {"examples", examples},
                     {"gives_up", delivery.gives_up},
                     {"notes", QCborArray::fromStringList(delivery.notes)}});
}

std::optional<Delivery> decode_delivery(const QByteArray& bytes) {
    const QCborValue map = QCborValue::fromCbor(bytes);
    Delivery delivery{{static_cast<int>(integer_in(map["source"], -1)),
                       integer_in(map["sequence"]),
                       {},
                       time_in(map["reported_until"]).value_or(Nanos()),
                       integer_in(map["sealed_before"]),
                       map["last"].toBool()},
                      map["gives_up"].toBool(),
                      map["notes"].toVariant().toStringList()};
    for (const QCborValue each : map["additions"].toArray()) {
        auto interval = decode_interval(each[2].toByteArray());
        // More than any plan sends in a slice, and little enough for sums over a whole run.
        constexpr qint64 most_sent = 1LL << 40;
        const qint64 sent = integer_in(each[1]);
        if (!interval || integer_in(each[0], -1) < 0 || sent < -most_sent || sent > most_sent) {
            return std::nullopt;
        }
        interval->sent = sent;
        delivery.batch.additions[integer_in(each[0])] = std::move(*interval);
    }
    for (const QCborValue each : map["examples"].toArray()) {
        delivery.batch.examples.push_back(example_from_json(each.toJsonValue()));
    }
    return delivery.batch.source >= 0 ? std::optional(std::move(delivery)) : std::nullopt;
}

bool is_possible(const Batch& batch, int sources, Nanos now) {
    const Nanos latest = now + std::chrono::minutes(1);
    // An agent's last batch seals every slice that there can be.
    const std::int64_t most_sealed = slice_of(batch.last ? Nanos::max() : latest);
    return batch.source < sources && batch.reported_until < latest && batch.sealed_before >= 0 &&
           batch.sealed_before <= most_sealed &&
           (batch.additions.empty() || batch.additions.rbegin()->first < slice_of(latest));
}

} // namespace kneepoint::cluster
