#pragma once

#include "ui/charts/export/picture.h"
#include "ui/charts/export/printed_page.h"

namespace kneepoint {

/// A page for a manager, then the findings, and an appendix with the models, the plan and raw responses.
QByteArray report_file(const SharedReport& report, printed::Medium medium);
/// The report of a comparison.
QByteArray report_file(const Sheet& sheet, const std::vector<TextTable>& tables, printed::Medium medium);

} // namespace kneepoint
