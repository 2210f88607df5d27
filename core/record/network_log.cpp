#include "core/record/network_log.h"

#include "core/import/import_limits.h"

#include <QDateTime>
#include <QJsonArray>

namespace kneepoint {
namespace {

QJsonArray har_headers(const QJsonObject& headers) {
    QJsonArray list;
    for (auto header = headers.begin(); header != headers.end(); ++header) {
        for (const QString& value : header.value().toString().split('\n')) {
            list << QJsonObject{{"name", header.key()}, {"value", value}};
        }
    }
    return list;
}

QJsonObject har_content(const QString& type, const QByteArray& bytes) {
    return bytes.isValidUtf8()
               ? QJsonObject{{"mimeType", type}, {"size", bytes.size()}, {"text", QString::fromUtf8(bytes)}}
               : QJsonObject{{"mimeType", type},
                             {"size", bytes.size()},
                             {"text", QString::fromLatin1(bytes.toBase64())},
                             {"encoding", "base64"}};
}

} // namespace

NetworkLog::Hop* NetworkLog::last_hop(const QString& id) {
    const auto exchange = exchanges_.find(id);
    return exchange == exchanges_.end() || exchange->hops.empty() ? nullptr : &exchange->hops.back();
}

void NetworkLog::begin(const QJsonObject& event, bool is_top_frame) {
    const QString id = event["requestId"].toString();
    const double now_s = latest_s_ = event["timestamp"].toDouble(latest_s_);
    if (Hop* earlier = last_hop(id); earlier == nullptr) {
        ids_in_order_ << id;
    } else if (event.contains("redirectResponse")) {
        earlier->response = event["redirectResponse"].toObject();
        earlier->has_extra_info = event["redirectHasExtraInfo"].toBool(true);
        earlier->end_s = now_s;
    } else {
        // A worker and its page both report the worker's script.
        return;
    }
    const QString type = event["type"].toString().toLower();
    Hop hop{type == "document" && !is_top_frame ? "subdocument" : type,
            event["request"].toObject(),
            {},
            event["wallTime"].toDouble(),
            now_s};
    if (hop.request.value("hasPostData").toBool()) {
        hop.request_body = QByteArray();
        for (const QJsonValue part : hop.request.value("postDataEntries").toArray()) {
            *hop.request_body += QByteArray::fromBase64(part["bytes"].toString().toLatin1());
        }
    }
    exchanges_[id].hops.push_back(std::move(hop));
}

void NetworkLog::take(const QString& method, const QJsonObject& event) {
    const QString id = event["requestId"].toString();
    latest_s_ = std::max(latest_s_, event["timestamp"].toDouble());
    Hop* hop = last_hop(id);
    if (method == "Network.requestWillBeSentExtraInfo") {
        exchanges_[id].sent.push_back(event);
    } else if (method == "Network.responseReceivedExtraInfo") {
        exchanges_[id].received.push_back(event);
    } else if (method == "Network.webSocketCreated") {
        begin({{"requestId", id},
               {"type", "WebSocket"},
               {"wallTime", QDateTime::currentMSecsSinceEpoch() / 1e3},
               {"request", QJsonObject{{"method", "GET"}, {"url", event["url"]}}}},
              false);
    } else if (hop == nullptr) {
        return;
    } else if (method == "Network.webSocketWillSendHandshakeRequest") {
        hop->request["headers"] = event["request"]["headers"];
        hop->wall_time_s = event["wallTime"].toDouble(hop->wall_time_s);
        hop->start_s = event["timestamp"].toDouble(hop->start_s);
    } else if (method == "Network.webSocketFrameSent" || method == "Network.webSocketFrameReceived") {
        take_frame(*hop, method.endsWith("Sent"), event);
    } else if (method == "Network.responseReceived" ||
               method == "Network.webSocketHandshakeResponseReceived") {
        hop->response = event["response"].toObject();
        hop->has_extra_info = event["hasExtraInfo"].toBool(true);
    } else if (method == "Network.requestServedFromCache") {
        hop->is_cached = true;
    } else if (method == "Network.loadingFinished" || method == "Network.loadingFailed") {
        hop->end_s = event["timestamp"].toDouble();
        hop->error = event.contains("blockedReason") ? "BLOCKED" : event["errorText"].toString();
    }
}

void NetworkLog::take_frame(Hop& socket, bool is_sent, const QJsonObject& event) {
    const QJsonValue frame = event["response"];
    // Some bytes for each frame's keys bound a flood of empty ones too.
    body_bytes_ += frame["payloadData"].toString().size() + 100;
    if (body_bytes_ < import_limits::file_bytes / 2) {
        socket.frames << QJsonObject{
            {"type", is_sent ? "send" : "receive"},
            {"time", socket.wall_time_s + event["timestamp"].toDouble() - socket.start_s},
            {"opcode", frame["opcode"]},
            {"data", frame["payloadData"]}};
    }
}

void NetworkLog::set_request_body(const QString& id, const QByteArray& body) {
    if (Hop* hop = last_hop(id); hop != nullptr && hop->request_body) {
        hop->request_body = body;
    }
}

void NetworkLog::set_response_body(const QString& id, const QByteArray& body) {
    body_bytes_ += body.size();
    if (body_bytes_ < import_limits::file_bytes / 2) {
        exchanges_[id].response_body = body;
    }
}

QJsonObject NetworkLog::entry_of(const Hop& hop, const QJsonObject& sent, const QJsonObject& received) {
    QJsonObject request{
        {"method", hop.request["method"]},
        {"url", hop.request["url"]},
        {"headers", har_headers((sent.isEmpty() ? hop.request : sent)["headers"].toObject())},
        {"bodySize", hop.request_body ? std::max<qsizetype>(1, hop.request_body->size()) : 0}};
    if (hop.request_body) {
        request["postData"] =
            har_content(hop.request["headers"]["Content-Type"].toString(), *hop.request_body);
    }
    QJsonObject entry{
        {"startedDateTime", QDateTime::fromMSecsSinceEpoch(std::llround(1e3 * hop.wall_time_s), Qt::UTC)
                                .toString(Qt::ISODateWithMs)},
        {"time", 1e3 * std::max(0.0, hop.end_s - hop.start_s)},
        {"_resourceType", hop.type},
        {"request", request},
        {"response",
         QJsonObject{
             {"status", received["statusCode"].toInt(hop.response["status"].toInt())},
             {"headers", har_headers((received.isEmpty() ? hop.response : received)["headers"].toObject())},
             {"content", har_content(hop.response["mimeType"].toString(), hop.response_body)},
             {"_error", hop.error}}}};
    if (hop.type == "websocket") {
        entry["_webSocketMessages"] = hop.frames;
    }
    if (hop.is_cached || hop.response["fromDiskCache"].toBool() ||
        hop.response["fromPrefetchCache"].toBool()) {
        entry["_fromCache"] = "disk";
    }
    return entry;
}

QJsonDocument NetworkLog::har() const {
    QJsonArray entries;
    for (const QString& id : ids_in_order_) {
        const Exchange exchange = exchanges_[id];
        const auto at = [](const std::vector<QJsonObject>& list, std::size_t index) {
            return index < list.size() ? list[index] : QJsonObject();
        };
        std::size_t on_wire = 0;
        for (std::size_t count = 0; Hop hop : exchange.hops) {
            hop.response_body = ++count == exchange.hops.size() ? exchange.response_body : QByteArray();
            const std::size_t index = hop.has_extra_info ? on_wire++ : SIZE_MAX;
            if (hop.end_s == 0 && hop.response.isEmpty()) {
                hop.error = "It was still under way.";
            }
            hop.end_s = hop.end_s > 0 ? hop.end_s : hop.type == "document" ? hop.start_s : latest_s_;
            // The browser's own pages are no part of the visit.
            if (const QString url = hop.request.value("url").toString();
                url.startsWith("http") || url.startsWith("ws")) {
                entries << entry_of(hop, at(exchange.sent, index), at(exchange.received, index));
            }
        }
    }
    const QJsonObject creator{{"name", "Kneepoint"}, {"version", KNEEPOINT_VERSION}};
    return QJsonDocument(
        QJsonObject{{"log", QJsonObject{{"version", "1.2"}, {"creator", creator}, {"entries", entries}}}});
}

} // namespace kneepoint
