#include "core/script/script_values.h"

#include <QDateTime>
#include <QJSEngine>
#include <QJSValueIterator>
#include <QRegularExpression>

#include <cmath>

namespace kneepoint {
namespace {

constexpr double largest_exact = 0x1p53;

class ValueReader {
public:
    Value read(const QJSValue& value, int depth) {
        constexpr int max_depth = 100;
        if (depth > max_depth || --room_ < 0) {
            return refuse(QObject::tr("a value that holds itself, or is too large"));
        }
        if (value.isString()) {
            const QString text = value.toString();
            room_ -= text.size() / 16;
            return text;
        }
        if (value.isNumber()) {
            return read_number(value.toNumber());
        }
        if (value.isBool()) {
            return value.toBool();
        }
        if (!value.isObject()) {
            return {};
        }
        if (value.isDate()) {
            return value.toDateTime().toUTC().toString(Qt::ISODateWithMs);
        }
        return value.isCallable() ? refuse(QObject::tr("a function, and no value"))
               : value.isArray()  ? read_list(value, depth)
                                  : read_object(value, depth);
    }

    QString fault;

private:
    Value refuse(const QString& what) {
        fault = what;
        return {};
    }

    Value read_number(double number) {
        if (!std::isfinite(number)) {
            return refuse(std::isnan(number) ? "NaN" : "Infinity");
        }
        if (std::abs(number) >= largest_exact) {
            return refuse(QObject::tr("a number too large to be exact. Keep long ids as text"));
        }
        return number == std::floor(number) ? Value(static_cast<qint64>(number)) : Value(number);
    }

    Value read_list(const QJSValue& array, int depth) {
        Value::List list;
        for (quint32 i = 0, count = array.property("length").toUInt(); i < count && fault.isEmpty(); ++i) {
            list.push_back(read(array.property(i), depth + 1));
        }
        return list;
    }

    Value read_object(const QJSValue& object, int depth) {
        Value::Object members;
        for (QJSValueIterator member(object); fault.isEmpty() && member.hasNext() && member.next();) {
            if (!member.value().isUndefined()) {
                members.push_back({member.name(), read(member.value(), depth + 1)});
            }
        }
        return members;
    }

    /// One for each value, and for 16 characters.
    qsizetype room_ = 2'000'000;
};

} // namespace

QJSValue to_script(const Value& value, QJSEngine& engine) {
    static const QRegularExpression whole(R"(^-?\d+$)");
    if (value.is_text()) {
        return value.text();
    }
    if (const auto number = value.number()) {
        return std::abs(*number) >= largest_exact && value.text().contains(whole) ? QJSValue(value.text())
                                                                                  : *number;
    }
    if (const bool* flag = value.get_if<bool>()) {
        return *flag;
    }
    if (value.is_null()) {
        return QJSValue::NullValue;
    }
    QJSValue made = value.is_list() ? engine.newArray() : engine.newObject();
    for (quint32 i = 0; const Value& item : value.items()) {
        made.setProperty(i++, to_script(item, engine));
    }
    for (const Value::Member& member : value.members()) {
        made.setProperty(member.name, to_script(member.value, engine));
    }
    return made;
}

Result<std::optional<Value>> from_script(const QJSValue& value) {
    if (value.isUndefined()) {
        return std::nullopt;
    }
    ValueReader reader;
    Value read = reader.read(value, 0);
    if (!reader.fault.isEmpty()) {
        return bad_input(QObject::tr("It gave %1.").arg(reader.fault));
    }
    return read;
}

} // namespace kneepoint
