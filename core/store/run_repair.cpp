#include "core/store/run_repair.h"

namespace kneepoint {
namespace {

/// Counts the steps' and scenarios' requests that were still in flight as `stopped`, in the last second.
void stop_unended_parts(std::vector<PartSecond>& last_second, std::vector<PartInterval>& totals) {
    for (std::size_t i = 0; i < totals.size(); ++i) {
        if (const std::int64_t unended =
                totals[i].begun() - totals[i].completed_here.ok() - totals[i].completed_here.failed();
            unended > 0) {
            for (CauseCounts* failures :
                 {&grown_to(last_second, i).failures, &totals[i].planned_here.failures,
                  &totals[i].completed_here.failures}) {
                failures->add(Cause::Stopped, unended);
            }
        }
    }
}

} // namespace

bool stop_unended_vus(Series& series, Interval& totals) {
    std::int64_t sent = 0;
    std::int64_t under_way = 0;
    for (Second& second : series) {
        const std::int64_t unended =
            second.sent - second.planned_here.ok - second.planned_here.failures.total();
        if (unended < 0 || second.sent > totals.sent - sent) {
            return false;
        }
        second.planned_here.failures.add(Cause::Stopped, unended);
        sent += second.sent;
        under_way += unended;
    }
    if (under_way > 0) {
        for (CauseCounts* failures : {&series.back().completed_here.failures, &totals.completed_here.failures,
                                      &totals.planned_here.failures}) {
            failures->add(Cause::Stopped, under_way);
        }
        stop_unended_parts(series.back().steps, totals.steps);
        stop_unended_parts(series.back().blocks, totals.blocks);
    }
    return sent == totals.sent && sent == totals.completed_here.ok() + totals.completed_here.failed();
}

} // namespace kneepoint
