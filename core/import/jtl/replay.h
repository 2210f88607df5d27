#pragma once

#include "core/import/jtl/labels.h"
#include "core/import/jtl/spool.h"
#include "core/import/jtl/timeline.h"
#include "core/metrics/collector.h"

namespace kneepoint::jtl {

/// Records the selected samples as a live run's worker would have. `drain` is called whenever the collector
/// has intervals to hand over.
Result<> replay(Spool& spool, const Selection& selection, const Timeline& timeline, Collector& collector,
                const std::function<Result<>(double until_s)>& drain, const Progress& progress);

} // namespace kneepoint::jtl
