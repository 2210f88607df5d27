#pragma once

#include "core/analysis/report.h"

namespace kneepoint {

/// One test case for the run, and one for each threshold. One that cannot be judged is an error.
QByteArray junit_xml(const Report& report);
/// For a run that could not start.
QByteArray junit_xml(const QString& name, const Error& error);

} // namespace kneepoint
