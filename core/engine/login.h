#pragma once

#include "core/engine/vu_driver.h"

#include <mutex>
#include <thread>

namespace kneepoint {

/// The data rows for which a per-row set-up is sent: one shard of the first `most` rows.
struct LoginRows {
    std::int64_t most = INT64_MAX;
    Share share;
};

/// Sends the set-up, if there is one, and publishes its sessions to the workers through `compiled.logins`. An
/// error says which step failed, and how.
Result<> log_in(const CompiledPlan& compiled, const Plan& plan, const StopFlag& stop, LoginRows rows,
                VuObserver* observer = nullptr);

/// Repeats the set-up periodically on its own thread, until it is destroyed.
class LoginRefresher {
public:
    LoginRefresher(const CompiledPlan& compiled, const Plan& plan, LoginRows rows);
    ~LoginRefresher() { stop_ = true; }
    Q_DISABLE_COPY_MOVE(LoginRefresher)

    /// The first failure, if any. After a failure, VUs keep their previous sessions.
    QString fault() const;

private:
    StopFlag stop_ = false;
    mutable std::mutex mutex_;
    QString fault_;
    std::jthread thread_;
};

} // namespace kneepoint
