#pragma once

#include "core/base/value.h"
#include "core/protocols/http/response.h"

#include <QNetworkCookie>
#include <QUrl>

#include <atomic>
#include <memory>
#include <mutex>

namespace kneepoint {

/// What a VU carries from step to step.
struct Session {
    /// The data row's cells, and then the extracted values.
    std::vector<Value> values;
    QList<QNetworkCookie> cookies;

    /// The logins that it began from, if any, and which of them.
    std::shared_ptr<const std::vector<Session>> logins;
    std::size_t login = 0;

    /// Takes the fresh login's values and cookies, but for those that the VU's own steps have changed since.
    void renew(std::shared_ptr<const std::vector<Session>> fresh_logins);

    /// For the `Cookie` header. Empty where none is for this URL.
    QString cookies_for(const QUrl& url) const;
    void take_cookies(const Response& response, const QUrl& url);
};

/// What the set-up left: one session for all VUs, or one for each data row. A refresh replaces them whole.
class Logins {
public:
    using Sessions = std::shared_ptr<const std::vector<Session>>;

    void publish(std::vector<Session> sessions);
    /// Takes a lock only where `version` is out of date.
    void update(Sessions& sessions, int& version) const;

private:
    mutable std::mutex mutex_;
    Sessions sessions_;
    std::atomic<int> version_ = 0;
};

} // namespace kneepoint
