#pragma once

#include "core/import/jtl/spool.h"
#include "core/import/jtl/timeline.h"
#include "core/metrics/histogram.h"
#include "core/plan/profile.h"

#include <map>

namespace kneepoint::jtl {

/// Works out from the samples what a plan would have said: the load, the think time and the timeout.
class Survey {
public:
    struct Users {
        Profile profile;
        /// The mean time between a user's samples.
        double think_s = 0;
        /// More samples were under way than there were threads to send them.
        bool too_few = false;
    };

    /// Records must come in order of their start. Fails once the run would be too long.
    Result<> add(const Record& record, std::size_t machine_number);

    const Timeline& timeline() const { return timeline_; }
    /// The samples that started, in VU/s.
    Profile arrivals() const;
    /// JMeter's thread counts, summed over its machines. Without them, the threads that were seen at work.
    Users users() const;
    std::size_t machines() const { return counts_.size(); }
    /// The timeout, inferred from the samples that timed out. If none did, a value far above every latency.
    double timeout_s() const;

private:
    /// Adds up stretches of time, by the seconds that they cover.
    class Coverage {
    public:
        void add(std::int64_t from_ms, std::int64_t to_ms);
        /// The mean number of overlapping stretches in each second.
        std::vector<double> levels(std::size_t seconds) const;

    private:
        /// Each second's covered milliseconds, as the difference from the second before.
        std::vector<std::int64_t> changes_;
    };

    /// The thread counts in one machine's samples that ended in one second.
    struct ThreadCount {
        std::int64_t sum = 0;
        std::int64_t samples = 0;
    };

    struct Machine {
        std::size_t first_second = 0;
        std::map<std::size_t, ThreadCount> by_second;
    };

    std::vector<double> counted_threads() const;
    Profile profile_of(const std::vector<double>& levels) const;

    Timeline timeline_;
    std::vector<double> started_;
    Coverage under_way_;
    Coverage at_work_;
    /// When each thread's last sample ended, indexed by the low bits of its number.
    std::vector<std::int64_t> last_end_ms_ = std::vector<std::int64_t>(1 << 17, -1);
    std::map<std::size_t, Machine> counts_;
    Histogram timeouts_;
    std::int64_t slowest_ok_ms_ = 0;
};

} // namespace kneepoint::jtl
