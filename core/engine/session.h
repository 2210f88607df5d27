#pragma once

#include "core/base/time.h"
#include "core/plan/scope.h"
#include "core/protocols/http/cookie_jar.h"

#include <QUrl>

#include <atomic>
#include <memory>
#include <mutex>

namespace kneepoint {

/// Uses the buffer of a text that is no longer needed.
void set_text(std::optional<Value>& value, QByteArrayView utf8);

/// What a VU carries from step to step.
struct Session {
    Values values;
    /// Those that scripts gave names which the plan does not spell out.
    Value::Object other_values;
    CookieJar cookies;
    /// By clock, when the user's next turn of a pace is.
    std::vector<Nanos> next_turns;
    /// By data file, the user's own cursor.
    std::vector<std::size_t> next_rows;

    /// The set-up's sessions, if any, and the index of the one that this session was copied from.
    std::shared_ptr<const std::vector<Session>> logins;
    std::size_t login = 0;

    /// Takes the values and cookies of `other`, and keeps the buffers of its own for use again.
    void start_from(const Session& other);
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
