#include "core/plan/json_writer.h"

#include <QSet>

namespace kneepoint {

Value::Object without_empty(Value::Object object) {
    std::erase_if(object, [](const Value::Member& member) {
        const Value& value = member.value;
        return value.is_null() || value == Value("") || value == Value(Value::List()) ||
               value == Value(Value::Object());
    });
    return object;
}

Value map_or_pairs(const Value::Object& members) {
    QSet<QString> names;
    for (const Value::Member& member : members) {
        names << member.name;
    }
    if (names.size() == std::ssize(members)) {
        return members;
    }
    return list_of(members, [](const Value::Member& member) {
        return Value::List{member.name, member.value};
    });
}

Value write_named_texts(const std::vector<std::pair<QString, QString>>& texts) {
    Value::Object members;
    for (const auto& [name, text] : texts) {
        members.push_back({name, text});
    }
    return map_or_pairs(members);
}

QString relative_path(const QString& path, const QDir& folder) {
    return path.isEmpty() ? path : folder.relativeFilePath(path);
}

} // namespace kneepoint
