#include "core/base/json_path.h"

#include <QJsonArray>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint {

Result<JsonPath> JsonPath::parse(const QString& text) {
    static const QRegularExpression step(
        R"re(\G(?:\.([^.\[\]*()?@]+)|\.?\[(?:(-?\d{1,9})|'([^']*)'|"([^"]*)")\]))re");
    const QString trimmed = text.trimmed();
    const QString steps = trimmed.startsWith('$') ? trimmed.mid(1) : '.' + trimmed;
    JsonPath path;
    qsizetype end = 0;
    for (const auto& match : step.globalMatch(steps)) {
        match.hasCaptured(2) ? path.steps_.emplace_back(match.captured(2).toInt())
                             : path.steps_.emplace_back(match.captured(match.lastCapturedIndex()));
        end = match.capturedEnd();
    }
    if (end != steps.size()) {
        return bad_input(QObject::tr("\"%1\" is not a JSON path that Kneepoint reads. Write it as in "
                                     "$.items[0]['a b'], with no wildcard or filter.")
                             .arg(trimmed.left(60)));
    }
    return path;
}

std::optional<Value> JsonPath::value_in(QJsonValue value) const {
    for (const auto& step : steps_) {
        const int* index = std::get_if<int>(&step);
        value = index == nullptr ? std::as_const(value)[std::get<QString>(step)]
                                 : value.toArray().at(*index < 0 ? value.toArray().size() + *index : *index);
    }
    // Qt has rounded any number above 2^63, and a rounded id is wrong, so treat it as missing.
    return value.isUndefined() || std::abs(value.toDouble()) > 0x1p63 ? std::nullopt
                                                                      : std::optional(Value::from_qt(value));
}

} // namespace kneepoint
