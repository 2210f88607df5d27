#include "core/protocols/http/cookie_jar.h"

#include "core/base/reuse.h"
#include "core/base/utf8.h"

#include <QDateTime>
#include <QNetworkCookie>

namespace kneepoint {
namespace {

/// What decides which cookies a request gets.
struct CookieSite {
    std::string_view host;
    std::string_view path;
    bool is_secure = false;

    explicit CookieSite(const MessageParts& request) : host(request.url.host()), path(request.url.target()) {
        static thread_local Memo<QString, std::string> hosts;
        for (const Header& header : request.headers) {
            if (header.is("Host")) {
                host = hosts.get(header.value, [&] {
                    return QUrl("http://" + header.value).host(QUrl::FullyEncoded).toStdString();
                });
            }
        }
        path = path.substr(0, path.find('?'));
        is_secure = request.url.is_secure() || host == "localhost" || host == "127.0.0.1" || host == "::1";
    }

    bool is_below(std::string_view domain) const {
        const bool is_address = host.find_first_not_of("0123456789.") == std::string_view::npos ||
                                host.find(':') != std::string_view::npos;
        return !is_address && domain.find('.') != std::string_view::npos && host.size() > domain.size() &&
               host.ends_with(domain) && host[host.size() - domain.size() - 1] == '.';
    }

    bool gets(const Cookie& cookie) const {
        const std::size_t end = cookie.path.size();
        return (host == cookie.domain || (!cookie.is_host_only && is_below(cookie.domain))) &&
               (is_secure || !cookie.is_secure) && path.starts_with(cookie.path) &&
               (path.size() == end || cookie.path.ends_with('/') || path[end] == '/');
    }
};

std::optional<qint64> expiry_at(std::string_view date) {
    static thread_local Memo<std::string, std::optional<qint64>> known;
    return known.get(date, [&] {
        // Qt reads every spelling of a date that servers use here.
        const QDateTime time =
            QNetworkCookie::parseCookies(QByteArray("a=b; Expires=").append(QByteArrayView(date)))
                .value(0)
                .expirationDate();
        return time.isValid() ? std::optional(time.toMSecsSinceEpoch()) : std::nullopt;
    });
}

std::optional<qint64> expiry_after(QByteArrayView seconds) {
    constexpr double longest_s = 1e10;
    bool is_number = false;
    const double age_s = seconds.toDouble(&is_number);
    if (!is_number || std::isnan(age_s)) {
        return std::nullopt;
    }
    return age_s <= 0 ? 0
                      : QDateTime::currentMSecsSinceEpoch() + std::llround(1000 * std::min(age_s, longest_s));
}

const std::string& domain_of(std::string_view setting) {
    static thread_local Memo<std::string, std::string> known;
    return known.get(setting, [&] {
        return QUrl::toAce(QString::fromUtf8(setting.substr(setting.starts_with('.') ? 1 : 0)).toLower())
            .toStdString();
    });
}

/// False for a line that a browser would ignore.
bool parse_cookie(std::string_view line, const CookieSite& site, Cookie& cookie) {
    const bool has_control = std::ranges::any_of(
        line, [](char each) { return static_cast<unsigned char>(each) < ' ' && each != '\t'; });
    std::string_view pair = take_item(line, ';');
    if (has_control || pair.starts_with('=') || pair.find('=') == std::string_view::npos) {
        return false;
    }
    cookie.name = take_item(pair, '=');
    cookie.value = pair;
    cookie.domain = site.host;
    cookie.path = site.path.substr(0, std::max<std::size_t>(1, site.path.rfind('/')));
    cookie.is_host_only = true;
    cookie.is_secure = false;
    cookie.expires = Cookie().expires;
    std::optional<qint64> by_age;
    while (!line.empty()) {
        std::string_view setting = take_item(line, ';');
        const std::string_view attribute = take_item(setting, '=');
        if (is_word(attribute, "max-age")) {
            by_age = expiry_after(setting);
        } else if (is_word(attribute, "expires")) {
            cookie.expires = expiry_at(setting).value_or(cookie.expires);
        } else if (is_word(attribute, "domain") && !setting.empty()) {
            cookie.domain = domain_of(setting);
            cookie.is_host_only = false;
        } else if (is_word(attribute, "path") && setting.starts_with('/')) {
            cookie.path = setting;
        }
        cookie.is_secure = cookie.is_secure || is_word(attribute, "secure");
    }
    cookie.expires = by_age.value_or(cookie.expires);
    return (cookie.domain == site.host || site.is_below(cookie.domain)) &&
           (site.is_secure || !cookie.is_secure);
}

} // namespace

void CookieJar::start_from(const CookieJar& other) {
    std::ranges::move(cookies_ | std::views::reverse, std::back_inserter(spare_));
    cookies_.clear();
    for (const Cookie& cookie : other.cookies_) {
        append(cookie);
    }
}

void CookieJar::append(const Cookie& cookie) {
    if (spare_.empty()) {
        cookies_.push_back(cookie);
        return;
    }
    cookies_.emplace_back(std::move(spare_.back())) = cookie;
    spare_.pop_back();
}

void CookieJar::store(const Cookie& cookie) {
    // RFC 6265, 6.1 asks for at least 50 per host. The cap keeps a server that invents cookies from filling
    // the memory.
    constexpr std::size_t max_cookies = 300;
    if (const auto same =
            std::ranges::find_if(cookies_, [&](const Cookie& each) { return each.is_same_as(cookie); });
        same != cookies_.end()) {
        *same = cookie;
        return;
    }
    if (cookies_.size() == max_cookies) {
        cookies_.erase(std::ranges::min_element(cookies_, {}, &Cookie::expires));
    }
    append(cookie);
    std::rotate(std::find_if(cookies_.begin(), cookies_.end() - 1,
                             [&](const Cookie& each) { return each.path.size() < cookie.path.size(); }),
                cookies_.end() - 1, cookies_.end());
}

void CookieJar::take_from(const Response& response, const MessageParts& request) {
    static thread_local Cookie cookie;
    for (const std::string_view line : response.headers.values_of("Set-Cookie")) {
        if (parse_cookie(line, CookieSite(request), cookie)) {
            store(cookie);
        }
    }
}

void CookieJar::add_to(MessageParts& request) const {
    static thread_local std::string buffer;
    const auto given =
        std::ranges::find_if(request.headers, [](const Header& each) { return each.is("Cookie"); });
    std::string_view preset =
        given == request.headers.end() ? std::string_view() : as_utf8(given->value, buffer);
    std::string& header = request.cookies ? *request.cookies : request.cookies.emplace();
    header = cookies_.empty() ? preset : std::string_view();
    if (cookies_.empty()) {
        return;
    }
    const CookieSite site(request);
    const auto next_pair = [&]() -> std::string& { return header.append(header.empty() ? "" : "; "); };
    while (!preset.empty()) {
        const std::string_view pair = take_item(preset, ';');
        const std::string_view name = trimmed(pair.substr(0, pair.find('=')));
        if (!pair.empty() && std::ranges::none_of(cookies_, [&](const Cookie& each) {
                return each.name == name && site.gets(each);
            })) {
            next_pair().append(pair);
        }
    }
    for (const Cookie& cookie : cookies_) {
        if (site.gets(cookie) &&
            (cookie.expires == Cookie().expires || cookie.expires > QDateTime::currentMSecsSinceEpoch())) {
            next_pair().append(cookie.name).append("=").append(cookie.value);
        }
    }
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
