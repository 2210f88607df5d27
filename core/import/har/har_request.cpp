#include "core/import/har/har_request.h"

#include "core/import/har/har_sockets.h"
#include "core/import/recorded_request.h"
#include "core/plan/limits.h"

#include <QJsonArray>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint::har {
namespace {

/// A body that the recording gives as `params`.
RequestBody form_of(const QJsonValue& data) {
    FormBody form;
    MultipartBody multipart;
    for (const QJsonValue field : data["params"].toArray()) {
        const QString value = as_literal(field["value"].toString());
        form.fields.emplace_back(as_literal(field["name"].toString()), value);
        multipart.parts.push_back({field["name"].toString(), value});
    }
    if (form.fields.empty()) {
        return {};
    }
    return data["mimeType"].toString().contains("multipart") ? RequestBody(multipart) : form;
}

RequestBody body_of(const QJsonValue& data, const QString& name, QStringList& unsupported) {
    static const QRegularExpression empty_file(
        R"(filename="[^"\r\n]++"\r\n(?:[^\r\n]++\r\n){0,5}\r\n\r\n--)");
    const QString text = data["text"].toString();
    bool is_whole = !text.contains(empty_file) && !text.contains(QChar::ReplacementCharacter);
    RequestBody body;
    if (data["encoding"] == "base64") {
        const QByteArray bytes = QByteArray::fromBase64(text.toLatin1());
        is_whole = bytes.isValidUtf8();
        body = TextBody{is_whole ? as_literal(QString::fromUtf8(bytes)) : QString()};
    } else if (!text.isEmpty()) {
        body = TextBody{as_literal(text)};
    } else {
        body = form_of(data);
        for (const QJsonValue field : data["params"].toArray()) {
            is_whole = is_whole && field["fileName"].toString().isEmpty();
        }
    }
    if (!is_whole) {
        unsupported << QObject::tr(
                           "%1: the recording lacks an uploaded file or binary data. Give the request a "
                           "file or a multipart body.")
                           .arg(name);
    }
    return body;
}

QStringList cookies_sent(const Entry& entry, const std::vector<Header>& headers) {
    QStringList pairs;
    for (const Header& header : headers) {
        pairs << (header.is("Cookie") ? header.value.split(QRegularExpression(";\\s*"), Qt::SkipEmptyParts)
                                      : QStringList());
    }
    for (const Header& cookie :
         pairs.isEmpty() ? headers_in(entry.request("cookies")) : std::vector<Header>()) {
        pairs << cookie.name + '=' + cookie.value;
    }
    return pairs;
}

std::vector<Header> headers_of(const Entry& entry, const KeepsCookie& keeps_cookie, QStringList& notes) {
    std::vector<Header> headers = headers_in(entry.request("headers"));
    QStringList cookies = cookies_sent(entry, headers);
    if (cookies.removeIf([&](const QString& pair) { return !keeps_cookie(pair.section('=', 0, 0)); }) > 0) {
        notes << QObject::tr("Recorded cookies are left out. Each VU keeps those that the server sets.");
    }
    std::erase_if(headers, [](const Header& each) { return each.is("Cookie"); });
    if (!cookies.isEmpty()) {
        headers.push_back({"Cookie", cookies.join("; ")});
    }
    const auto is_about_cache = [](const Header& each) {
        return each.is("If-None-Match") || each.is("If-Modified-Since");
    };
    if (entry.begun.method == "GET" && std::erase_if(headers, is_about_cache) > 0) {
        notes << QObject::tr(
            "If-None-Match and If-Modified-Since are left out, since a new visitor has no cache.");
    }
    if (const QString type = entry.request("postData")["mimeType"].toString();
        !type.isEmpty() && !has_header(headers, "Content-Type")) {
        headers.push_back({"Content-Type", type});
    }
    return headers;
}

void take_basic_login(Request& request) {
    const auto header = std::ranges::find_if(request.headers, [](const Header& each) {
        return each.is("Authorization") && each.value.startsWith("Basic ", Qt::CaseInsensitive);
    });
    if (header == request.headers.end()) {
        return;
    }
    if (const QByteArray pair = QByteArray::fromBase64(header->value.mid(6).toLatin1());
        pair.contains(':') && pair.isValidUtf8()) {
        const QString login = as_literal(QString::fromUtf8(pair));
        request.auth = {Auth::Kind::Basic, login.section(':', 0, 0), login.section(':', 1)};
        request.headers.erase(header);
    }
}

} // namespace

Request request_of(const Entry& entry, const KeepsCookie& keeps_cookie, ImportedPlan& imported) {
    Request request = entry.begun;
    const QString name = short_label(request);
    set_recorded_headers(request, headers_of(entry, keeps_cookie, imported.notes), imported.unsupported);
    take_basic_login(request);
    if (request.protocol == Protocol::WebSocket) {
        std::erase_if(request.headers, [](const Header& each) {
            return each.name.startsWith("Sec-WebSocket-", Qt::CaseInsensitive) &&
                   !each.is("Sec-WebSocket-Protocol");
        });
        request.socket.replies = heartbeats_of(entry);
    }
    request.body = body_of(entry.request("postData"), name, imported.unsupported);
    if (request.body == RequestBody() && entry.request("bodySize").toDouble() > 0) {
        imported.unsupported
            << QObject::tr("%1: the recording lacks the body. Add it to the request.").arg(name);
    }
    // A request that was slow in the recording must not time out under light load.
    if (const double allowed_s = std::ceil(3 * (entry.end_s - entry.start_s));
        allowed_s > imported.plan.timeout_s) {
        request.timeout_s = std::min(allowed_s, limits::timeout_s);
    }
    return request;
}

} // namespace kneepoint::har
