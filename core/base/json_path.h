#pragma once

#include "core/base/result.h"
#include "core/base/value.h"

#include <optional>
#include <variant>
#include <vector>

namespace kneepoint {

/// The subset `$.a[0]['b']`. A negative index counts from the end.
class JsonPath {
public:
    static Result<JsonPath> parse(const QString& text);

    /// Nothing where the path leads nowhere.
    std::optional<Value> value_in(QJsonValue value) const;

private:
    std::vector<std::variant<QString, int>> steps_;
};

} // namespace kneepoint
