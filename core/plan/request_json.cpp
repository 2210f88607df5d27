#include "core/plan/request_json.h"

#include "core/base/json_path.h"

#include <QObject>

namespace kneepoint {
namespace {

Think read_think(JsonReader& reader) {
    const QJsonValue value = reader.value("think_s");
    const QJsonArray range = value.isArray() ? value.toArray() : QJsonArray{value, value};
    if (!value.isNull() && (range.size() != 2 || !range[0].isDouble() || !range[1].isDouble())) {
        reader.refuse("think_s", QObject::tr("This must be seconds, as in 0.5, or a range, as in [1, 3]."));
    }
    return {range.at(0).toDouble(), range.at(1).toDouble()};
}

void read_body(JsonReader& reader, const QDir& folder, Request& request) {
    request.body = reader.text("body").value_or("");
    request.body_file = read_path(reader, "body_file", folder);
    for (const auto& [name, value] : read_named_texts(reader, "form")) {
        request.form.push_back({name, value});
    }
    const QJsonArray parts = reader.array("multipart");
    const std::array given{!request.body.isEmpty(), !request.form.empty(), !parts.isEmpty(),
                           !request.body_file.isEmpty()};
    if (std::ranges::count(given, true) > 1) {
        reader.refuse(
            "body",
            QObject::tr("A request has one body. Give only one of body, form, multipart and body_file."));
    }
    request.body_kind =
        static_cast<BodyKind>((std::ranges::find(given, true) - given.begin()) % given.size());
    for (qsizetype i = 0; i < parts.size(); ++i) {
        JsonReader part = reader.child(parts[i], QString("multipart[%1]").arg(i));
        request.form.push_back({part.text("name").value_or(""), part.text("value").value_or(""),
                                read_path(part, "file", folder), part.text("content_type").value_or("")});
        part.refuse_unknown_keys();
    }
}

Auth read_auth(JsonReader reader) {
    const auto user = reader.text("user");
    const auto password = reader.text("password");
    const auto token = reader.text("bearer");
    reader.refuse_unknown_keys();
    if (token && (user || password)) {
        reader.refuse("bearer", QObject::tr(R"(Give either "user" and "password", or "bearer".)"));
    }
    return token              ? Auth{Auth::Kind::Bearer, {}, *token}
           : user || password ? Auth{Auth::Kind::Basic, user.value_or(""), password.value_or("")}
                              : Auth();
}

Extractor read_extractor(const QString& name, JsonReader reader) {
    Extractor extractor{.name = name, .fallback = reader.text("default")};
    int given = 0;
    for (int kind = 0; kind < extractor_keys.size(); ++kind) {
        if (const auto expression = reader.text(qPrintable(extractor_keys[kind]))) {
            extractor.kind = static_cast<Extractor::Kind>(kind);
            extractor.expression = *expression;
            ++given;
        }
    }
    reader.refuse_unknown_keys();
    if (given != 1) {
        reader.refuse({},
                      QObject::tr(R"(Give one of "json", "regex" and "header", as in {"json": "$.token"}.)"));
    }
    return extractor;
}

constexpr std::array<std::pair<const char*, QStringList Expect::*>, 3> text_checks{
    {{"contains", &Expect::contains}, {"lacks", &Expect::lacks}, {"matches", &Expect::matches}}};

Expect read_expect(JsonReader reader) {
    Expect expect;
    for (const QJsonValue status : as_list(reader.value("status"))) {
        expect.status.push_back(plain_text(status).toInt());
    }
    for (const auto& [key, member] : text_checks) {
        for (const QJsonValue text : as_list(reader.value(key))) {
            expect.*member << plain_text(text);
        }
    }
    expect.json = read_named_texts(reader, "json");
    reader.refuse_unknown_keys();
    return expect;
}

QJsonObject write_expect(const Expect& expect) {
    QJsonArray statuses;
    std::ranges::copy(expect.status, std::back_inserter(statuses));
    QJsonObject object{{"status", statuses}, {"json", write_named_texts(expect.json)}};
    for (const auto& [key, member] : text_checks) {
        object[key] = QJsonArray::fromStringList(expect.*member);
    }
    return without_empty(object);
}

void write_body(const Request& request, const QDir& folder, QJsonObject& object) {
    NamedTexts fields;
    QJsonArray parts;
    for (const FormField& field : request.form) {
        fields.emplace_back(field.name, field.value);
        parts << without_empty(
            {{"name", field.name},
             {"value", field.value},
             {"file", field.file.isEmpty() ? QString() : folder.relativeFilePath(field.file)},
             {"content_type", field.content_type}});
    }
    switch (request.body_kind) {
    case BodyKind::Text:
        object["body"] = request.body;
        break;
    case BodyKind::Form:
        object["form"] = write_named_texts(fields);
        break;
    case BodyKind::Multipart:
        object["multipart"] = parts;
        break;
    case BodyKind::File:
        object["body_file"] =
            request.body_file.isEmpty() ? QString() : folder.relativeFilePath(request.body_file);
    }
}

} // namespace

NamedTexts read_named_texts(JsonReader& reader, const char* key) {
    const QJsonValue given = reader.value(key);
    QJsonArray pairs = given.toArray();
    const QJsonObject object = given.toObject();
    for (auto entry = object.begin(); entry != object.end(); ++entry) {
        pairs << QJsonArray{entry.key(), entry.value()};
    }
    NamedTexts texts;
    bool well_formed = given.isNull() || given.isArray() || given.isObject();
    for (const QJsonValue pair : pairs) {
        well_formed = well_formed && pair.toArray().size() == 2 && pair[0].isString();
        texts.emplace_back(pair[0].toString(), plain_text(pair[1]));
    }
    if (!well_formed) {
        reader.refuse(key, QObject::tr(R"(This must be an object. Write it as {"name": "value"}.)"));
    }
    return texts;
}

QJsonValue write_named_texts(const NamedTexts& texts) {
    QJsonObject object;
    QJsonArray pairs;
    QStringList names;
    for (const auto& [name, value] : texts) {
        object[name] = value;
        pairs << QJsonArray{name, value};
        names << name;
    }
    return object.keys() == names ? QJsonValue(object) : pairs;
}

QString read_path(JsonReader& reader, const char* key, const QDir& folder) {
    const QString path = reader.text(key).value_or("");
    return path.isEmpty() ? path : QDir::cleanPath(folder.absoluteFilePath(path));
}

Request read_request(JsonReader reader, const QDir& folder) {
    Request request;
    request.name = reader.text("name").value_or("");
    const auto url = reader.text("url");
    request.url = url.value_or("");
    read_body(reader, folder, request);
    request.method = reader.text("method")
                         .value_or(request.body_kind == BodyKind::Text ? "GET" : "POST")
                         .trimmed()
                         .toUpper();
    request.think = read_think(reader);
    const QJsonObject headers = reader.map("headers");
    for (auto entry = headers.begin(); entry != headers.end(); ++entry) {
        if (entry->isObject() || entry->isArray() || entry->isNull()) {
            reader.refuse("headers." + entry.key(),
                          QObject::tr("This must be text. Put it in double quotes."));
        }
        const Header header{entry.key().trimmed(), entry->toVariant().toString().trimmed()};
        if (const auto checked = check_header(header); !checked) {
            reader.refuse("headers", checked.error().message);
        }
        request.headers.push_back(header);
    }
    request.auth = read_auth(reader.object("auth"));
    const QJsonObject extractors = reader.map("extract");
    for (auto entry = extractors.begin(); entry != extractors.end(); ++entry) {
        request.extract.push_back(
            read_extractor(entry.key(), reader.child(entry.value(), "extract." + entry.key())));
    }
    request.expect = read_expect(reader.object("expect"));
    request.follow_redirects = reader.flag("follow_redirects");
    request.once = reader.flag("once").value_or(false);
    reader.refuse_unknown_keys();
    if (!url) {
        reader.refuse("url",
                      QObject::tr(R"(This key is missing. Add it, as in "url": "http://localhost:8080/".)"));
    }
    return request;
}

QJsonObject write_request(const Request& request, const QDir& folder) {
    QJsonObject headers;
    for (const Header& header : request.headers) {
        headers[header.name] = header.value;
    }
    QJsonObject extractors;
    for (const Extractor& each : request.extract) {
        QJsonObject extractor{{extractor_keys[static_cast<int>(each.kind)], each.expression}};
        if (each.fallback) {
            extractor["default"] = *each.fallback;
        }
        extractors[each.name] = extractor;
    }
    QJsonObject object{{"name", request.name},
                       {"method", request.method},
                       {"headers", headers},
                       {"extract", extractors},
                       {"expect", write_expect(request.expect)}};
    write_body(request, folder, object);
    object = without_empty(object);
    object["url"] = request.url;
    if (const Think& think = request.think; think != Think()) {
        object["think_s"] =
            think.min_s == think.max_s ? QJsonValue(think.max_s) : QJsonArray{think.min_s, think.max_s};
    }
    if (const Auth& auth = request.auth; auth.kind != Auth::Kind::None) {
        object["auth"] = auth.kind == Auth::Kind::Bearer
                             ? QJsonObject{{"bearer", auth.secret}}
                             : QJsonObject{{"user", auth.user}, {"password", auth.secret}};
    }
    if (request.follow_redirects) {
        object["follow_redirects"] = *request.follow_redirects;
    }
    if (request.once) {
        object["once"] = true;
    }
    return object;
}

} // namespace kneepoint
