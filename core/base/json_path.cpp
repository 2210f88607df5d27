#include "core/base/json_path.h"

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

const Value* JsonPath::value_in(const Value& root) const {
    const Value* value = &root;
    for (const auto& step : steps_) {
        if (const int* index = std::get_if<int>(&step)) {
            const Value::List& items = value->items();
            const std::ptrdiff_t place = *index < 0 ? std::ssize(items) + *index : *index;
            value = place >= 0 && place < std::ssize(items) ? &items[place] : nullptr;
        } else {
            const Value::Object& members = value->members();
            const auto found = std::ranges::find(members.rbegin(), members.rend(), std::get<QString>(step),
                                                 &Value::Member::name);
            value = found == members.rend() ? nullptr : &found->value;
        }
        if (value == nullptr) {
            break;
        }
    }
    return value;
}

} // namespace kneepoint
