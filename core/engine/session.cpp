#include "core/engine/session.h"

namespace kneepoint {

void Session::renew(std::shared_ptr<const std::vector<Session>> fresh_logins) {
    const Session& old = (*logins)[login];
    const Session& fresh = (*fresh_logins)[login];
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = values[i] == old.values[i] ? fresh.values[i] : values[i];
    }
    cookies.renew(old.cookies, fresh.cookies);
    logins = std::move(fresh_logins);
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
