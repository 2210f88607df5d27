#pragma once

#include "core/report/report.h"

namespace kneepoint {

// These render the whole report: verdict, thresholds, charts, models, steps, errors and the plan.

/// A self-contained file that loads nothing else.
QByteArray report_html(const SharedReport& report);
/// On A4 pages.
QByteArray report_pdf(const SharedReport& report);

} // namespace kneepoint
