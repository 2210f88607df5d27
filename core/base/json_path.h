#pragma once

#include "core/base/result.h"

#include <QJsonValue>

#include <optional>
#include <variant>
#include <vector>

namespace kneepoint {

/// A JSONPath, limited to the forms in `$.a[0]['b']`. A negative index counts from the end.
class JsonPath {
public:
    static Result<JsonPath> parse(const QString& text);

    /// The value at the path, as `plain_text` gives it. Nothing if there is none.
    std::optional<QString> text_in(QJsonValue value) const;

private:
    std::vector<std::variant<QString, int>> steps_;
};

/// Text as it is, and any other value as compact JSON.
QString plain_text(const QJsonValue& value);
/// The text as a JSON string: quoted and escaped.
QString json_string(const QString& text);

} // namespace kneepoint
