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

/// Ids become parts of NATS subjects, so their characters are restricted.
bool is_id(const QString& text) {
    static const QRegularExpression form(QRegularExpression::anchoredPattern("[0-9a-z]{1,64}"));
    return form.match(text).hasMatch();
}

/// One line without control characters, since the text is shown in terminals.
QString line_in(const QCborValue& value, qsizetype longest) {
    return printable(value.toString().simplified().left(longest).trimmed());
}

QStringList lines_in(const QCborValue& value) {
    QStringList lines;
    for (const QCborValue each : value.toArray()) {
        lines << line_in(each, 1000);
    }
    return lines;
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
                 {"fault", status.sealed_fault},
                 {"parcels", qint64{status.parcels}},
                 {"own_machine", status.keeps_to_own_machine},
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
                  map["fault"].toByteArray(),
                  std::max<qint64>(0, integer_in(map["parcels"])),
                  {},
                  static_cast<int>(integer_in(map["cores"])),
                  lines_in(map["hosts"]),
                  map["own_machine"].toBool(),
                  lines_in(map["variables"]),
                  time_in(map["clock"]).value_or(Nanos())};
    for (const auto& [key, member] : resource_keys) {
        status.resources.*member = std::clamp<qint64>(integer_in(map[key]), 0, INT32_MAX);
    }
    return is_id(status.id) ? std::optional(status) : std::nullopt;
}

QByteArray encode(const Offer& offer) {
    return bytes_of({{"place", offer.share.offset},
                     {"agents", offer.share.stride},
                     {"key", offer.bundle_key},
                     {"secrets", offer.has_secrets},
                     {"clock_ahead", cbor_of(offer.clock_ahead)}});
}

std::optional<Offer> decode_offer(const QByteArray& bytes) {
    const QCborValue map = QCborValue::fromCbor(bytes);
    const Offer offer{
        {static_cast<int>(integer_in(map["place"])), static_cast<int>(integer_in(map["agents"]))},
        map["key"].toByteArray(),
        time_in(map["clock_ahead"]).value_or(Nanos()),
        map["secrets"].toBool()};
    return offer.share.offset >= 0 && offer.share.offset < offer.share.stride &&
                   offer.share.stride <= max_agents
               ? std::optional(offer)
               : std::nullopt;
}

QByteArray encode(const Orders& orders) {
    return bytes_of({{"start", cbor_of(orders.start)},
                     {"stop", cbor_of(orders.stop)},
                     {"lost", orders.is_lost},
                     {"confirmed", qint64{orders.confirmed}}});
}

std::optional<Orders> decode_orders(const QByteArray& bytes) {
    const QCborValue map = QCborValue::fromCbor(bytes);
    const Orders orders{time_in(map["start"]), time_in(map["stop"]), map["lost"].toBool(),
                        integer_in(map["confirmed"])};
    return map.isMap() ? std::optional(orders) : std::nullopt;
}

QByteArray encode(const Parcel& parcel) {
    return bytes_of(
        {{"number", qint64{parcel.number}}, {"bytes", parcel.bytes}, {"ends", parcel.ends_message}});
}

std::optional<Parcel> decode_parcel(const QByteArray& bytes) {
    const QCborValue map = QCborValue::fromCbor(bytes);
    const Parcel parcel{integer_in(map["number"], -1), map["bytes"].toByteArray(), map["ends"].toBool()};
    return parcel.number >= 0 ? std::optional(parcel) : std::nullopt;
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
    return bytes_of(
        {{"source", batch.source},
         {"sequence", qint64{batch.sequence}},
         {"additions", additions},
         {"reported_until", cbor_of(batch.reported_until)},
         {"sealed_before", qint64{batch.sealed_before}},
         {"last", batch.last},
         {"examples", examples},
         {"gives_up", delivery.gives_up},
         {"notes", delivery.notes ? QCborValue(QCborArray::fromStringList(*delivery.notes)) : QCborValue()}});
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
                      map["notes"].isArray() ? std::optional(lines_in(map["notes"])) : std::nullopt};
    for (const QCborValue each : map["additions"].toArray()) {
        auto interval = decode_interval(each[2].toByteArray());
        const qint64 sent = integer_in(each[1]);
        if (!interval || integer_in(each[0], -1) < 0) {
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

QByteArray seal_fault(const Seal& seal, const QString& fault) {
    return fault.isEmpty() ? QByteArray() : seal.close("fault", fault.left(1000).toUtf8());
}

QString open_fault(const Seal& seal, const QByteArray& sealed) {
    return line_in(QString::fromUtf8(seal.open("fault", sealed).value_or(QByteArray())), 1000);
}

} // namespace kneepoint::cluster
