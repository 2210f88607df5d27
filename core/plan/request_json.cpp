#include "core/plan/request_json.h"

#include "core/base/json_parser.h"
#include "core/base/overloaded.h"
#include "core/plan/checks_json.h"
#include "core/plan/json_writer.h"

#include <QObject>

namespace kneepoint {

namespace {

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

RetryPolicy read_retry(JsonReader reader, bool is_given) {
    const RetryPolicy retry{reader.integer("times").value_or(is_given ? 1 : 0),
                            reader.number("backoff_s").value_or(0)};
    reader.refuse_unknown_keys();
    return retry;
}

std::optional<EmbeddedResources> read_resources(JsonReader& request) {
    if (!request.value("resources").is_object()) {
        return request.flag("resources") == true ? std::optional(EmbeddedResources()) : std::nullopt;
    }
    JsonReader reader = request.object("resources");
    const EmbeddedResources resources{reader.text("only").value_or(""), reader.text("except").value_or(""),
                                      reader.integer("at_once").value_or(EmbeddedResources().at_once),
                                      reader.flag("cache").value_or(true)};
    reader.refuse_unknown_keys();
    return resources;
}

Value write_resources(const std::optional<EmbeddedResources>& resources) {
    if (!resources || *resources == EmbeddedResources()) {
        return unless_default(resources.has_value(), false);
    }
    return without_empty({{"only", resources->only},
                          {"except", resources->except},
                          {"at_once", resources->at_once},
                          {"cache", unless_default(resources->is_cached, true)}});
}

StreamOptions read_stream(JsonReader& request) {
    const auto kind_at = [](JsonReader& reader, const char* key, qsizetype otherwise) {
        return static_cast<StreamOptions::Kind>(reader.choice(key, stream_kinds).value_or(otherwise) + 1);
    };
    if (!request.value("stream").is_object()) {
        return {kind_at(request, "stream", -1)};
    }
    JsonReader reader = request.object("stream");
    const StreamOptions stream{kind_at(reader, "kind", 0), reader.text("until").value_or(""),
                               reader.integer("events"), reader.number("first_s"),
                               reader.number("silence_s")};
    reader.refuse_unknown_keys();
    if (stream.kind == StreamOptions::Kind::Llm && (!stream.until.isEmpty() || stream.events)) {
        reader.refuse(
            "kind",
            QObject::tr(R"(A language model's answer is read to its end. Remove "until" and "events".)"));
    }
    return stream;
}

Value write_stream(const StreamOptions& stream) {
    const Value::Object object =
        without_empty({{"kind", stream_kinds.value(static_cast<int>(stream.kind) - 1)},
                       {"until", stream.until},
                       {"events", or_null(stream.events)},
                       {"first_s", or_null(stream.first_s)},
                       {"silence_s", or_null(stream.silence_s)}});
    return object.size() == 1 && stream.kind != StreamOptions::Kind::None ? object.front().value : object;
}

/// What a step has in any protocol.
Request read_any_step(JsonReader& reader, Protocol protocol) {
    return {.think = read_think(reader, "think_s"),
            .extract = read_extractors(reader),
            .expect = read_expect(reader.object("expect")),
            .timeout_s = reader.number("timeout_s"),
            .protocol = protocol};
}

/// What a step with a URL has.
Request read_addressed(JsonReader& reader, Protocol protocol) {
    const QString url = reader.text(qPrintable(key_for("url", protocol))).value_or("");
    Request request = read_any_step(reader, protocol);
    request.url = url;
    request.headers = read_headers(reader);
    request.auth = read_auth(reader.object("auth"));
    request.retry = read_retry(reader.object("retry"), reader.has("retry"));
    return request;
}

/// As JSON, where that reads back as the same text.
Value write_message_text(const Request& request) {
    const QString text = body_text_of(request);
    const Value json = parse_ordered_json(text).value_or(Value());
    return (json.is_object() || json.is_list()) && json.text() == text ? json : text;
}

/// The keys that stand first, and are written even if they are empty, as a draft's URL may be.
Value::Object write_marks(const Request& request) {
    switch (request.protocol) {
    case Protocol::Http:
        return {{"method", request.method}, {"url", request.url}};
    case Protocol::WebSocket:
        return {{"websocket", request.url}};
    case Protocol::Grpc:
        return {{"grpc", request.url}, {"message", write_message_text(request)}};
    case Protocol::Message:
        break;
    }
    Value::Object marks;
    if (request.message.sends) {
        marks.push_back({"send", write_message_text(request)});
    }
    if (request.message.await) {
        marks.push_back({"await", write_expect(*request.message.await)});
    }
    return marks;
}

} // namespace

Think read_think(JsonReader& reader, const char* key) {
    const Value& value = reader.value(key);
    const Value::List range = value.is_list() ? value.items() : Value::List{value, value};
    if (range.size() == 2 && range[0].number() && range[1].number()) {
        return {*range[0].number(), *range[1].number()};
    }
    if (!value.is_null()) {
        reader.refuse(key, QObject::tr("This must be seconds, as in 0.5, or a range, as in [1, 3]."));
    }
    return {};
}

Value write_think(const Think& think) {
    return think.min_s == think.max_s ? unless_default(think.max_s, 0.0)
                                      : Value::List{think.min_s, think.max_s};
}

std::vector<Header> read_headers(JsonReader& reader, const char* key) {
    std::vector<Header> headers;
    for (const Value::Member& member : reader.map(key)) {
        if (member.value.is_object() || member.value.is_list() || member.value.is_null()) {
            reader.refuse(key + ('.' + member.name),
                          QObject::tr("This must be text. Put it in double quotes."));
        }
        headers.push_back({member.name.trimmed(), member.value.text().trimmed()});
        if (const auto checked = check_header(headers.back()); !checked) {
            reader.refuse(key, checked.error().message);
        }
    }
    return headers;
}

Value write_headers(const std::vector<Header>& headers) {
    Value::Object members;
    for (const Header& header : headers) {
        members.push_back({header.name, header.value});
    }
    return members;
}

QString key_for(const QString& field, Protocol protocol) {
    if (field == "url" && protocol != Protocol::Http) {
        return protocol == Protocol::WebSocket ? "websocket" : protocol == Protocol::Grpc ? "grpc" : "send";
    }
    if (field == "body" && protocol != Protocol::Http) {
        return protocol == Protocol::Grpc ? "message" : "send";
    }
    return field == "headers" && protocol == Protocol::Grpc ? "metadata" : field;
}

Request read_websocket(JsonReader& reader) {
    Request request = read_addressed(reader, Protocol::WebSocket);
    request.socket.keeps_open = reader.flag("keep_open").value_or(false);
    for (const Value::Member& reply : reader.pairs("replies")) {
        request.socket.replies.emplace_back(reply.name, reply.value.text());
    }
    return request;
}

Request read_message(JsonReader& reader) {
    Request request = read_any_step(reader, Protocol::Message);
    request.body = TextBody{reader.value("send").text_or_empty()};
    request.message = {reader.has("send"), reader.flag("base64").value_or(false)};
    if (const Value& awaited = reader.value("await"); awaited.is_text()) {
        request.message.await = {.contains = {awaited.text()}};
    } else if (awaited == Value(true)) {
        request.message.await = Expect();
    } else if (!awaited.is_null()) {
        request.message.await = read_expect(reader.object("await"));
    }
    return request;
}

Request read_grpc_call(JsonReader& reader, const QDir& folder) {
    Request request = read_addressed(reader, Protocol::Grpc);
    std::ranges::move(read_headers(reader, "metadata"), std::back_inserter(request.headers));
    request.body = TextBody{reader.value("message").text_or_empty()};
    request.grpc.proto = reader.path("proto", folder);
    for (const Value& path : as_list(reader.value("import_paths"))) {
        request.grpc.import_paths << QDir::cleanPath(folder.absoluteFilePath(path.text()));
    }
    request.stream = read_stream(reader);
    request.stream.kind = StreamOptions::Kind::None;
    return request;
}

Request read_request(JsonReader& reader, const QDir& folder) {
    Request request = read_addressed(reader, Protocol::Http);
    request.body = read_body(reader, folder);
    request.method = reader.text("method")
                         .value_or(std::holds_alternative<TextBody>(request.body) ? "GET" : "POST")
                         .trimmed()
                         .toUpper();
    request.follow_redirects = reader.flag("follow_redirects");
    request.redirects_with_get = reader.flag("redirect_with_get").value_or(false);
    request.redirects_with_login = reader.flag("redirect_with_login").value_or(false);
    request.resources = read_resources(reader);
    request.stream = read_stream(reader);
    request.charset = reader.text("charset").value_or("");
    reader.refuse_unknown_keys();
    if (!reader.has("url")) {
        reader.refuse("url",
                      QObject::tr(R"(This key is missing. Add it, as in "url": "http://localhost:8080/".)"));
    }
    return request;
}

Value::Object write_request(const Request& request, const QDir& folder) {
    const RetryPolicy& retry = request.retry;
    Value::Object object = without_empty(
        {{"proto", relative_path(request.grpc.proto, folder)},
         {"import_paths", list_of(request.grpc.import_paths,
                                  [&](const QString& path) {
                                      const QString relative = relative_path(path, folder);
                                      return relative.isEmpty() ? "." : relative;
                                  })},
         {"keep_open", unless_default(request.socket.keeps_open, false)},
         {"replies", write_named_texts(request.socket.replies)},
         {"base64", unless_default(request.message.is_base64, false)},
         {key_for("headers", request.protocol), write_headers(request.headers)},
         {"auth", write_auth(request.auth)},
         request.protocol == Protocol::Http ? write_body(request.body, folder) : Value::Member(),
         {"follow_redirects", or_null(request.follow_redirects)},
         {"stream", write_stream(request.stream)},
         {"expect", write_expect(request.expect)},
         {"extract", write_extractors(request.extract)},
         {"think_s", write_think(request.think)},
         {"redirect_with_get", unless_default(request.redirects_with_get, false)},
         {"redirect_with_login", unless_default(request.redirects_with_login, false)},
         {"timeout_s", or_null(request.timeout_s)},
         {"retry", retry == RetryPolicy()
                       ? Value()
                       : Value::Object{{"times", retry.times}, {"backoff_s", retry.backoff_s}}},
         {"resources", write_resources(request.resources)},
         {"charset", request.charset}});
    const Value::Object marks = write_marks(request);
    object.insert(object.begin(), marks.begin(), marks.end());
    return object;
}

} // namespace kneepoint
