#include "core/plan/json_reader.h"

#include "core/base/json_parser.h"

#include <QHash>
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

JsonReader::JsonReader(const Value& value, QString path, ReadLog& log)
    : members_(value.members()), path_(std::move(path)), log_(log) {
    if (!value.is_object() && !value.is_null()) {
        refuse({}, QObject::tr("This must be an object. Write its keys in { }."));
    }
    // The parser has refused the keys that are repeated in the same letter case.
    QHash<QString, int> lines;
    for (const Value::Member& member : members_) {
        const QString key = member.name.toLower();
        if (lines.contains(key)) {
            refuse({}, repeated_key_message(member.name, lines[key], member.line));
        }
        lines[key] = member.line;
    }
}

const Value& JsonReader::value(const char* key) {
    static const Value absent;
    known_.append(key);
    const auto found = std::ranges::find_if(members_, [&](const Value::Member& member) {
        return member.name.compare(QLatin1String(key), Qt::CaseInsensitive) == 0;
    });
    return found == members_.end() ? absent : found->value;
}

template <typename T>
const T* JsonReader::typed(const char* key, const QString& cure) {
    const Value& found = value(key);
    if (!found.is_null() && found.get_if<T>() == nullptr) {
        refuse(key, cure);
    }
    return found.get_if<T>();
}

std::optional<QString> JsonReader::text(const char* key) {
    const auto* found = typed<QString>(key, QObject::tr("This must be text. Put it in double quotes."));
    return found == nullptr ? std::nullopt : std::optional(*found);
}

std::optional<double> JsonReader::number(const char* key) {
    const Value& found = value(key);
    if (!found.is_null() && !found.number()) {
        refuse(key, QObject::tr("This must be a number. Write it with no quotes and no unit."));
    }
    return found.number();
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
    const auto* found = typed<bool>(key, QObject::tr("This must be true or false, with no quotes."));
    return found == nullptr ? std::nullopt : std::optional(*found);
}

const Value::List& JsonReader::list(const char* key) {
    typed<Value::List>(key, QObject::tr("This must be a list. Write its items in [ ]."));
    return value(key).items();
}

const Value::Object& JsonReader::map(const char* key) {
    typed<Value::Object>(key, QObject::tr(R"(This must be an object. Write it as {"name": "value"}.)"));
    return value(key).members();
}

Value::Object JsonReader::pairs(const char* key) {
    const auto is_pair = [](const Value& item) {
        return item.items().size() == 2 && item.items()[0].is_text();
    };
    const Value& given = value(key);
    if (!given.is_list() || !std::ranges::all_of(given.items(), is_pair)) {
        return map(key);
    }
    Value::Object members;
    for (const Value& pair : given.items()) {
        members.push_back({pair.items()[0].text(), pair.items()[1]});
    }
    return members;
}

QString JsonReader::path(const char* key, const QDir& folder) {
    const QString given = text(key).value_or("");
    return given.isEmpty() ? given : QDir::cleanPath(folder.absoluteFilePath(given));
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
    for (const Value::Member& member : members_) {
        if (!known_.contains(member.name, Qt::CaseInsensitive)) {
            const QString key = member.name.left(60).toLower();
            const QString nearest =
                std::ranges::min(known_, {}, [&](const QString& known) { return edit_distance(key, known); });
            refuse(key, QObject::tr(R"(This version of Kneepoint knows no such key. The nearest is "%1".)")
                            .arg(nearest));
            return;
        }
    }
}

void JsonReader::refuse(const QString& key, const QString& message) {
    if (!log_.first_error) {
        log_.first_error = bad_input(message, path_of(key)).value();
    }
}

void JsonReader::warn_unused(const QString& key, const QString& reason) {
    log_.warnings << no_effect_message(path_of(key), reason);
}

QString JsonReader::path_of(const QString& key) const {
    return path_.isEmpty() || key.isEmpty() ? path_ + key : path_ + '.' + key;
}

QString no_effect_message(const QString& key, const QString& reason) {
    return QObject::tr("%1 has no effect: %2.").arg(key, reason);
}

std::span<const Value> as_list(const Value& value) {
    return value.is_list() || value.is_null() ? std::span(value.items()) : std::span(&value, 1);
}

} // namespace kneepoint
