#pragma once

#include "core/base/result.h"
#include "core/base/value.h"

#include <optional>
#include <variant>
#include <vector>

namespace kneepoint {

/// A JSONPath, limited to the forms in `$.a[0]['b']`. A negative index counts from the end.
class JsonPath {
public:
    static Result<JsonPath> parse(const QString& text);

    /// The value at the path. Nothing if there is none.
    std::optional<Value> value_in(QJsonValue value) const;

private:
    std::vector<std::variant<QString, int>> steps_;
};

} // namespace kneepoint
