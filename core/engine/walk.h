#pragma once

#include "core/engine/vu_driver.h"

#include <span>
#include <thread>

namespace kneepoint {

/// Sends VUs that are no part of any load, a few at a time, and blocks until they have ended. It gives up at
/// the first that fails, and is then false.
bool walk(const Script& script, std::span<const VuStart> vus, const StopFlag& stop,
          const VuDriver::Observer& observer);

/// Which data rows a set-up for each row is sent for: a share of the first `most`.
struct LoginRows {
    std::int64_t most = INT64_MAX;
    Share share;
};

/// Sends the set-up, if there is one, and publishes its sessions to the script's workers. An error says which
/// step failed, and how.
Result<> log_in(const Script& script, const Plan& plan, const StopFlag& stop, LoginRows rows,
                const VuDriver::Observer& observer = {});

/// Why a request got no answer, and what to check.
QString explain(const Ending& ending, const QUrl& url, const Plan& plan);

/// Logs in again and again, on a thread of its own, for as long as it lives.
class LoginRefresher {
public:
    LoginRefresher(const Script& script, const Plan& plan, LoginRows rows);
    ~LoginRefresher() { stop_ = true; }
    Q_DISABLE_COPY_MOVE(LoginRefresher)

    /// The first failure, if any. VUs keep the sessions that they had.
    QString fault() const;

private:
    StopFlag stop_ = false;
    mutable std::mutex mutex_;
    QString fault_;
    std::jthread thread_;
};

} // namespace kneepoint
