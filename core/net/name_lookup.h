#pragma once

#include "core/base/time.h"

#include <QHostInfo>

#include <future>

namespace kneepoint {

/// The addresses of a host that the plan does not name, looked up on another thread and kept for a minute.
class NameLookup {
public:
    /// Null while the lookup is under way. The first call starts it.
    const QHostInfo* result(const QString& host, Clock::time_point now);

private:
    std::shared_future<QHostInfo> found_;
    Clock::time_point began_;
};

} // namespace kneepoint
