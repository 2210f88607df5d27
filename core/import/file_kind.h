#pragma once

#include <QString>

namespace kneepoint {

enum class FileKind {
    Plan,
    Run,
    /// A JMeter plan, a HAR file or a curl command.
    OtherPlan,
    JmeterResults
};

/// Judges by the name and the first bytes. A missing or damaged file is left for its reader to report.
FileKind kind_of_file(const QString& path);

} // namespace kneepoint
