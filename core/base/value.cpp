#include "core/base/value.h"

#include "core/base/overloaded.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace kneepoint {
namespace {

QString scalar_json(const QJsonValue& value) {
    return QString::fromUtf8(QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact))
        .mid(1)
        .chopped(1);
}

/// `line_start` is empty for compact JSON.
void append_json(const Value& value, const QString& line_start, QString& json) {
    if (!value.is_list() && !value.is_object()) {
        json += scalar_json(value.to_qt());
        return;
    }
    // A list of numbers, such as a point of a profile, reads and compares best on one line.
    const bool is_one_line =
        line_start.isEmpty() ||
        (value.members().empty() &&
         std::ranges::all_of(value.items(), [](const Value& item) { return item.number().has_value(); }));
    const QString inner = is_one_line ? QString() : line_start + "    ";
    const QString comma = is_one_line && !line_start.isEmpty() ? ", " : "," + inner;
    QString before = inner;
    json += value.is_list() ? '[' : '{';
    for (const Value& item : value.items()) {
        json += std::exchange(before, comma);
        append_json(item, inner, json);
    }
    for (const Value::Member& member : value.members()) {
        json += std::exchange(before, comma) + scalar_json(member.name) + (is_one_line ? ":" : ": ");
        append_json(member.value, inner, json);
    }
    json += (is_one_line ? QString() : line_start) + (value.is_list() ? ']' : '}');
}

} // namespace

Value::Value(List list) : data_(std::move(list)) {}
Value::Value(Object object) : data_(std::move(object)) {}

Value Value::from_qt(const QJsonValue& value) {
    if (value.isArray()) {
        List list;
        for (const QJsonValue item : value.toArray()) {
            list.push_back(from_qt(item));
        }
        return list;
    }
    if (value.isObject()) {
        Object object;
        const QJsonObject given = value.toObject();
        for (auto member = given.begin(); member != given.end(); ++member) {
            object.push_back({member.key(), from_qt(member.value())});
        }
        return object;
    }
    if (value.isDouble()) {
        // `toInteger` gives 0 for a number that is not whole.
        return value.toInteger() != 0 ? Value(value.toInteger()) : Value(value.toDouble());
    }
    if (value.isBool()) {
        return value.toBool();
    }
    return value.isString() ? Value(value.toString()) : Value();
}

QJsonValue Value::to_qt() const {
    return std::visit(Overloaded{[](std::monostate) { return QJsonValue(); },
                                 [](const List& list) {
                                     QJsonArray array;
                                     std::ranges::transform(list, std::back_inserter(array), &Value::to_qt);
                                     return QJsonValue(array);
                                 },
                                 [](const Object& object) {
                                     QVariantMap sorted;
                                     for (const Member& member : object) {
                                         sorted[member.name] = member.value.to_qt();
                                     }
                                     return QJsonValue(QJsonObject::fromVariantMap(sorted));
                                 },
                                 [](const auto& scalar) { return QJsonValue(scalar); }},
                      data_);
}

std::optional<double> Value::number() const {
    if (const auto* whole = get_if<qint64>()) {
        return static_cast<double>(*whole);
    }
    const auto* real = get_if<double>();
    return real != nullptr ? std::optional(*real) : std::nullopt;
}

const Value::List& Value::items() const {
    static const List none;
    return is_list() ? *get_if<List>() : none;
}

const Value::Object& Value::members() const {
    static const Object none;
    return is_object() ? *get_if<Object>() : none;
}

QString Value::text() const {
    if (const auto* whole = get_if<qint64>()) {
        return QString::number(*whole);
    }
    return is_text() ? *get_if<QString>() : to_json(*this);
}

bool Value::operator==(const Value& other) const {
    // 1 and 1.0 are the same number.
    return data_.index() != other.data_.index() && number() ? number() == other.number()
                                                            : data_ == other.data_;
}

QString to_json(const Value& value, JsonLayout layout) {
    QString json;
    append_json(value, layout == JsonLayout::Indented ? "\n" : "", json);
    return json;
}

} // namespace kneepoint
