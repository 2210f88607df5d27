#pragma once

#include "app/cli/command.h"

#include <QJsonObject>

#include <optional>

namespace kneepoint {

struct Comparison;

Result<> print(const QString& text);
Result<> print(const QJsonObject& object);
/// For outputs that are all attempted, so that a closed terminal or a full disk costs none of the others.
Result<> first_failure(std::initializer_list<Result<>> outcomes);
/// Prints to standard error.
void warn(const QString& message);

/// A line on standard error that each update overwrites. Shown only on a terminal.
class ProgressLine {
public:
    ProgressLine() = default;
    ~ProgressLine() { show({}); }
    Q_DISABLE_COPY_MOVE(ProgressLine)

    static void show(const QString& text);
};

/// The exit status for `--fail-if-slower`.
Exit status_against(const Comparison& comparison, std::optional<double> tolerated_percent);

} // namespace kneepoint
