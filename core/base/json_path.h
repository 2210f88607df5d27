#pragma once

#include "core/base/result.h"

#include <QJsonValue>

#include <optional>
#include <variant>
#include <vector>

namespace kneepoint {

/// The subset `$.a[0]['b']`. A negative index counts from the end.
class JsonPath {
public:
    static Result<JsonPath> parse(const QString& text);

    /// Text as it is, and any other value as compact JSON. Nothing where the path leads nowhere.
    std::optional<QString> text_in(QJsonValue value) const;

private:
    std::vector<std::variant<QString, int>> steps_;
};

/// Text as it is, and any other value as compact JSON.
QString plain_text(const QJsonValue& value);
/// In quotes, and escaped.
QString json_string(const QString& text);

} // namespace kneepoint
