#include "core/engine/session.h"

#include "core/base/reuse.h"
#include "core/base/utf8.h"

namespace kneepoint {

namespace {

void recycle(std::optional<Value>& value) {
    if (const QString* held = value ? value->get_if<QString>() : nullptr;
        held != nullptr && held->isDetached()) {
        QString text = *held;
        value.reset();
        SpareTexts<QString>::give(std::move(text));
    }
}

} // namespace

void set_text(std::optional<Value>& value, QByteArrayView utf8) {
    recycle(value);
    QString text = SpareTexts<QString>::take();
    append_utf16(text, utf8);
    value = std::move(text);
}

void Session::start_from(const Session& other) {
    std::ranges::for_each(values, recycle);
    values = other.values;
    other_values = other.other_values;
    cookies.start_from(other.cookies);
}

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
