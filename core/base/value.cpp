#include "core/base/value.h"

#include "core/base/overloaded.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

QString scalar_json(const QJsonValue& value) {
    return QString::fromUtf8(QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact))
        .mid(1)
        .chopped(1);
}

QString significant_digits(QString number) {
    static const QRegularExpression rest(R"(^[-0.]+|[0.]*(?:[eE].*)?$|\.)");
    return number.remove(rest);
}

/// `line_start` is empty for compact JSON.
void append_json(const Value& value, const QString& line_start, QString& json) {
    if (!value.is_list() && !value.is_object()) {
        const auto* decimal = value.get_if<Value::Decimal>();
        json += decimal != nullptr ? decimal->text : scalar_json(value.to_qt());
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

QJsonValue Value::to_qt() const {
    return std::visit(Overloaded{[](std::monostate) { return QJsonValue(); },
                                 [](const Decimal& number) { return QJsonValue(number.value); },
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
    if (const auto* decimal = get_if<Decimal>()) {
        return decimal->value;
    }
    const auto* real = get_if<double>();
    return real != nullptr ? std::optional(*real) : std::nullopt;
}

const Value::List& Value::items() const {
    static const List none;
    return is_list() ? *get_if<List>() : none;
}

const Value& Value::operator[](QAnyStringView name) const {
    static const Value none;
    const auto found = std::ranges::find_if(members(), [&](const Member& each) { return name == each.name; });
    return found == members().end() ? none : found->value;
}

const Value::Object& Value::members() const {
    static const Object none;
    return is_object() ? *get_if<Object>() : none;
}

QString Value::text() const {
    if (const auto* whole = get_if<qint64>()) {
        return QString::number(*whole);
    }
    if (const auto* decimal = get_if<Decimal>()) {
        return decimal->text;
    }
    return is_text() ? *get_if<QString>() : to_json(*this);
}

bool Value::operator==(const Value& other) const {
    if (!number() || !other.number()) {
        return data_ == other.data_;
    }
    // Numbers that one double stands for can differ only in their last digits.
    return number() == other.number() &&
           (data_ == other.data_ || significant_digits(text()) == significant_digits(other.text()));
}

bool is_same_json(const Value& one, const Value& other) {
    if (one.is_list() && other.is_list()) {
        return std::ranges::equal(one.items(), other.items(), is_same_json);
    }
    if (one.is_object() && other.is_object()) {
        return std::ranges::is_permutation(
            one.members(), other.members(), [](const Value::Member& left, const Value::Member& right) {
                return left.name == right.name && is_same_json(left.value, right.value);
            });
    }
    return one == other;
}

QString to_json(const Value& value, JsonLayout layout) {
    QString json;
    append_json(value, layout == JsonLayout::Indented ? "\n" : "", json);
    return json;
}

} // namespace kneepoint
