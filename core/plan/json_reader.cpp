#include "core/plan/json_reader.h"

#include <QObject>

#include <cmath>
#include <numeric>

namespace kneepoint {
namespace {

int edit_distance(const QString& from, const QString& to) {
    std::vector<int> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const QChar letter : from) {
        int diagonal = row[0]++;
        for (qsizetype i = 0; i < to.size(); ++i) {
            const int replaced = diagonal + (letter == to[i] ? 0 : 1);
            diagonal = std::exchange(row[i + 1], std::min({replaced, row[i] + 1, row[i + 1] + 1}));
        }
    }
    return row.back();
}

} // namespace

JsonReader::JsonReader(const QJsonValue& value, QString path, std::optional<Error>& first_error)
    : path_(std::move(path)), first_error_(first_error) {
    if (!value.isObject() && !value.isNull()) {
        refuse({}, QObject::tr("This must be an object. Write its keys in { }."));
    }
    const QJsonObject given = value.toObject();
    for (auto entry = given.begin(); entry != given.end(); ++entry) {
        const QString key = entry.key().toLower();
        if (object_.contains(key)) {
            refuse(key, QObject::tr("This key is given twice. Remove one."));
        }
        object_.insert(key, entry.value());
    }
}

QJsonValue JsonReader::value(const char* key) {
    known_.append(key);
    const QJsonValue found = object_.value(key);
    return found.isUndefined() ? QJsonValue() : found;
}

QJsonValue JsonReader::typed(const char* key, QJsonValue::Type type, const QString& cure) {
    const QJsonValue found = value(key);
    if (!found.isNull() && found.type() != type) {
        refuse(key, cure);
        return {};
    }
    return found;
}

std::optional<QString> JsonReader::text(const char* key) {
    const QJsonValue found =
        typed(key, QJsonValue::String, QObject::tr("This must be text. Put it in double quotes."));
    return found.isNull() ? std::nullopt : std::optional(found.toString());
}

std::optional<double> JsonReader::number(const char* key) {
    const QJsonValue found = typed(
        key, QJsonValue::Double, QObject::tr("This must be a number. Write it with no quotes and no unit."));
    return found.isNull() ? std::nullopt : std::optional(found.toDouble());
}

std::optional<int> JsonReader::integer(const char* key) {
    const auto found = number(key);
    if (found && (*found != std::floor(*found) || std::abs(*found) > std::numeric_limits<int>::max())) {
        refuse(key, QObject::tr("This must be a whole number, under two thousand million."));
        return std::nullopt;
    }
    return found;
}

std::optional<bool> JsonReader::flag(const char* key) {
    const QJsonValue found =
        typed(key, QJsonValue::Bool, QObject::tr("This must be true or false, with no quotes."));
    return found.isNull() ? std::nullopt : std::optional(found.toBool());
}

QJsonArray JsonReader::array(const char* key) {
    return typed(key, QJsonValue::Array, QObject::tr("This must be a list. Write its items in [ ]."))
        .toArray();
}

QJsonObject JsonReader::map(const char* key) {
    return typed(key, QJsonValue::Object,
                 QObject::tr(R"(This must be an object. Write it as {"Name": "value"}.)"))
        .toObject();
}

JsonReader JsonReader::object(const char* key) {
    return {value(key), path_of(key), first_error_};
}

std::optional<qsizetype> JsonReader::choice(const char* key, const QStringList& words) {
    const auto word = text(key);
    if (!word) {
        return std::nullopt;
    }
    if (const qsizetype index = words.indexOf(word->trimmed().toLower()); index >= 0) {
        return index;
    }
    refuse(key, QObject::tr(R"("%1" is not known here. Use "%2".)")
                    .arg(word->left(40), words.join(QObject::tr("\" or \""))));
    return std::nullopt;
}

void JsonReader::refuse_unknown_keys() {
    for (const QString& whole_key : object_.keys()) {
        if (!known_.contains(whole_key)) {
            const QString key = whole_key.left(60);
            const QString nearest =
                std::ranges::min(known_, {}, [&](const QString& known) { return edit_distance(key, known); });
            refuse(key, QObject::tr(R"(This version of Kneepoint knows no such key. The nearest is "%1".)")
                            .arg(nearest));
            return;
        }
    }
}

void JsonReader::refuse(const QString& key, const QString& message) {
    if (!first_error_) {
        first_error_ = bad_input(message, path_of(key)).value();
    }
}

QString JsonReader::path_of(const QString& key) const {
    return path_.isEmpty() || key.isEmpty() ? path_ + key : path_ + '.' + key;
}

QJsonObject without_empty(QJsonObject object) {
    for (auto entry = object.begin(); entry != object.end();) {
        entry = *entry == QJsonValue(QString("")) || *entry == QJsonValue(QJsonArray()) ||
                        *entry == QJsonValue(QJsonObject())
                    ? object.erase(entry)
                    : entry + 1;
    }
    return object;
}

Result<QJsonDocument> parse_json(const QString& text) {
    const QByteArray bytes = text.toUtf8();
    QJsonParseError fault;
    const QJsonDocument document = QJsonDocument::fromJson(bytes, &fault);
    if (fault.error != QJsonParseError::NoError) {
        const QString before = QString::fromUtf8(bytes.left(std::max(0, fault.offset - 1)));
        return bad_input(
            QObject::tr("Line %1, column %2: this is not valid JSON (%3). Look there for a missing or "
                        "extra comma, bracket or straight double quote; JSON has no comments.")
                .arg(before.count('\n') + 1)
                .arg(before.size() - before.lastIndexOf('\n'))
                .arg(fault.errorString()));
    }
    return document;
}

} // namespace kneepoint
