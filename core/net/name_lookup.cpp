#include "core/net/name_lookup.h"

namespace kneepoint {

const QHostInfo* NameLookup::result(const QString& host, Clock::time_point now) {
    const auto is_done = [&] { return found_.wait_for(Nanos()) == std::future_status::ready; };
    if (!found_.valid() || (is_done() && now - began_ > std::chrono::minutes(1))) {
        std::packaged_task<QHostInfo()> lookup([host] { return QHostInfo::fromName(host); });
        found_ = lookup.get_future();
        began_ = now;
        // A lookup cannot be cancelled, and must not hold up the end of a run.
        std::thread(std::move(lookup)).detach();
    }
    return is_done() ? &found_.get() : nullptr;
}

} // namespace kneepoint
