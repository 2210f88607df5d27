#pragma once

#include <QString>

#include <optional>

namespace kneepoint::jmx {

/// A Java date format as the format of `${now:…}`. Nothing if that has no equal for a part of it.
std::optional<QString> time_format_of(const QString& java_format);

/// An ISO 8601 duration, such as `-P1DT2H`, as the shift of `${now+…}`.
std::optional<QString> time_shift_of(const QString& duration);

} // namespace kneepoint::jmx
