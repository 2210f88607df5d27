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

/// By its name and its first bytes. It may yet be missing or damaged, which its reader then says.
FileKind kind_of_file(const QString& path);

} // namespace kneepoint
