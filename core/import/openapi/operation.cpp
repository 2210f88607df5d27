#include "core/import/openapi/operation.h"

#include "core/base/json_parser.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint::openapi {
namespace {

QString encoded_text(const QString& text) {
    return QUrl::toPercentEncoding(text);
}

QString place_of(const Value& parameter) {
    return parameter["in"].text_or_empty().trimmed().toLower();
}

/// What one way to sign in needs, in the order of preference.
struct Login {
    enum class Kind { Bearer, Header, Basic, Query, Cookie, Unknown };

    Kind kind = Kind::Unknown;
    QString key;
    QStringList variables;
};

Login login_for(const Value& scheme) {
    const QString type = scheme["type"].text().toLower();
    const QString http = scheme["scheme"].text().toLower();
    if (type == "basic" || (type == "http" && http == "basic")) {
        return {Login::Kind::Basic, {}, {"user", "password"}};
    }
    if (type == "oauth2" || type == "openidconnect" || (type == "http" && http == "bearer")) {
        return {Login::Kind::Bearer, {}, {"token"}};
    }
    const QString place = place_of(scheme);
    const QString key = scheme["name"].text();
    return {type != "apikey"    ? Login::Kind::Unknown
            : place == "header" ? Login::Kind::Header
            : place == "query"  ? Login::Kind::Query
                                : Login::Kind::Cookie,
            key,
            {variable_name_for(key.toLower().replace('-', '_'))}};
}

class RequestBuilder {
public:
    RequestBuilder(const Operation& operation, Description& description, const Variables& variables)
        : operation_(operation), description_(description), variables_(variables) {}

    BuiltRequest build() {
        request_.method = operation_.method;
        const std::vector<const Value*> parameters = all_parameters();
        add_path(parameters);
        for (const Value* parameter : parameters) {
            add_parameter(*parameter);
        }
        add_body(description_.resolved(own()["requestBody"])["content"]);
        add_login();
        add_accept();
        request_.url += query_.isEmpty() ? QString() : '?' + query_.join('&');
        if (!cookies_.isEmpty()) {
            request_.headers.push_back({"Cookie", cookies_.join("; ")});
        }
        return {request_, unsupported_, credentials_, login_advice_};
    }

private:
    const Value& own() const { return *operation_.own; }
    /// The operation's own value, or else the file's.
    const Value& inherited(const char* key) const {
        return own()[key].is_null() ? description_.root[key] : own()[key];
    }

    static QString missing(const QString& name) { return reference_to(variable_name_for(name)); }

    void list(const QString& what) { unsupported_ << operation_.label().left(100) + ": " + what; }

    /// The operation's replace the path's of the same name and place.
    std::vector<const Value*> all_parameters() {
        std::vector<const Value*> all;
        QSet<QString> seen;
        for (const Value* holder : {operation_.own, operation_.path_item}) {
            for (const Value& each : (*holder)["parameters"].items()) {
                const Value& parameter = description_.resolved(each);
                if (const QString key = place_of(parameter) + ' ' + parameter["name"].text();
                    !seen.contains(key)) {
                    seen << key;
                    all.push_back(&parameter);
                }
            }
        }
        return all;
    }

    /// The user's value wins over the file's. Null where the variable is to be used.
    Value value_of(const Value& parameter, const QString& variable) {
        if (variables_.given.contains(variable)) {
            return {};
        }
        if (const Value::Object& content = parameter["content"].members(); !content.empty()) {
            const Value given = value_of(content.front().value, variable);
            return given.is_null() ? given : given.text();
        }
        const Value own_value = description_.given_for(parameter);
        return !own_value.is_null() ? own_value
                                    : description_.given_by_schema(
                                          parameter["schema"].is_null() ? parameter : parameter["schema"]);
    }

    static QStringList texts_of(const Value& value, QString (*escaped)(const QString&)) {
        QStringList texts;
        for (const Value::Member& member : value.members()) {
            texts << escaped(member.name) << escaped(member.value.text());
        }
        for (const Value& item : value.is_list() || value.is_object() ? value.items() : Value::List{value}) {
            texts << escaped(item.text());
        }
        return texts;
    }

    void add_path(const std::vector<const Value*>& parameters) {
        // Some files tell operations of one path apart by a fragment.
        request_.url = operation_.path.section('#', 0, 0).replace('$', "%24");
        request_.url.prepend(request_.url.startsWith('/') ? "" : "/");
        for (const auto& [name, owner] : parameters_in_path(operation_.path)) {
            const auto declared = std::ranges::find_if(parameters, [&, &wanted = name](const Value* each) {
                return place_of(*each) == "path" && (*each)["name"].text() == wanted;
            });
            const QString own_name = variable_name_for(owner + '_' + name);
            const bool is_shared =
                !variables_.ambiguous.contains(name) ||
                (variables_.given.contains(variable_name_for(name)) && !variables_.given.contains(own_name));
            const QString variable = is_shared ? variable_name_for(name) : own_name;
            const Value value = declared == parameters.end() ? Value() : value_of(**declared, variable);
            // The lookbehind passes over a placeholder that is there already.
            request_.url.replace(
                QRegularExpression(R"((?<!\$)\{)" + QRegularExpression::escape(name) + R"(\})"),
                value.is_null() ? reference_to(variable) : texts_of(value, encoded_text).join(','));
        }
    }

    void add_query(const Value& parameter, const Value& value) {
        static const QHash<QString, QString> separators{{"ssv", "%20"},
                                                        {"spaceDelimited", "%20"},
                                                        {"tsv", "%09"},
                                                        {"pipes", "%7C"},
                                                        {"pipeDelimited", "%7C"}};
        const QString name = encoded_text(parameter["name"].text());
        const bool is_version_2 = description_.root["openapi"].is_null();
        const QString style = parameter[is_version_2 ? "collectionFormat" : "style"].text_or_empty();
        const bool explodes = is_version_2                     ? style == "multi"
                              : parameter["explode"].is_null() ? !separators.contains(style)
                                                               : parameter["explode"] == Value(true);
        const QStringList texts = texts_of(value, encoded_text);
        if (value.is_object() && (explodes || style == "deepObject")) {
            for (qsizetype i = 0; i < texts.size(); i += 2) {
                query_ << (style == "deepObject" ? name + "%5B" + texts[i] + "%5D" : texts[i]) + '=' +
                              texts[i + 1];
            }
        } else {
            query_ << name + '=' + texts.join(explodes ? '&' + name + '=' : separators.value(style, ","));
        }
    }

    void add_parameter(const Value& parameter) {
        const QString name = parameter["name"].text();
        const QString place = place_of(parameter);
        const QString variable = variable_name_for(name);
        if (place == "body") {
            add_body(Value::Object{
                {media_type_among(inherited("consumes")), Value::Object{{"schema", parameter["schema"]}}}});
            return;
        }
        if (place == "path" ||
            (parameter["required"] != Value(true) && !variables_.given.contains(variable))) {
            return;
        }
        const Value value = value_of(parameter, variable);
        const QString text =
            value.is_null() ? reference_to(variable)
                            : as_literal(texts_of(value, [](const QString& each) { return each; }).join(','));
        if (place == "query") {
            value.is_null() ? void(query_ << encoded_text(name) + '=' + text) : add_query(parameter, value);
        } else if (place == "header") {
            add_header({name, text.simplified()});
        } else if (place == "cookie") {
            cookies_ << as_literal(name) + '=' + text;
        } else if (parameter["type"].text() == "file") {
            list(QObject::tr("it uploads a file as \"%1\". Add one to its form.").arg(name.left(60)));
        } else if (place == "formdata") {
            add_field(name, text, inherited("consumes").text().contains("multipart"));
        } else {
            list(QObject::tr("its parameter \"%1\" is in no known place, and is left out.")
                     .arg(name.left(60)));
        }
    }

    void add_header(const Header& header) {
        if (!check_header(header)) {
            list(QObject::tr("the header \"%1\" cannot be sent.").arg(header.name.left(60)));
        } else if (!has_header(request_.headers, qPrintable(header.name))) {
            request_.headers.push_back(header);
        }
    }

    void add_field(const QString& name, const QString& text, bool is_multipart) {
        if (std::holds_alternative<TextBody>(request_.body)) {
            request_.body = is_multipart ? RequestBody(MultipartBody()) : FormBody();
        }
        if (auto* form = std::get_if<FormBody>(&request_.body)) {
            form->fields.emplace_back(as_literal(name), text);
        } else {
            std::get<MultipartBody>(request_.body).parts.push_back({name, text});
        }
    }

    /// JSON if the list, or the map's keys, have it.
    static QString media_type_among(const Value& types) {
        QStringList names;
        std::ranges::transform(types.items(), std::back_inserter(names), &Value::text);
        std::ranges::transform(types.members(), std::back_inserter(names), &Value::Member::name);
        return (names.filter("application/json") + names.filter("json") + names.filter("form") + names)
            .value(0, "application/json");
    }

    void add_body(const Value& content) {
        if (content.members().empty()) {
            return;
        }
        const QString type = media_type_among(content);
        const Value example = description_.given_for(content[type]);
        const Value schema =
            example.is_null() ? content[type]["schema"] : Value::Object{{"example", example}};
        const bool is_json = type.contains("json") || type == "*/*";
        if (type.contains("form")) {
            for (const auto& [name, json] : description_.members_for(schema, missing)) {
                add_field(name, parse_json_value(json.toUtf8()).value_or(json).text(),
                          type.contains("multipart"));
            }
            return;
        }
        const Value given = description_.given_by_schema(schema);
        // An example of JSON is often written as text.
        if (given.is_text() &&
            (!is_json || parse_json_value(given.text().toUtf8()).value_or(Value()).is_object())) {
            request_.body = TextBody{as_literal(given.text())};
        } else if (is_json) {
            request_.body = TextBody{description_.json_for(schema, "body", missing)};
        } else {
            request_.body = TextBody{"${raw:body}"};
            list(QObject::tr("the file has no example of its body, as %1. Give one.").arg(type.left(60)));
        }
        add_header({"Content-Type", type == "*/*" ? "application/json" : as_literal(type)});
    }

    void add_accept() {
        const auto& responses = own()["responses"].members();
        const auto success = std::ranges::find_if(
            responses, [](const Value::Member& each) { return each.name.startsWith('2'); });
        const Value& content = success == responses.end() ? inherited("produces")
                                                          : description_.resolved(success->value)["content"];
        if (const Value& types = content.is_null() ? inherited("produces") : content;
            types.items().size() + types.members().size() > 1) {
            add_header({"Accept", as_literal(media_type_among(types))});
        }
    }

    /// Of the alternatives: one whose values the user gave, or else none if that is allowed, or else the
    /// usual.
    void add_login() {
        const Value& root = description_.root;
        const Value& schemes = root["securityDefinitions"].is_null() ? root["components"]["securitySchemes"]
                                                                     : root["securityDefinitions"];
        std::optional<std::pair<int, std::vector<Login>>> best;
        QStringList ways;
        for (const Value& alternative : inherited("security").items()) {
            std::vector<Login> logins;
            QStringList needed;
            QString hint;
            int rank = 0;
            for (const Value::Member& named : alternative.members()) {
                const Value& scheme = description_.resolved(schemes[named.name]);
                needed << logins.emplace_back(login_for(scheme)).variables;
                rank = std::max(rank, 1 + static_cast<int>(logins.back().kind));
                hint = scheme["description"].text_or_empty().simplified().left(200);
            }
            rank -=
                !needed.isEmpty() && variables_.given.contains(QSet(needed.begin(), needed.end())) ? 100 : 0;
            ways << needed.join(QObject::tr(" and "));
            if (!best || rank < best->first) {
                best = std::pair(rank, logins);
                credentials_ = needed;
                login_advice_ = hint.isEmpty() ? hint : QObject::tr("The file says: %1").arg(hint);
            }
        }
        for (const Login& login : best ? best->second : std::vector<Login>()) {
            add(login);
        }
        const QString chosen = credentials_.join(QObject::tr(" and "));
        ways.removeAll(chosen);
        const QString others =
            ways.isEmpty() ? QString() : QObject::tr("It also takes: %1.").arg(ways.mid(0, 8).join("; "));
        login_advice_ = best && best->first > 0
                            ? (QObject::tr("The login takes a value for %1.").arg(chosen) + ' ' + others +
                               ' ' + login_advice_)
                                  .simplified()
                            : QString();
    }

    void add(const Login& login) {
        const QString secret = reference_to(login.variables.last());
        switch (login.kind) {
        case Login::Kind::Bearer:
            request_.auth = {Auth::Kind::Bearer, {}, secret};
            break;
        case Login::Kind::Basic:
            request_.auth = {Auth::Kind::Basic, reference_to(login.variables.first()), secret};
            break;
        case Login::Kind::Header:
            add_header({login.key, secret});
            break;
        case Login::Kind::Query:
            query_ << encoded_text(login.key) + '=' + secret;
            break;
        case Login::Kind::Cookie:
            cookies_ << as_literal(login.key) + '=' + secret;
            break;
        case Login::Kind::Unknown:
            unsupported_ << QObject::tr(
                "A login that is not Basic, a bearer token or an API key is left out.");
        }
    }

    const Operation& operation_;
    Description& description_;
    const Variables& variables_;
    QStringList unsupported_;
    QStringList credentials_;
    QString login_advice_;
    Request request_;
    QStringList query_;
    QStringList cookies_;
};

} // namespace

NamedTexts parameters_in_path(const QString& path) {
    static const QRegularExpression part(R"(\{([^{}]++)\}|/([\w-]++))");
    NamedTexts parameters;
    QString owner;
    for (const auto& match : part.globalMatch(path)) {
        if (match.hasCaptured(1)) {
            parameters.emplace_back(match.captured(1), owner);
        } else {
            owner = match.captured(2);
        }
    }
    return parameters;
}

BuiltRequest request_for(const Operation& operation, Description& description, const Variables& variables) {
    return RequestBuilder(operation, description, variables).build();
}

} // namespace kneepoint::openapi
