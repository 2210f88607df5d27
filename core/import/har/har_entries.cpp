#include "core/import/har/har_entries.h"

#include "core/base/format.h"
#include "core/base/http_status.h"
#include "core/import/recorded_request.h"

#include <QDateTime>
#include <QJsonArray>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint::har {
namespace {

QString resource_type_of(const Entry& entry) {
    return entry.json["_resourceType"].toString().toLower();
}

bool is_asset(const Entry& entry) {
    static const QStringList kinds{"image", "stylesheet", "script", "font", "media", "manifest"};
    static const QRegularExpression types(R"(^(image|font|audio|video)/|css|(java|ecma)script|[/-]font)");
    const QString kind = resource_type_of(entry);
    if (entry.begun.method != "GET" || kind == "xhr" || kind == "fetch") {
        return false;
    }
    return kinds.contains(kind) || entry.type().contains(types) ||
           has_asset_ending(entry.url.path().toStdString());
}

// Browsers differ in what they record, so the best evidence at hand decides.
bool is_navigation(const Entry& entry) {
    if (const QString destination = entry.request_header("Sec-Fetch-Dest"); !destination.isEmpty()) {
        return destination == "document";
    }
    if (const QString kind = resource_type_of(entry); !kind.isEmpty()) {
        return kind == "document";
    }
    const QString accepted = entry.request_header("Accept");
    return !entry.is_asset && entry.request_header("X-Requested-With").isEmpty() &&
           (accepted.isEmpty() ? entry.type().contains("html") || entry.redirects()
                               : accepted.startsWith("text/html"));
}

/// The browser served the request from its cache, blocked it, or made up a redirect to HTTPS.
bool was_never_sent(const Entry& entry) {
    const QString safari_source = entry.json["_fetchType"].toString();
    return !entry.json["_fromCache"].toString().isEmpty() ||
           (safari_source.endsWith("Cache") && entry.status != 304) ||
           entry.response("_error").toString().contains("BLOCKED") ||
           has_header(entry.response_headers(), "Non-Authoritative-Reason");
}

} // namespace

std::vector<Header> headers_in(const QJsonValue& list) {
    std::vector<Header> headers;
    for (const QJsonValue each : list.toArray()) {
        headers.push_back({each["name"].toString(), each["value"].toVariant().toString()});
    }
    return headers;
}

QString Entry::request_header(const char* name) const {
    const std::vector<Header> headers = headers_in(request("headers"));
    const auto found = std::ranges::find_if(headers, [&](const Header& each) { return each.is(name); });
    return found == headers.end() ? QString() : found->value;
}

std::vector<Header> Entry::response_headers() const {
    std::vector<Header> headers;
    for (const Header& header : headers_in(response("headers"))) {
        // Firefox and Chromium's protocol join repeated headers with line breaks.
        for (const QString& value : header.value.split('\n')) {
            headers.push_back({header.name, value});
        }
    }
    if (const QString target = response("redirectURL").toString();
        !target.isEmpty() && !has_header(headers, "Location")) {
        headers.push_back({"Location", target});
    }
    return headers;
}

NamedTexts Entry::cookies_set() const {
    NamedTexts cookies;
    for (const Header& header : response_headers()) {
        if (const QString pair = header.value.section(';', 0, 0);
            header.is("Set-Cookie") && pair.contains('=')) {
            cookies.emplace_back(pair.section('=', 0, 0).trimmed(), pair.section('=', 1).trimmed());
        }
    }
    for (const Header& cookie : cookies.empty() ? headers_in(response("cookies")) : std::vector<Header>()) {
        cookies.emplace_back(cookie.name, cookie.value);
    }
    return cookies;
}

QString Entry::response_text() const {
    constexpr qsizetype longest = 16 << 20;
    const QJsonValue content = response("content");
    const QString text = is_asset ? QString() : content["text"].toString();
    return text.size() > longest             ? QString()
           : content["encoding"] == "base64" ? QString::fromUtf8(QByteArray::fromBase64(text.toLatin1()))
                                             : text;
}

bool Entry::redirects() const {
    return is_redirect(status);
}

Result<std::vector<Entry>> read_entries(const QJsonDocument& har, ImportedPlan& imported) {
    if (!har["log"]["entries"].isArray()) {
        return bad_input(QObject::tr("This JSON is not a HAR file: it has no log.entries. Save one from the "
                                     "Network tab of a browser's developer tools."));
    }
    std::vector<Entry> entries;
    double start_s = 0;
    int never_sent = 0;
    for (int number = 0; const QJsonValue json : har["log"]["entries"].toArray()) {
        Entry entry{++number, json};
        const QString url = as_http(entry.request("url").toString(), Protocol::WebSocket);
        if (const auto time = QDateTime::fromString(json["startedDateTime"].toString(), Qt::ISODateWithMs);
            time.isValid()) {
            start_s = time.toMSecsSinceEpoch() / 1e3;
        } else {
            imported.notes << QObject::tr("An entry with no valid start time stays after the one above it.");
        }
        if (url.startsWith("data:") || url.startsWith("blob:")) {
            continue;
        }
        entry.status = entry.response("status").toVariant().toInt();
        entry.begun.method = entry.request("method").toString("GET").trimmed().toUpper();
        const bool is_socket = entry.request("url").toString().startsWith("ws", Qt::CaseInsensitive) ||
                               entry.request_header("Upgrade").compare("websocket", Qt::CaseInsensitive) == 0;
        if (is_socket) {
            entry.begun = {.protocol = Protocol::WebSocket};
        }
        if (entry.begun.method.isEmpty() || !url.startsWith("http", Qt::CaseInsensitive) ||
            !set_recorded_url(entry.begun, url.section('#', 0, 0)) ||
            (entry.status == http_switching_protocols) != is_socket || entry.begun.method == "CONNECT") {
            imported.unsupported
                << QObject::tr("Entry %1, %2, is neither a plain HTTP request nor a WebSocket that opened, "
                               "and is left out.")
                       .arg(QString::number(number),
                            QUrl(url).toString(QUrl::RemoveUserInfo | QUrl::RemoveQuery).left(100));
        } else if (was_never_sent(entry)) {
            ++never_sent;
        } else {
            entry.url = parse_url(entry.begun.url).value_or(QUrl());
            entry.start_s = start_s;
            // A WebSocket's time is how long it was open.
            entry.end_s =
                start_s > 0 && !is_socket ? start_s + std::max(0.0, json["time"].toDouble()) / 1e3 : start_s;
            entry.is_asset = !is_socket && is_asset(entry);
            entry.is_navigation = !is_socket && is_navigation(entry);
            entries.push_back(std::move(entry));
        }
    }
    if (never_sent > 0) {
        imported.notes << QObject::tr(
                              "Left out, since the browser never sent them: %1 cached or blocked requests.")
                              .arg(format_count(never_sent));
    }
    if (entries.empty()) {
        return bad_input(QObject::tr(
            "The recording has no HTTP request that was sent. Record again, with the cache off."));
    }
    std::ranges::stable_sort(entries, {}, &Entry::start_s);
    return entries;
}

} // namespace kneepoint::har
