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

    /// The value at the path, or null if there is none. Of members with one name, the last counts.
    const Value* value_in(const Value& root) const;

private:
    std::vector<std::variant<QString, int>> steps_;
};

} // namespace kneepoint
