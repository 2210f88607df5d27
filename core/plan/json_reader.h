#pragma once

#include "core/base/result.h"
#include "core/base/value.h"

#include <QDir>
#include <QStringList>

#include <optional>
#include <span>

namespace kneepoint {

/// What all readers of one file have found wrong with it.
struct ReadLog {
    std::optional<Error> first_error;
    /// One for each known key that has no effect, and so is dropped in reading.
    QStringList warnings;
};

/// Reads one object of a file that people write by hand. Keys match in any letter case, and `null` counts as
/// absent. Faults go into the log, so callers check once. The value must outlive the reader.
class JsonReader {
public:
    JsonReader(const Value& value, QString path, ReadLog& log);

    const Value& value(const char* key);
    bool has(const char* key) { return !value(key).is_null(); }
    std::optional<QString> text(const char* key);
    std::optional<double> number(const char* key);
    std::optional<int> integer(const char* key);
    std::optional<bool> flag(const char* key);
    const Value::List& list(const char* key);
    /// For an object whose keys the user chooses.
    const Value::Object& map(const char* key);
    /// A map, or a list of `[name, value]`, in which a name may come again.
    Value::Object pairs(const char* key);
    /// An absolute path, or empty text.
    QString path(const char* key, const QDir& folder);
    /// The index of the word that `key` holds.
    std::optional<qsizetype> choice(const char* key, const QStringList& words);

    JsonReader object(const char* key) { return child(value(key), key); }
    /// For an object within a list or a map.
    JsonReader child(const Value& value, const QString& key) { return {value, path_of(key), log_}; }

    /// Refuses a key that nothing has asked for, and names the nearest one. Call it after the others.
    void refuse_unknown_keys();
    void refuse(const QString& key, const QString& message);
    /// `reason` says why the key has no effect.
    void warn_unused(const QString& key, const QString& reason);
    bool has_failed() const { return log_.first_error.has_value(); }

private:
    QString path_of(const QString& key) const;
    template <typename T>
    const T* typed(const char* key, const QString& cure);

    const Value::Object& members_;
    QString path_;
    QStringList known_;
    ReadLog& log_;
};

QString no_effect_message(const QString& key, const QString& reason);

/// One value stands for a list of one.
std::span<const Value> as_list(const Value& value);

} // namespace kneepoint
