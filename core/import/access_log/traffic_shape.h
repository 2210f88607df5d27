#pragma once

#include "core/import/access_log/log_summary.h"
#include "core/plan/profile.h"

namespace kneepoint::access_log {

/// The requests of some of a log's groups, over time.
class Traffic {
public:
    /// `chosen` has a flag for each group, and at least one of those has requests.
    Traffic(const LogSummary& summary, std::vector<bool> chosen);

    std::int64_t first_s() const { return first_s_; }
    std::int64_t length_s() const { return last_s_ + 1 - first_s_; }
    /// The few requests whose times lie far from all others, as after a wrong clock. They are not in the
    /// shape.
    std::int64_t strays() const { return strays_; }

    struct Second {
        std::int64_t time_s = 0;
        std::int64_t count = 0;
    };
    Second busiest() const;

    /// The whole time in `seconds`, at the real rates times `scale`. Each step is the mean of its stretch.
    Profile profile(double seconds, double scale) const;

private:
    void visit_seconds(const std::function<void(Second)>& visit) const;
    void leave_out_strays();

    const LogSummary& summary_;
    std::vector<bool> chosen_;
    std::int64_t first_s_ = 0;
    std::int64_t last_s_ = INT64_MAX;
    std::int64_t strays_ = 0;
};

} // namespace kneepoint::access_log
