#pragma once

#include "core/base/result.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QStringList>

#include <optional>

namespace kneepoint {

/// Reads one object of a file that people write by hand. Keys match in any letter case, and `null` counts as
/// absent. The first fault goes into the error that all readers of the file share, so callers check once.
class JsonReader {
public:
    JsonReader(const QJsonValue& value, QString path, std::optional<Error>& first_error);

    QJsonValue value(const char* key);
    std::optional<QString> text(const char* key);
    std::optional<double> number(const char* key);
    std::optional<int> integer(const char* key);
    std::optional<bool> flag(const char* key);
    QJsonArray array(const char* key);
    QJsonObject map(const char* key);
    JsonReader object(const char* key);
    /// For an object within a list or a map.
    JsonReader child(const QJsonValue& value, const QString& key) {
        return {value, path_of(key), first_error_};
    }
    bool has_failed() const { return first_error_.has_value(); }
    /// The index of the word that `key` holds.
    std::optional<qsizetype> choice(const char* key, const QStringList& words);

    /// Refuses a key that nothing has asked for, and names the nearest one. Call it after the others.
    void refuse_unknown_keys();
    void refuse(const QString& key, const QString& message);

private:
    QString path_of(const QString& key) const;
    QJsonValue typed(const char* key, QJsonValue::Type type, const QString& cure);

    QJsonObject object_;
    QString path_;
    QStringList known_;
    std::optional<Error>& first_error_;
};

/// Without the keys whose value is empty text, an empty list or an empty object.
QJsonObject without_empty(QJsonObject object);

/// Parses JSON text. A fault is given by line and column.
Result<QJsonDocument> parse_json(const QString& text);

/// One value stands for a list of one.
inline QJsonArray as_list(const QJsonValue& value) {
    return value.isArray() ? value.toArray() : value.isNull() ? QJsonArray() : QJsonArray{value};
}

} // namespace kneepoint
