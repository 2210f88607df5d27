#pragma once

#include "core/report/report.h"

namespace kneepoint {

// The whole report: verdict, thresholds, charts, models, steps, errors and the plan.

/// One file that loads nothing else.
QByteArray report_html(const SharedReport& report);
/// On A4 pages.
QByteArray report_pdf(const SharedReport& report);

} // namespace kneepoint
