#pragma once

#include "core/base/stop_flag.h"
#include "core/base/time.h"
#include "core/monitor/metric_ledger.h"
#include "core/plan/plan.h"

#include <QProcessEnvironment>

#include <memory>

namespace kneepoint {

/// One way to look at a source. It is made on any thread, and then used and destroyed on one.
class MetricProbe {
public:
    virtual ~MetricProbe() = default;

    /// Puts the source's figures in the ledger, with times that count from `origin`, and returns the moment
    /// at which they were true. An error's message is the end of a sentence.
    virtual Result<Clock::time_point> look(MetricLedger& ledger, Clock::time_point origin,
                                           const StopFlag& stop) = 0;
    /// The least time between two looks that is of any use.
    virtual double shortest_interval_s() const { return 1; }
};

/// Connects as the plan's requests do, with its proxy, addresses and trusted authorities. Sends nothing yet.
Result<std::unique_ptr<MetricProbe>> make_page_probe(const Monitor& monitor, const Plan& plan,
                                                     const QProcessEnvironment& environment);
/// For a process with all that it has started, or for a control group. It needs Linux's `/proc`.
std::unique_ptr<MetricProbe> make_process_probe(const Monitor& monitor);

} // namespace kneepoint
