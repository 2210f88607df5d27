#pragma once

#include "core/base/value.h"
#include "core/protocols/http/cookie_jar.h"

#include <QUrl>

#include <atomic>
#include <memory>
#include <mutex>

namespace kneepoint {

/// What a VU carries from step to step.
struct Session {
    /// The data row's cells, and then the extracted values.
    std::vector<Value> values;
    CookieJar cookies;

    /// The set-up's sessions, if any, and the index of the one that this session was copied from.
    std::shared_ptr<const std::vector<Session>> logins;
    std::size_t login = 0;

    /// Takes the fresh login's values and cookies, except those that the VU's own steps have changed.
    void renew(std::shared_ptr<const std::vector<Session>> fresh_logins);
};

/// The sessions that the set-up produced: one for all VUs, or one per data row. A refresh replaces them all.
class Logins {
public:
    using Sessions = std::shared_ptr<const std::vector<Session>>;

    void publish(std::vector<Session> sessions);
    /// Brings the caller's copy up to date. Takes a lock only if `version` is stale.
    void update(Sessions& sessions, int& version) const;

private:
    mutable std::mutex mutex_;
    Sessions sessions_;
    std::atomic<int> version_ = 0;
};

} // namespace kneepoint
