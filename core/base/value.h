#pragma once

#include <QJsonValue>

#include <optional>
#include <variant>
#include <vector>

namespace kneepoint {

/// A typed value, as in JSON: null, a flag, a number, text, a list, or an object whose members keep their
/// order.
class Value {
public:
    struct Member;
    using List = std::vector<Value>;
    using Object = std::vector<Member>;
    /// A number as it was written. A double would lose the last digit of 19.90, and round a long id.
    struct Decimal {
        double value = 0;
        QString text;
        bool operator==(const Decimal&) const = default;
    };

    Value();
    Value(bool flag);
    Value(int number);
    Value(qint64 number);
    Value(double number);
    Value(Decimal number);
    Value(QString text);
    Value(const char* text);
    Value(List list);
    Value(Object object);

    /// Qt sorts the members of an object by name.
    QJsonValue to_qt() const;

    template <typename T>
    const T* get_if() const {
        return std::get_if<T>(&data_);
    }
    bool is_null() const { return get_if<std::monostate>() != nullptr; }
    bool is_text() const { return get_if<QString>() != nullptr; }
    bool is_list() const { return get_if<List>() != nullptr; }
    bool is_object() const { return get_if<Object>() != nullptr; }
    std::optional<double> number() const;
    /// Empty unless this is a list.
    const List& items() const;
    /// Empty unless this is an object.
    const Object& members() const;
    /// Null unless this is an object with such a member.
    const Value& operator[](QAnyStringView name) const;

    /// Text as it is, and any other value as compact JSON.
    QString text() const;
    /// The same, but empty for null.
    QString text_or_empty() const { return is_null() ? QString() : text(); }

    /// Numbers are compared by their exact value, so 1.50 equals 1.5.
    bool operator==(const Value& other) const;

private:
    std::variant<std::monostate, bool, qint64, double, Decimal, QString, List, Object> data_;
};

struct Value::Member {
    QString name;
    Value value;
    /// Where the name stood, if it was read from a file.
    int line = 0;

    bool operator==(const Member& other) const { return name == other.name && value == other.value; }
};

// These need `Member` to be complete.
inline Value::Value() = default;
inline Value::Value(bool flag) : data_(flag) {}
inline Value::Value(int number) : data_(qint64{number}) {}
inline Value::Value(qint64 number) : data_(number) {}
inline Value::Value(double number) : data_(number) {}
inline Value::Value(Decimal number) : data_(std::move(number)) {}
inline Value::Value(QString text) : data_(std::move(text)) {}
inline Value::Value(const char* text) : data_(QString(text)) {}

/// Equality, except that the order of an object's members does not count.
bool is_same_json(const Value& one, const Value& other);

enum class JsonLayout { Compact, Indented };

QString to_json(const Value& value, JsonLayout layout = JsonLayout::Compact);

} // namespace kneepoint
