#pragma once

#include "core/base/result.h"
#include "core/base/stop_flag.h"

#include <QObject>

#include <algorithm>
#include <cmath>
#include <functional>

namespace kneepoint::jtl {

/// One stage's share of an import's progress, and the flag that cancels it.
struct Progress {
    const StopFlag& cancel;
    const std::function<void(double)>& on_progress;
    double from = 0;
    double to = 1;

    Progress stage(double begin, double end) const { return {cancel, on_progress, begin, end}; }

    /// Fails once the import is cancelled.
    Result<> reach(std::int64_t done, std::int64_t total) const {
        if (on_progress && total > 0) {
            on_progress(
                std::lerp(from, to, std::min(1.0, static_cast<double>(done) / static_cast<double>(total))));
        }
        return cancel ? cannot_run(QObject::tr("The import was cancelled.")) : Result<>();
    }
};

} // namespace kneepoint::jtl
