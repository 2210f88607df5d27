#pragma once

#include "core/analysis/report.h"
#include "core/experiments/search.h"

namespace kneepoint {

/// One test case for the run, and one for each threshold. One that cannot be judged is an error.
QByteArray junit_xml(const Report& report);
/// One test case for the search, one for each threshold on the capacity, and one for all the others.
QByteArray junit_xml(const RunInfo& info, const Search& search);
/// For a run that could not start.
QByteArray junit_xml(const QString& name, const Error& error);

} // namespace kneepoint
