#pragma once

#include "core/base/result.h"

#include <QJsonObject>

#include <optional>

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

/// Refuses outputs that cannot be written, or that would overwrite `input` or each other. Only `run_output`
/// may replace a stored run.
Result<> check_outputs(const QString& input, const std::optional<QString>& report_output,
                       const std::optional<QString>& run_output = {});

} // namespace kneepoint
