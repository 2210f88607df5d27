#pragma once

#include <QString>

#include <optional>

namespace kneepoint {

/// Reads seconds from "90", "1.5m", "1 min 30 s", "2h" or "500ms". Always with a decimal point.
std::optional<double> parse_duration(const QString& text);

/// Reads "500", "1.5k", "2MB" or "64KiB". Always with a decimal point.
std::optional<double> parse_quantity(const QString& text);

} // namespace kneepoint
