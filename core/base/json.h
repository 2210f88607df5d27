#pragma once

#include <QJsonValue>

#include <optional>

namespace kneepoint {

/// A value that does not exist is `null`, never NaN or 0.
template <typename T>
QJsonValue json_or_null(const std::optional<T>& value) {
    return value ? QJsonValue(*value) : QJsonValue();
}

inline QJsonValue json_count(std::int64_t count) {
    return {static_cast<qint64>(count)};
}

} // namespace kneepoint
