#pragma once

#include "core/engine/vu_driver.h"

#include <mutex>
#include <thread>

namespace kneepoint {

/// Which data rows a set-up for each row is sent for: a share of the first `most`.
struct LoginRows {
    std::int64_t most = INT64_MAX;
    Share share;
};

/// Sends the set-up, if there is one, and publishes its sessions to the script's workers. An error says which
/// step failed, and how.
Result<> log_in(const CompiledPlan& compiled, const Plan& plan, const StopFlag& stop, LoginRows rows,
                const VuDriver::Observer& observer = {});

/// Logs in again and again, on a thread of its own, for as long as it lives.
class LoginRefresher {
public:
    LoginRefresher(const CompiledPlan& compiled, const Plan& plan, LoginRows rows);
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
