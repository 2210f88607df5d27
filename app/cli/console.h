#pragma once

#include "core/base/result.h"

#include <QJsonObject>

#include <optional>
#include <vector>

namespace kneepoint {

Result<> print(const QString& text);
Result<> print(const QJsonObject& object);
/// To standard error.
void warn(const QString& message);

/// One line on standard error that is written over, and only on a terminal.
class ProgressLine {
public:
    ProgressLine() = default;
    ~ProgressLine() { show({}); }
    Q_DISABLE_COPY_MOVE(ProgressLine)

    static void show(const QString& text);
};

/// Refuses outputs that cannot be written, or that would overwrite `input` or each other.
Result<> check_outputs(const QString& input, const std::vector<std::optional<QString>>& outputs);

} // namespace kneepoint
