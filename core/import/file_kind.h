#pragma once

#include <QString>

namespace kneepoint {

enum class FileKind {
    Plan,
    Run,
    /// What `open_import` reads.
    OtherPlan,
    JmeterResults
};

/// Judges by the name and the content. A missing or damaged file is left for its reader to report.
FileKind kind_of_file(const QString& path);

} // namespace kneepoint
