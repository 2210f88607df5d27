#include "core/import/openapi/description.h"

#include <QObject>
#include <QSet>

namespace kneepoint::openapi {
namespace {

const Value nothing;
constexpr int deepest = 20;

const Value& first_of(const Value& list) {
    return list.items().empty() ? nothing : list.items().front();
}

} // namespace

const Value& Description::target_of(const QString& reference) {
    const Value* value = reference.startsWith("#/") ? &root : &nothing;
    for (QString token : QUrl::fromPercentEncoding(reference.mid(2).toUtf8()).split('/')) {
        token.replace("~1", "/").replace("~0", "~");
        const std::size_t index = token.toUInt();
        value = index < value->items().size() ? &value->items()[index] : &(*value)[token];
    }
    if (value->is_null()) {
        unsupported_ << (reference.startsWith('#') ? QObject::tr("The reference %1 leads nowhere.")
                                                   : QObject::tr("The reference %1 is to another file, which "
                                                                 "is not read. Bundle the files into one."))
                            .arg(reference.left(100));
    }
    return *value;
}

const Value& Description::resolved(const Value& value) {
    const Value* at = &value;
    // A property that is called $ref has a schema there, and no text.
    for (int hops = 0; const auto* reference = (*at)["$ref"].get_if<QString>(); ++hops) {
        if (hops == deepest) {
            unsupported_ << QObject::tr("The reference %1 goes round in a circle.").arg(reference->left(100));
            return nothing;
        }
        if (!targets_.contains(*reference)) {
            targets_[*reference] = &target_of(*reference);
        }
        at = targets_[*reference];
    }
    return *at;
}

Value Description::given_for(const Value& holder) {
    const Value& examples = holder["examples"];
    const Value& named =
        examples.members().empty() ? nothing : resolved(examples.members().front().value)["value"];
    for (const Value* given : {&holder["example"], &holder["x-example"], &named, &first_of(examples),
                               &holder["default"], &holder["const"], &first_of(holder["enum"])}) {
        if (!given->is_null()) {
            work_left_ -= given->text().size() / 64;
            return has_gone_too_far() ? Value() : *given;
        }
    }
    return {};
}

void Description::merge(const Value& schema, Shape& shape, int depth) {
    if (depth == deepest || --work_left_ < 0) {
        return;
    }
    const Value& own = resolved(schema);
    // Since 3.1, an example may stand beside a reference.
    for (const Value* holder : {&schema, &own}) {
        shape.given = shape.given.is_null() && (depth == 0 || own["properties"].is_null())
                          ? given_for(*holder)
                          : shape.given;
    }
    for (const Value& type : own["type"].is_list() ? own["type"].items() : Value::List{own["type"]}) {
        shape.type = shape.type.isEmpty() && type.text() != "null" ? type.text() : shape.type;
    }
    shape.items = own["items"].is_null() ? shape.items : &own["items"];
    for (const Value::Member& property : own["properties"].members()) {
        shape.properties.push_back(&property);
    }
    std::ranges::transform(own["required"].items(), std::back_inserter(shape.required), &Value::text);
    work_left_ -= std::ssize(own["properties"].members()) + std::ssize(own["required"].items());
    for (const Value& part : own["allOf"].items()) {
        merge(part, shape, depth + 1);
    }
    for (const char* key : {"oneOf", "anyOf"}) {
        const auto choice = std::ranges::find_if(own[key].items(), [](const Value& each) {
            return each["type"].text() != "null" || each["type"].is_null();
        });
        if (choice != own[key].items().end()) {
            merge(*choice, shape, depth + 1);
        }
    }
}

Value Description::given_by_schema(const Value& schema) {
    Shape shape;
    merge(schema, shape);
    if (shape.given.is_null() && shape.items != nullptr) {
        Shape item;
        merge(*shape.items, item);
        return item.given;
    }
    return shape.given;
}

NamedTexts Description::members_for(const Shape& shape, const Missing& missing) {
    const QSet<QString> required(shape.required.begin(), shape.required.end());
    QSet<QString> seen;
    NamedTexts given;
    std::vector<const Value::Member*> plain;
    for (const Value::Member* property : shape.properties) {
        Shape own;
        merge(property->value, own);
        if (resolved(property->value)["readOnly"] == Value(true) ||
            property->value["readOnly"] == Value(true) || seen.contains(property->name)) {
            continue;
        }
        seen << property->name;
        if (required.contains(property->name) || !own.given.is_null()) {
            given.emplace_back(property->name, json_for(property->value, property->name, missing));
        } else if (own.properties.empty() && own.items == nullptr && own.type != "object") {
            plain.push_back(property);
        }
    }
    // Many files mark nothing as required, and an empty body would test only the server's refusal.
    for (std::size_t i = 0, count = given.empty() && open_.size() <= 1 ? plain.size() : 0; i < count; ++i) {
        given.emplace_back(plain[i]->name, json_for(plain[i]->value, plain[i]->name, missing));
    }
    return given;
}

NamedTexts Description::members_for(const Value& schema, const Missing& missing) {
    Shape shape;
    merge(schema, shape);
    NamedTexts members;
    for (const Value::Member& member : shape.given.members()) {
        members.emplace_back(member.name, as_literal(to_json(member.value)));
    }
    return members.empty() ? members_for(shape, missing) : members;
}

QString Description::json_for(const Value& schema, const QString& name, const Missing& missing) {
    const Value* own = &resolved(schema);
    if (std::ranges::count(open_, own) > 0 || open_.size() == deepest || has_gone_too_far()) {
        return "null";
    }
    Shape shape;
    merge(schema, shape);
    open_.push_back(own);
    QString json;
    if (!shape.given.is_null()) {
        json = as_literal(to_json(shape.given));
    } else if (shape.items != nullptr || shape.type == "array") {
        const QString item = shape.items != nullptr ? json_for(*shape.items, name, missing) : "null";
        json = item == "null" ? "[]" : '[' + item + ']';
    } else if (!shape.properties.empty() || shape.type == "object") {
        QStringList members;
        for (const auto& [key, value] : members_for(shape, missing)) {
            members << as_literal(to_json(key)) + ": " + value;
        }
        json = '{' + members.join(", ") + '}';
    } else {
        json = shape.type == "string" ? '"' + missing(name) + '"' : missing(name);
    }
    open_.pop_back();
    return json;
}

} // namespace kneepoint::openapi
