#pragma once

#include "core/store/run_file.h"

namespace kneepoint {

// The window's history is a folder of run files, with no index to fall out of step.

/// Newest first. A file that cannot be read is listed by its name, so that opening it can say why.
std::vector<RunEntry> list_runs(const QString& folder);

/// A path in `folder` that no run has. Creates the folder if it is missing.
QString new_run_path(const QString& folder);

} // namespace kneepoint
