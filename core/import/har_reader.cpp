#include "core/import/har_reader.h"

#include "core/base/format.h"
#include "core/base/json_parser.h"
#include "core/import/recorded_request.h"
#include "core/plan/limits.h"
#include "core/plan/template_syntax.h"

#include <QDateTime>
#include <QHostAddress>
#include <QJsonArray>
#include <QJsonObject>
#include <QNetworkCookie>
#include <QNetworkCookieJar>
#include <QRegularExpression>

namespace kneepoint {
namespace {

/// A shorter gap is the browser at work, not a person.
constexpr double shortest_think_s = 0.1;

struct Entry {
    QJsonValue json;
    /// The request so far: only its method, URL and login.
    Request begun;
    QUrl url;
    double start_s = 0;
    bool is_asset = false;

    QJsonValue request(const char* key) const { return json["request"][key]; }
    QJsonValue response(const char* key) const { return json["response"][key]; }
    QString type() const { return response("content")["mimeType"].toString().toLower(); }
};

std::vector<Header> headers_in(const QJsonValue& list) {
    std::vector<Header> headers;
    for (const QJsonValue each : list.toArray()) {
        headers.push_back({each["name"].toString(), each["value"].toVariant().toString()});
    }
    return headers;
}

bool is_asset(const Entry& entry) {
    static const QStringList kinds{"image", "stylesheet", "script", "font", "media", "manifest"};
    static const QRegularExpression types(R"(^(image|font|audio|video)/|css|(java|ecma)script|[/-]font)");
    static const QRegularExpression endings(
        R"(\.(png|jpe?g|gif|webp|avif|svg|ico|bmp|css|m?js|(js|css)\.map|woff2?|ttf|otf|eot)$)");
    const QString kind = entry.json["_resourceType"].toString();
    if (entry.request("method") != "GET" || kind == "xhr" || kind == "fetch") {
        return false;
    }
    return kinds.contains(kind) || entry.type().contains(types) ||
           entry.url.path().toLower().contains(endings);
}

/// The browser served the request from its cache, blocked it, or made up a redirect to HTTPS.
bool was_never_sent(const Entry& entry) {
    return !entry.json["_fromCache"].toString().isEmpty() ||
           entry.response("_error").toString().contains("BLOCKED") ||
           has_header(headers_in(entry.response("headers")), "Non-Authoritative-Reason");
}

std::vector<Entry> entries_in_time_order(const QJsonArray& list, ImportedPlan& imported) {
    std::vector<Entry> entries;
    double start_s = 0;
    int never_sent = 0;
    for (qsizetype i = 0; i < list.size(); ++i) {
        Entry entry{list[i]};
        const QString url = entry.request("url").toString();
        if (const auto time =
                QDateTime::fromString(entry.json["startedDateTime"].toString(), Qt::ISODateWithMs);
            time.isValid()) {
            start_s = time.toMSecsSinceEpoch() / 1e3;
        } else {
            imported.notes << QObject::tr("An entry with no valid start time stays after the one above it.");
        }
        if (url.startsWith("data:") || url.startsWith("blob:")) {
            continue;
        }
        entry.begun.method = entry.request("method").toString("GET").trimmed().toUpper();
        if (entry.begun.method.isEmpty() || !url.startsWith("http", Qt::CaseInsensitive) ||
            !set_recorded_url(entry.begun, url) || entry.response("status") == 101 ||
            entry.request("method") == "CONNECT") {
            imported.unsupported
                << QObject::tr("Entry %1, %2, is not a plain HTTP request, and is left out.")
                       .arg(QString::number(i + 1),
                            QUrl(url).toString(QUrl::RemoveUserInfo | QUrl::RemoveQuery).left(100));
        } else if (was_never_sent(entry)) {
            ++never_sent;
        } else {
            entry.url = parse_url(entry.begun.url).value_or(QUrl());
            entry.start_s = start_s;
            entry.is_asset = is_asset(entry);
            entries.push_back(std::move(entry));
        }
    }
    if (never_sent > 0) {
        imported.notes << QObject::tr(
                              "Left out, since the browser never sent them: %1 cached or blocked requests.")
                              .arg(format_count(never_sent));
    }
    std::ranges::stable_sort(entries, {}, &Entry::start_s);
    return entries;
}

/// The widest domain that the host may set a cookie for: example.co.uk, but not co.uk or github.io.
QString site_of(const QString& host) {
    for (int labels = 2; labels <= std::min<qsizetype>(host.count('.'), 10) && QHostAddress(host).isNull();
         ++labels) {
        QNetworkCookie cookie("a", "b");
        cookie.setDomain('.' + host.section('.', -labels));
        if (QNetworkCookieJar().setCookiesFromUrl({cookie}, QUrl("http://" + host))) {
            return host.section('.', -labels);
        }
    }
    return host;
}

/// The first page's host, or else the one with the most requests.
QString main_host(const std::vector<Entry>& entries, const std::vector<ImportedHost>& hosts) {
    const auto page = std::ranges::find_if(entries, [](const Entry& each) {
        return each.type().contains("html") && each.response("status") == 200 &&
               each.request("method") == "GET" && !each.is_asset;
    });
    return page != entries.end() ? page->url.host()
                                 : std::ranges::max(hosts, {}, &ImportedHost::requests).name;
}

Result<> choose_hosts(std::vector<Entry>& entries, const ImportOptions& options, ImportedPlan& imported) {
    QHash<QString, std::size_t> places;
    std::vector<ImportedHost>& hosts = imported.hosts;
    for (const Entry& entry : entries) {
        if (!places.contains(entry.url.host())) {
            places[entry.url.host()] = hosts.size();
            hosts.push_back({entry.url.host()});
        }
        hosts[places[entry.url.host()]].requests += options.keep_assets || !entry.is_asset ? 1 : 0;
    }
    const auto names = [&](bool chosen) {
        QStringList list;
        for (const ImportedHost& host : hosts) {
            list << (host.chosen == chosen && host.requests > 0 ? QStringList(host.name) : QStringList());
        }
        return list.mid(0, 20).join(", ") + (list.size() > 20 ? ", …" : "");
    };
    for (const QString& wanted : options.hosts) {
        const QString name = places.contains(wanted) ? wanted : parse_url(wanted).value_or(QUrl()).host();
        if (!places.contains(name)) {
            return bad_input(
                QObject::tr("No request goes to %1. Choose among: %2.").arg(wanted.left(100), names(false)));
        }
        hosts[places[name]].chosen = true;
    }
    if (options.hosts.isEmpty()) {
        const QString site = site_of(main_host(entries, hosts));
        for (ImportedHost& host : hosts) {
            host.chosen = host.name == site || host.name.endsWith('.' + site);
        }
    }
    if (const QString others = names(false); !others.isEmpty()) {
        imported.notes << QObject::tr("Requests to other hosts are left out: %1.").arg(others);
    }
    std::erase_if(entries, [&](const Entry& each) { return !hosts[places[each.url.host()]].chosen; });
    return {};
}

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

std::vector<Header> headers_of(const Entry& entry, const ImportOptions& options, QStringList& notes) {
    std::vector<Header> headers = headers_in(entry.request("headers"));
    if (!has_header(headers, "Cookie")) {
        for (const Header& cookie : headers_in(entry.request("cookies"))) {
            headers.push_back({"Cookie", cookie.name + '=' + cookie.value});
        }
    }
    if (!options.keep_cookies &&
        std::erase_if(headers, [](const Header& each) { return each.is("Cookie"); }) > 0) {
        notes << QObject::tr("Recorded cookies are left out. Each VU keeps those that the server sets.");
    }
    if (entry.request("method") == "GET" && std::erase_if(headers, [](const Header& each) {
                                                return each.is("If-None-Match") ||
                                                       each.is("If-Modified-Since");
                                            }) > 0) {
        notes << QObject::tr(
            "If-None-Match and If-Modified-Since are left out, since a new visitor has no cache.");
    }
    if (const QString type = entry.request("postData")["mimeType"].toString();
        !type.isEmpty() && !has_header(headers, "Content-Type")) {
        headers.push_back({"Content-Type", type});
    }
    return headers;
}

Node step_of(const Entry& entry, const ImportOptions& options, ImportedPlan& imported) {
    Request request = entry.begun;
    const QString name = short_label(request);
    set_recorded_headers(request, headers_of(entry, options, imported.notes), imported.unsupported);
    request.body = body_of(entry.request("postData"), name, imported.unsupported);
    if (request.body == RequestBody() && entry.request("bodySize").toDouble() > 0) {
        imported.unsupported
            << QObject::tr("%1: the recording lacks the body. Add it to the request.").arg(name);
    }
    const int status = entry.response("status").toInt();
    if (status >= 400 && status < 500 && status != 429) {
        // Accept the recorded status, or every VU would fail at this step.
        request.expect.status = {200, status};
        imported.notes << QObject::tr("%1 responded with %2, so that status counts as ok for it.")
                              .arg(name, QString::number(status));
    } else if (status / 100 == 3 && status != 304) {
        imported.notes << QObject::tr(
            "Redirects are not followed, since the recording has a request for each hop.");
    }
    return {request, name};
}

void add_requests(const std::vector<Entry>& entries, const ImportOptions& options, ImportedPlan& imported) {
    std::vector<Node>& steps = imported.plan.scenarios.front().children;
    // Requests overlap, so a pause starts when the last response has arrived.
    double quiet_from_s = 0;
    for (const Entry& entry : entries) {
        if (const double gap_s = entry.start_s - quiet_from_s;
            !steps.empty() && quiet_from_s > 0 && gap_s >= shortest_think_s) {
            const double think_s = std::min(limits::think_s, std::round(gap_s * 1e3) / 1e3);
            steps.back().request().think = {think_s, think_s};
        }
        if (entry.start_s > 0) {
            quiet_from_s =
                std::max(quiet_from_s, entry.start_s + std::max(0.0, entry.json["time"].toDouble()) / 1e3);
        }
        steps.push_back(step_of(entry, options, imported));
    }
}

} // namespace

Result<ImportedPlan> read_har(const QString& text, const ImportOptions& options) {
    const auto document = parse_json(text);
    if (!document) {
        return failure_of(document);
    }
    const QJsonValue list = (*document)["log"]["entries"];
    if (!list.isArray()) {
        return bad_input(QObject::tr("This JSON is not a HAR file: it has no log.entries. Save one from the "
                                     "Network tab of a browser's developer tools."));
    }
    ImportedPlan imported;
    std::vector<Entry> entries = entries_in_time_order(list.toArray(), imported);
    if (entries.empty()) {
        return bad_input(QObject::tr(
            "The recording has no HTTP request that was sent. Record again, with the cache off."));
    }
    if (const auto chosen = choose_hosts(entries, options, imported); !chosen) {
        return failure_of(chosen);
    }
    if (const auto assets = options.keep_assets ? 0 : std::erase_if(entries, std::mem_fn(&Entry::is_asset));
        assets > 0) {
        imported.notes
            << QObject::tr("Images, styles, scripts and fonts are left out: %1 in all.").arg(assets);
    }
    if (entries.empty()) {
        return bad_input(
            QObject::tr("The chosen hosts were asked only for images, styles, scripts and fonts. "
                        "Keep those (--keep-assets), or choose another host."));
    }
    if (std::ssize(entries) > limits::requests) {
        return bad_input(
            QObject::tr("The recording gives %1 requests, and a plan holds at most %2. Choose fewer "
                        "hosts, or record a shorter visit.")
                .arg(format_count(std::ssize(entries)), format_count(limits::requests)));
    }
    add_requests(entries, options, imported);
    return imported;
}

} // namespace kneepoint
