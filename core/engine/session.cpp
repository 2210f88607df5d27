#include "core/engine/session.h"

#include <QNetworkCookieJar>

namespace kneepoint {
namespace {

/// A cookie jar is a QObject, too heavy for each VU to own. So each thread has one, which is loaded with a
/// VU's cookies as needed.
class Jar final : public QNetworkCookieJar {
public:
    using QNetworkCookieJar::allCookies;

    static Jar& holding(const QList<QNetworkCookie>& cookies) {
        static thread_local Jar jar;
        jar.setAllCookies(cookies);
        return jar;
    }
};

} // namespace

void Session::renew(std::shared_ptr<const std::vector<Session>> fresh_logins) {
    const Session& old = (*logins)[login];
    const Session& fresh = (*fresh_logins)[login];
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = values[i] == old.values[i] ? fresh.values[i] : values[i];
    }
    cookies.removeIf([&](const QNetworkCookie& cookie) { return old.cookies.contains(cookie); });
    for (const QNetworkCookie& cookie : fresh.cookies) {
        if (std::ranges::none_of(cookies,
                                 [&](const QNetworkCookie& own) { return own.hasSameIdentifier(cookie); })) {
            cookies << cookie;
        }
    }
    logins = std::move(fresh_logins);
}

QString Session::cookies_for(const QUrl& url) const {
    QByteArrayList pairs;
    for (const QNetworkCookie& cookie :
         cookies.isEmpty() ? cookies : Jar::holding(cookies).cookiesForUrl(url)) {
        pairs << cookie.toRawForm(QNetworkCookie::NameAndValueOnly);
    }
    return QString::fromUtf8(pairs.join("; "));
}

void Session::take_cookies(const Response& response, const QUrl& url) {
    // RFC 6265, 6.1 asks for at least 50 per host. The cap keeps a server that invents cookies from filling
    // the memory.
    constexpr qsizetype max_cookies = 300;
    for (const auto& [name, value] : response.headers) {
        if (name.compare("Set-Cookie", Qt::CaseInsensitive) == 0) {
            Jar& jar = Jar::holding(cookies);
            jar.setCookiesFromUrl(QNetworkCookie::parseCookies(value), url);
            cookies = jar.allCookies();
            cookies.remove(0, std::max<qsizetype>(0, cookies.size() - max_cookies));
        }
    }
}

void Logins::publish(std::vector<Session> sessions) {
    const std::scoped_lock lock(mutex_);
    sessions_ = std::make_shared<const std::vector<Session>>(std::move(sessions));
    ++version_;
}

void Logins::update(Sessions& sessions, int& version) const {
    if (version != version_) {
        const std::scoped_lock lock(mutex_);
        sessions = sessions_;
        version = version_;
    }
}

} // namespace kneepoint
