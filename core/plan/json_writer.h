#pragma once

#include "core/base/value.h"

#include <QDir>

namespace kneepoint {

// Helpers that build the objects of a plan file.

/// Without the members that are null, empty text, an empty list or an empty object.
Value::Object without_empty(Value::Object object);

/// An object, or a list of `[name, value]` if a name comes twice.
Value map_or_pairs(const Value::Object& members);

Value write_named_texts(const std::vector<std::pair<QString, QString>>& texts);

/// Empty for an empty path.
QString relative_path(const QString& path, const QDir& folder);

template <typename T>
Value or_null(const std::optional<T>& value) {
    return value ? Value(*value) : Value();
}

/// Null if the value is the default, which a file need not state.
template <typename T>
Value unless_default(const T& value, const T& default_value) {
    return value == default_value ? Value() : Value(value);
}

template <typename Range, typename Write = std::identity>
Value::List list_of(const Range& items, const Write& write = {}) {
    Value::List list;
    std::ranges::transform(items, std::back_inserter(list), write);
    return list;
}

} // namespace kneepoint
