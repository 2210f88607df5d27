#pragma once

#include "core/http/answer_copy.h"

#include <QNetworkCookie>
#include <QUrl>

#include <atomic>
#include <memory>
#include <mutex>

namespace kneepoint {

/// What a VU carries from step to step.
struct Session {
    /// The data row's cells, and then the extracted values.
    std::vector<QString> values;
    QList<QNetworkCookie> cookies;

    /// For the `Cookie` header. Empty where none is for this URL.
    QString cookies_for(const QUrl& url) const;
    void take_cookies(const AnswerCopy& answer, const QUrl& url);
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
