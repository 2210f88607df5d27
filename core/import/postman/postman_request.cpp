#include "core/import/postman/postman_request.h"

#include "core/import/recorded_request.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint::postman {
namespace {

/// A host or a path may be text, or a list of its parts.
QString joined(const Value& parts, QChar separator) {
    QStringList texts;
    for (const Value& part : parts.items()) {
        texts << (part.is_object() ? part["value"] : part).text_or_empty();
    }
    return parts.is_list() ? texts.join(separator) : parts.text_or_empty();
}

QString url_text(const Value& url) {
    if (url["host"].is_null() && url["path"].is_null()) {
        return (url.is_object() ? url["raw"] : url).text_or_empty().trimmed();
    }
    QStringList query;
    for (const Value& each : url["query"].items()) {
        if (is_enabled(each) && !each["key"].text_or_empty().isEmpty()) {
            query << each["key"].text() +
                         (each["value"].is_null()
                              ? QString()
                              : '=' + each["value"].text().replace('&', "%26").replace('#', "%23"));
        }
    }
    const QString path = joined(url["path"], '/');
    return (url["protocol"].text_or_empty().isEmpty() ? QString() : url["protocol"].text() + "://") +
           joined(url["host"], '.') +
           (url["port"].text_or_empty().isEmpty() ? QString() : ':' + url["port"].text()) +
           (url["path"].is_null() || path.startsWith('/') ? "" : "/") + path +
           (query.isEmpty() ? QString() : '?' + query.join('&'));
}

/// `/:id` takes its value from the URL's own variables, or else becomes a variable.
QString with_path_variables(QString text, const Value& url) {
    static const QRegularExpression variable(R"(^[^?]*/\K:([A-Za-z_][\w-]*+))");
    constexpr int most = 100;
    for (int count = 0; count < most; ++count) {
        const auto match = variable.match(text);
        if (!match.hasMatch()) {
            break;
        }
        const auto given = std::ranges::find(url["variable"].items(), match.captured(1),
                                             [](const Value& each) { return each["key"].text(); });
        const QString value =
            given == url["variable"].items().end() ? QString() : (*given)["value"].text_or_empty();
        // A collection that was made from OpenAPI has <integer> and the like there.
        const bool is_missing = value.isEmpty() || value.startsWith('<') || value.startsWith(':');
        text.replace(match.capturedStart(), match.capturedLength(),
                     is_missing ? "{{" + match.captured(1) + "}}" : value);
    }
    return text;
}

/// Postman allows comments in JSON, and removes them.
QString without_comments(QString json) {
    static const QRegularExpression comment(
        R"re("(?:[^"\\]++|\\.)*+"(*SKIP)(*FAIL)|//[^\n]*+|/\*(?s:.*?)\*/)re");
    return json.remove(comment);
}

class RequestReader {
public:
    explicit RequestReader(const RequestContext& context) : context_(context) {}

    Request read(const Value& item) {
        const Value& given = item["request"];
        const Value& url = given.is_text() ? given : given["url"];
        request_.method = given["method"].is_null() ? "GET" : given["method"].text().trimmed().toUpper();
        request_.url =
            context_.variables.converted(with_path_variables(url_text(url), url), Variables::Place::Url);
        for (const QString& line :
             given["header"].is_text() ? given["header"].text().split('\n') : QStringList()) {
            add_header(line.section(':', 0, 0), line.section(':', 1));
        }
        for (const Value& header : given["header"].items()) {
            add_header(is_enabled(header) ? header["key"].text_or_empty() : QString(),
                       header["value"].text_or_empty());
        }
        const Value& behaviour = item["protocolProfileBehavior"];
        if (is_enabled(given["body"]) &&
            (takes_body(request_) || behaviour["disableBodyPruning"] == Value(true))) {
            read_body(given["body"]);
        }
        read_auth(context_.auth["type"].text_or_empty().trimmed().toLower());
        request_.follow_redirects =
            behaviour["followRedirects"] == Value(false) ? std::optional(false) : std::nullopt;
        request_.redirects_with_login = behaviour["followAuthorizationHeader"] == Value(true);
        return request_;
    }

private:
    QString converted(const Value& text) const { return context_.variables.converted(text.text_or_empty()); }

    void list(const QString& what) const { context_.imported.unsupported << context_.name + ": " + what; }

    void add_header(const QString& name, const QString& value) {
        const Header header{name.trimmed(), context_.variables.converted(value.trimmed())};
        if (header.name.isEmpty() || is_hop_by_hop(header)) {
            return;
        }
        const auto same = std::ranges::find_if(
            request_.headers, [&](const Header& each) { return each.is(qPrintable(header.name)); });
        if (const auto checked = check_header(header); !checked) {
            list(QObject::tr("a header is left out. %1").arg(checked.error().message));
        } else if (same != request_.headers.end()) {
            same->value += (header.is("Cookie") ? "; " : ", ") + header.value;
        } else {
            request_.headers.push_back(header);
        }
    }

    void set_text_body(const QString& text, const QString& type) {
        if (text.trimmed().isEmpty()) {
            return;
        }
        if (!has_header(request_.headers, "Content-Type")) {
            request_.headers.push_back({"Content-Type", type});
        }
        const bool is_json = syntax_of_body(text, request_.headers) == Syntax::Json;
        request_.body =
            TextBody{is_json ? context_.variables.converted(without_comments(text), Variables::Place::Json)
                             : converted(text)};
    }

    QString file_at(const Value& source) const {
        const QString name = (source.items().empty() ? source : source.items().front()).text_or_empty();
        if (name.isEmpty() || name == "[]") {
            list(QObject::tr("the collection does not say which file it uploads. Add one."));
            return {};
        }
        return named_file(name, context_.folder, context_.imported);
    }

    void read_body(const Value& body) {
        static const QHash<QString, QString> types{{"json", "application/json"},
                                                   {"xml", "application/xml"},
                                                   {"html", "text/html"},
                                                   {"javascript", "application/javascript"}};
        const QString mode = body["mode"].text_or_empty().trimmed().toLower();
        if (!QStringList{"", "none", "raw", "urlencoded", "formdata", "file", "graphql"}.contains(mode)) {
            list(QObject::tr("its body, of the mode \"%1\", is left out.").arg(mode.left(30)));
        }
        FormBody form;
        MultipartBody multipart;
        for (const Value& field : body[mode].items()) {
            if (!is_enabled(field)) {
                continue;
            }
            if (mode == "urlencoded") {
                form.fields.emplace_back(converted(field["key"]), converted(field["value"]));
            } else if (const bool is_file = field["type"].text() == "file";
                       !is_file || !file_at(field["src"]).isEmpty()) {
                multipart.parts.push_back(
                    {field["key"].text_or_empty(), is_file ? QString() : converted(field["value"]),
                     is_file ? file_at(field["src"]) : QString(), field["contentType"].text_or_empty()});
            }
        }
        if (mode == "raw") {
            set_text_body(body["raw"].text_or_empty(),
                          types.value(body["options"]["raw"]["language"].text(), "text/plain"));
        } else if (mode == "graphql") {
            const QString values = body[mode]["variables"].text_or_empty().trimmed();
            set_text_body(QString(R"({"query": %1%2})")
                              .arg(to_json(body[mode]["query"]),
                                   values.isEmpty() ? "" : ", \"variables\": " + values + ' '),
                          "application/json");
        } else if (const QString path = mode == "file" ? file_at(body[mode]["src"]) : QString();
                   !path.isEmpty()) {
            request_.body = FileBody{path};
        } else if (!form.fields.empty()) {
            request_.body = form;
        } else if (!multipart.parts.empty()) {
            request_.body = multipart;
        }
    }

    void read_auth(const QString& type) {
        // Version 2.1 lists the settings, and 2.0 has an object.
        const auto setting = [&](const char* key) {
            const Value& settings = context_.auth[type];
            const auto found = std::ranges::find(settings.items(), Value(key),
                                                 [](const Value& each) { return each["key"]; });
            return (found == settings.items().end() ? settings[key] : (*found)["value"]).text_or_empty();
        };
        const auto secret = [&](const char* key, const char* variable) {
            return setting(key).isEmpty() ? QString("{{%1}}").arg(variable) : setting(key);
        };
        if (type == "bearer" || type == "oauth2") {
            request_.auth = {Auth::Kind::Bearer,
                             {},
                             converted(secret(type == "bearer" ? "token" : "accessToken", "token"))};
        } else if (type == "basic") {
            request_.auth = {Auth::Kind::Basic, converted(secret("username", "user")),
                             converted(setting("password"))};
        } else if (type == "apikey" && setting("in") == "query") {
            request_.url += (request_.url.contains('?') ? '&' : '?') +
                            converted(setting("key") + '=' + secret("value", "api_key"));
        } else if (type == "apikey") {
            add_header(setting("key"), secret("value", "api_key"));
        } else if (!type.isEmpty() && type != "noauth") {
            list(QObject::tr("its login, of the type %1, is left out.").arg(type.left(30)));
        }
    }

    const RequestContext& context_;
    Request request_;
};

} // namespace

Request request_of(const Value& item, const RequestContext& context) {
    return RequestReader(context).read(item);
}

} // namespace kneepoint::postman
