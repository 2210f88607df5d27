#include "core/plan/request_json.h"

#include "core/base/overloaded.h"
#include "core/plan/json_writer.h"

#include <QObject>

namespace kneepoint {

namespace {

Think read_think(JsonReader& reader) {
    const Value& value = reader.value("think_s");
    const Value::List range = value.is_list() ? value.items() : Value::List{value, value};
    if (range.size() == 2 && range[0].number() && range[1].number()) {
        return {*range[0].number(), *range[1].number()};
    }
    if (!value.is_null()) {
        reader.refuse("think_s", QObject::tr("This must be seconds, as in 0.5, or a range, as in [1, 3]."));
    }
    return {};
}

Value write_think(const Think& think) {
    return think.min_s == think.max_s ? unless_default(think.max_s, 0.0)
                                      : Value::List{think.min_s, think.max_s};
}

Value write_named_texts(const NamedTexts& texts) {
    Value::Object members;
    for (const auto& [name, text] : texts) {
        members.push_back({name, text});
    }
    return map_or_pairs(members);
}

FormPart read_part(JsonReader reader, const QDir& folder) {
    FormPart part{reader.text("name").value_or(""), reader.text("value").value_or(""),
                  reader.path("file", folder), reader.text("content_type").value_or("")};
    reader.refuse_unknown_keys();
    return part;
}

RequestBody read_body(JsonReader& reader, const QDir& folder) {
    std::vector<RequestBody> given;
    if (const QString text = reader.text("body").value_or(""); !text.isEmpty()) {
        given.emplace_back(TextBody{text});
    }
    if (const QString path = reader.path("body_file", folder); !path.isEmpty()) {
        given.emplace_back(FileBody{path});
    }
    FormBody form;
    for (const Value::Member& field : reader.pairs("form")) {
        // A list repeats the field, as a form with several ticked boxes does.
        for (const Value& item : field.value.is_list() ? field.value.items() : Value::List{field.value}) {
            form.fields.emplace_back(field.name, item.text());
        }
    }
    if (!form.fields.empty()) {
        given.emplace_back(form);
    }
    MultipartBody multipart;
    for (const Value& part : reader.list("multipart")) {
        multipart.parts.push_back(
            read_part(reader.child(part, QString("multipart[%1]").arg(multipart.parts.size())), folder));
    }
    if (!multipart.parts.empty()) {
        given.emplace_back(multipart);
    }
    if (given.size() > 1) {
        reader.refuse(
            "body",
            QObject::tr("A request has one body. Give only one of body, form, multipart and body_file."));
    }
    return given.empty() ? RequestBody() : given.front();
}

Value::Member write_body(const RequestBody& body, const QDir& folder) {
    const auto write_part = [&](const FormPart& part) {
        return without_empty({{"name", part.name},
                              {"value", part.value},
                              {"file", relative_path(part.file, folder)},
                              {"content_type", part.content_type}});
    };
    using Member = Value::Member;
    return std::visit(Overloaded{[](const TextBody& each) {
                                     return Member{"body", each.text};
                                 },
                                 [](const FormBody& form) {
                                     return Member{"form", write_named_texts(form.fields)};
                                 },
                                 [&](const MultipartBody& form) {
                                     return Member{"multipart", list_of(form.parts, write_part)};
                                 },
                                 [&](const FileBody& file) {
                                     return Member{"body_file", relative_path(file.path, folder)};
                                 }},
                      body);
}

std::vector<Header> read_headers(JsonReader& reader) {
    std::vector<Header> headers;
    for (const Value::Member& member : reader.map("headers")) {
        if (member.value.is_object() || member.value.is_list() || member.value.is_null()) {
            reader.refuse("headers." + member.name,
                          QObject::tr("This must be text. Put it in double quotes."));
        }
        headers.push_back({member.name.trimmed(), member.value.text().trimmed()});
        if (const auto checked = check_header(headers.back()); !checked) {
            reader.refuse("headers", checked.error().message);
        }
    }
    return headers;
}

Auth read_auth(JsonReader reader) {
    const auto user = reader.text("user");
    const auto password = reader.text("password");
    const auto token = reader.text("bearer");
    reader.refuse_unknown_keys();
    if (token && (user || password)) {
        reader.refuse("bearer", QObject::tr(R"(Give either "user" and "password", or "bearer".)"));
    }
    if (token) {
        return {Auth::Kind::Bearer, {}, *token};
    }
    return user || password ? Auth{Auth::Kind::Basic, user.value_or(""), password.value_or("")} : Auth();
}

Value write_auth(const Auth& auth) {
    switch (auth.kind) {
    case Auth::Kind::Basic:
        return Value::Object{{"user", auth.user}, {"password", auth.secret}};
    case Auth::Kind::Bearer:
        return Value::Object{{"bearer", auth.secret}};
    case Auth::Kind::None:
        break;
    }
    return {};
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

Value write_extractor(const Extractor& extractor) {
    Value::Object object{{extractor_keys[static_cast<int>(extractor.kind)], extractor.expression}};
    if (extractor.fallback) {
        object.push_back({"default", *extractor.fallback});
    }
    return object;
}

constexpr std::array<std::pair<const char*, QStringList Expect::*>, 3> text_checks{
    {{"contains", &Expect::contains}, {"lacks", &Expect::lacks}, {"matches", &Expect::matches}}};

Expect read_expect(JsonReader reader) {
    Expect expect;
    for (const Value& status : as_list(reader.value("status"))) {
        expect.status.push_back(status.text().toInt());
    }
    for (const auto& [key, member] : text_checks) {
        std::ranges::transform(as_list(reader.value(key)), std::back_inserter(expect.*member), &Value::text);
    }
    for (const Value::Member& check : reader.pairs("json")) {
        expect.json.emplace_back(check.name, check.value.text());
    }
    reader.refuse_unknown_keys();
    return expect;
}

Value write_expect(const Expect& expect) {
    Value::Object object{{"status", list_of(expect.status)}};
    for (const auto& [key, member] : text_checks) {
        object.push_back({key, list_of(expect.*member)});
    }
    object.push_back({"json", write_named_texts(expect.json)});
    return without_empty(object);
}

} // namespace

Request read_request(JsonReader& reader, const QDir& folder) {
    Request request;
    const auto url = reader.text("url");
    request.url = url.value_or("");
    request.body = read_body(reader, folder);
    request.method = reader.text("method")
                         .value_or(std::holds_alternative<TextBody>(request.body) ? "GET" : "POST")
                         .trimmed()
                         .toUpper();
    request.think = read_think(reader);
    request.headers = read_headers(reader);
    request.auth = read_auth(reader.object("auth"));
    for (const Value::Member& member : reader.map("extract")) {
        request.extract.push_back(
            read_extractor(member.name, reader.child(member.value, "extract." + member.name)));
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

Value::Object write_request(const Request& request, const QDir& folder) {
    Value::Object headers;
    for (const Header& header : request.headers) {
        headers.push_back({header.name, header.value});
    }
    Value::Object extractors;
    for (const Extractor& extractor : request.extract) {
        extractors.push_back({extractor.name, write_extractor(extractor)});
    }
    Value::Object object = without_empty({{"headers", headers},
                                          {"auth", write_auth(request.auth)},
                                          write_body(request.body, folder),
                                          {"follow_redirects", or_null(request.follow_redirects)},
                                          {"expect", write_expect(request.expect)},
                                          {"extract", extractors},
                                          {"think_s", write_think(request.think)},
                                          {"once", unless_default(request.once, false)}});
    // A draft's URL may be empty, and is still written.
    object.insert(object.begin(), {{"method", request.method}, {"url", request.url}});
    return object;
}

} // namespace kneepoint
