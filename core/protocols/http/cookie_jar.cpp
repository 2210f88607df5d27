#include "core/protocols/http/cookie_jar.h"

#include <QDateTime>
#include <QHostAddress>
#include <QNetworkCookie>

#include <algorithm>

namespace kneepoint {
namespace {

/// What decides which cookies a request gets.
struct CookieSite {
    QString host;
    QString path;
    bool is_secure = false;

    explicit CookieSite(const MessageParts& request)
        : host(request.url.host()), path(request.url.path(QUrl::FullyEncoded)) {
        for (const Header& header : request.headers) {
            if (header.is("Host")) {
                host = QUrl("http://" + header.value).host();
            }
        }
        if (path.isEmpty()) {
            path = "/";
        }
        is_secure = request.url.scheme() == u"https" || host == u"localhost" || host == u"127.0.0.1" ||
                    host == u"::1";
    }

    bool is_below(const QString& domain) const {
        return domain.contains('.') && host.endsWith('.' + domain) && QHostAddress(host).isNull();
    }

    bool gets(const Cookie& cookie) const {
        const qsizetype end = cookie.path.size();
        return (host == cookie.domain || (!cookie.is_host_only && is_below(cookie.domain))) &&
               (is_secure || !cookie.is_secure) && path.startsWith(cookie.path) &&
               (path.size() == end || cookie.path.endsWith('/') || path[end] == '/');
    }
};

std::pair<QByteArray, QByteArray> name_and_value(const QByteArray& pair) {
    const qsizetype equals = pair.indexOf('=');
    return equals < 0 ? std::pair(pair.trimmed(), QByteArray())
                      : std::pair(pair.left(equals).trimmed(), pair.mid(equals + 1).trimmed());
}

std::optional<qint64> expiry_at(const QByteArray& date) {
    // Qt reads every spelling of a date that servers use here.
    const QDateTime time = QNetworkCookie::parseCookies("a=b; Expires=" + date).value(0).expirationDate();
    return time.isValid() ? std::optional(time.toMSecsSinceEpoch()) : std::nullopt;
}

std::optional<qint64> expiry_after(const QByteArray& seconds) {
    constexpr double longest_s = 1e10;
    bool is_number = false;
    const double age_s = seconds.toDouble(&is_number);
    if (!is_number || std::isnan(age_s)) {
        return std::nullopt;
    }
    return age_s <= 0 ? 0
                      : QDateTime::currentMSecsSinceEpoch() + std::llround(1000 * std::min(age_s, longest_s));
}

/// Nothing for a line that a browser would ignore.
std::optional<Cookie> parse_cookie(const QByteArray& line, const CookieSite& site) {
    const QByteArrayList parts = line.split(';');
    const auto [name, value] = name_and_value(parts.first());
    const auto is_control = [](char each) { return static_cast<unsigned char>(each) < ' ' && each != '\t'; };
    if (name.isEmpty() || !parts.first().contains('=') || std::ranges::any_of(line, is_control)) {
        return std::nullopt;
    }
    Cookie cookie{name, value, site.host, site.path.left(std::max<qsizetype>(1, site.path.lastIndexOf('/')))};
    std::optional<qint64> by_age;
    for (const QByteArray& part : parts.mid(1)) {
        const auto [given, setting] = name_and_value(part);
        const QByteArray attribute = given.toLower();
        if (attribute == "max-age") {
            by_age = expiry_after(setting);
        } else if (attribute == "expires") {
            cookie.expires = expiry_at(setting).value_or(cookie.expires);
        } else if (attribute == "domain" && !setting.isEmpty()) {
            cookie.domain = QUrl::fromAce(setting.mid(setting.startsWith('.') ? 1 : 0).toLower());
            cookie.is_host_only = false;
        } else if (attribute == "path" && setting.startsWith('/')) {
            cookie.path = QString::fromUtf8(setting);
        }
        cookie.is_secure = cookie.is_secure || attribute == "secure";
    }
    cookie.expires = by_age.value_or(cookie.expires);
    const bool is_own = cookie.domain == site.host || site.is_below(cookie.domain);
    return is_own && (site.is_secure || !cookie.is_secure) ? std::optional(cookie) : std::nullopt;
}

} // namespace

void CookieJar::store(Cookie cookie) {
    // RFC 6265, 6.1 asks for at least 50 per host. The cap keeps a server that invents cookies from filling
    // the memory.
    constexpr std::size_t max_cookies = 300;
    if (const auto same =
            std::ranges::find_if(cookies_, [&](const Cookie& each) { return each.is_same_as(cookie); });
        same != cookies_.end()) {
        *same = std::move(cookie);
        return;
    }
    if (cookies_.size() == max_cookies) {
        cookies_.erase(std::ranges::min_element(cookies_, {}, &Cookie::expires));
    }
    const auto place = std::ranges::find_if(
        cookies_, [&](const Cookie& each) { return each.path.size() < cookie.path.size(); });
    cookies_.insert(place, std::move(cookie));
}

void CookieJar::take_from(const Response& response, const MessageParts& request) {
    for (const auto& [name, value] : response.headers) {
        if (name.compare("Set-Cookie", Qt::CaseInsensitive) == 0) {
            if (auto cookie = parse_cookie(value, CookieSite(request))) {
                store(std::move(*cookie));
            }
        }
    }
}

QByteArray CookieJar::header_for(const MessageParts& request) const {
    const auto given =
        std::ranges::find_if(request.headers, [](const Header& each) { return each.is("Cookie"); });
    QByteArray preset = given == request.headers.end() ? QByteArray() : given->value.toUtf8();
    if (cookies_.empty()) {
        return preset;
    }
    const CookieSite site(request);
    const qint64 now = QDateTime::currentMSecsSinceEpoch();
    QByteArrayList pairs = preset.split(';');
    QByteArrayList stored;
    for (const Cookie& cookie : cookies_) {
        if (site.gets(cookie)) {
            pairs.removeIf([&](const QByteArray& pair) { return name_and_value(pair).first == cookie.name; });
            if (cookie.expires > now) {
                stored << cookie.name + '=' + cookie.value;
            }
        }
    }
    if (const QByteArray kept = pairs.join(';').trimmed(); !kept.isEmpty()) {
        stored.prepend(kept.endsWith(';') ? kept.chopped(1) : kept);
    }
    return stored.join("; ");
}

void CookieJar::renew(const CookieJar& old, const CookieJar& fresh) {
    const std::vector<Cookie> own = std::exchange(cookies_, fresh.cookies_);
    for (const Cookie& cookie : own) {
        if (std::ranges::count(old.cookies_, cookie) == 0) {
            store(cookie);
        }
    }
}

} // namespace kneepoint
