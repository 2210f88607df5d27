#include "core/plan/request.h"

#include "core/base/format.h"
#include "core/base/json_path.h"
#include "core/base/quantities.h"
#include "core/markup/markup_query.h"
#include "core/plan/limits.h"
#include "core/plan/masking.h"
#include "core/plan/template_syntax.h"

#include <QObject>
#include <QRegularExpression>
#include <QSet>
#include <QStringEncoder>

namespace kneepoint {
namespace {

/// RFC 9110, 5.6.2: what methods and header names are made of.
bool is_token(const QString& text) {
    static const QRegularExpression token(QRegularExpression::anchoredPattern("[-!#$%&'*+.^_`|~0-9A-Za-z]+"));
    return token.match(text).hasMatch();
}

bool has_control_character(const QString& text) {
    return std::ranges::any_of(
        text, [](QChar c) { return (c.unicode() < 0x20 && c != '\t') || c.unicode() == 0x7f; });
}

} // namespace

Result<> check_pattern(const QString& pattern) {
    if (const QRegularExpression compiled(pattern); !compiled.isValid()) {
        return bad_input(QObject::tr("\"%1\" is not a regular expression: %2.")
                             .arg(pattern.left(60), compiled.errorString()));
    }
    return {};
}

Result<> check_charset(const QString& name) {
    if (!name.isEmpty() && !QStringEncoder(name.toLatin1().constData()).isValid()) {
        return bad_input(
            QObject::tr(
                "\"%1\" is not a known encoding. Use a name such as UTF-8, ISO-8859-1 or windows-1252.")
                .arg(name.left(40)));
    }
    return {};
}

bool takes_body(const Request& request) {
    return request.protocol == Protocol::Http && request.method != "GET" && request.method != "HEAD";
}

Syntax syntax_of_body(const QString& body, const std::vector<Header>& headers) {
    const auto header =
        std::ranges::find_if(headers, [](const Header& each) { return each.is("Content-Type"); });
    const QString type = header == headers.end() ? QString() : header->value.toLower();
    const QStringView start = QStringView(body).trimmed().left(1);
    if (type.contains("json") || (!type.contains("multipart") && (start == u"{" || start == u"["))) {
        return Syntax::Json;
    }
    if (type.contains("x-www-form-urlencoded")) {
        return Syntax::Form;
    }
    return type.contains("xml") ? Syntax::Xml : Syntax::Plain;
}

Result<Think> parse_think(const QString& text) {
    const QStringList ends = text.trimmed().split(QRegularExpression(R"(\s*(-|–|\.\.|to)\s*)"));
    const auto least = ends.size() == 1 && ends.first().isEmpty() ? 0 : parse_duration(ends.first());
    const auto most = ends.size() == 1 ? least : parse_duration(ends.last());
    if (!least || !most || ends.size() > 2) {
        return bad_input(
            QObject::tr("\"%1\" is not a think time. Write seconds, as in 0.5, or a range, as in 1-3.")
                .arg(text.left(40)));
    }
    return Think{*least, *most};
}

QString text_of(const Think& think) {
    return think.min_s == think.max_s ? plain_number(think.max_s)
                                      : plain_number(think.min_s) + '-' + plain_number(think.max_s);
}

QUrl url_from(QString text) {
    // Given one lone %, QUrl would take every % for text, and so encode the other escapes a second time.
    static const QRegularExpression lone_percent("%(?![[:xdigit:]]{2})");
    return {text.contains('%') ? text.replace(lone_percent, "%25") : text};
}

Result<QUrl> parse_url(const QString& text) {
    constexpr auto any_case = QRegularExpression::CaseInsensitiveOption;
    static const QRegularExpression scheme("^[a-z][a-z0-9+.-]*://", any_case);
    static const QRegularExpression mistyped_scheme("^https?(:(?![0-9])|;?/)", any_case);
    static const QRegularExpression port_alone("^(https?://)?:?[0-9]+(/|$)", any_case);
    const QString typed = text.trimmed();
    const auto refuse = [&](const QString& reason) {
        return bad_input(
            QObject::tr("\"%1\" %2").arg(shareable(typed.left(1000)).simplified().left(100), reason));
    };
    if (typed.isEmpty()) {
        return bad_input(QObject::tr("The URL is empty. Give one, such as http://localhost:8080/."));
    }
    if (has_control_character(typed)) {
        return refuse(QObject::tr("holds a line break or a control character. Remove it."));
    }

    const bool has_scheme = scheme.match(typed).hasMatch();
    if (!has_scheme && mistyped_scheme.match(typed).hasMatch()) {
        return refuse(QObject::tr("has a mistyped scheme. Start it with http:// or https://."));
    }
    if (typed.size() > limits::header_bytes) {
        return refuse(QObject::tr("is longer than %1 KB. Shorten it.").arg(limits::header_bytes >> 10));
    }
    const QUrl url = url_from(has_scheme ? typed : "http://" + typed);
    if (url.scheme() == "ws" || url.scheme() == "wss") {
        return refuse(QObject::tr("is not an HTTP URL. A WebSocket takes a step of its own, \"websocket\"."));
    }
    if (url.isValid() && url.scheme() != "http" && url.scheme() != "https") {
        return refuse(QObject::tr("is not an HTTP URL. Start it with http:// or https://."));
    }
    // QUrl would read a bare 8080 as the address 0.0.31.144.
    if (!url.isValid() || url.host().isEmpty() || url.port() == 0 || port_alone.match(typed).hasMatch()) {
        return refuse(
            QObject::tr("has no valid host and port. Write it as in http://localhost:8080/path, with a "
                        "port from 1 to 65535."));
    }
    if (!url.userInfo().isEmpty()) {
        return bad_input(
            QObject::tr("The URL holds a user name or password, which would be stored with every run. "
                        "Give them as the request's Basic login."));
    }
    return url.adjusted(QUrl::RemoveFragment);
}

QString as_http(QString url, Protocol protocol) {
    static const QRegularExpression scheme(R"(^\s*ws(s?://))", QRegularExpression::CaseInsensitiveOption);
    return protocol == Protocol::WebSocket ? url.replace(scheme, R"(http\1)") : url;
}

Result<Header> parse_header(const QString& line) {
    const qsizetype colon = line.indexOf(':');
    if (colon < 0) {
        return bad_input(QObject::tr("The header that starts \"%1\" has no colon. Write it as Name: value.")
                             .arg(line.simplified().section(' ', 0, 0).left(40)));
    }
    const Header header{line.left(colon).trimmed(), line.mid(colon + 1).trimmed()};
    return check_header(header).map([&] { return header; });
}

Result<> check_header(const Header& header) {
    if (!is_token(header.name)) {
        return bad_input(
            QObject::tr("\"%1\" is not a header name. Write headers as Name: value, with only letters, "
                        "digits and hyphens in the name.")
                .arg(header.name.simplified().section(':', 0, 0).left(40) +
                     (header.name.contains(':') ? ":…" : "")));
    }
    if (has_control_character(header.value)) {
        return bad_input(
            QObject::tr("The header %1 holds a line break or a control character. Remove it, and give "
                        "each header on its own.")
                .arg(header.name));
    }
    if (header.is("Transfer-Encoding")) {
        return bad_input(
            QObject::tr("Remove the header Transfer-Encoding: a body is sent whole, with its length."));
    }
    return {};
}

QString origin_of(const Request& request) {
    static const QRegularExpression origin(R"(^\s*(?:[^/?#]*://)?(?:(?!(?<=\S)\$\{\s*raw\s*:)[^/?#])*)");
    return origin.match(request.url).captured();
}

QString http_origin_of(const Request& request) {
    return as_http(origin_of(request), request.protocol);
}

QString verb_of(const Request& request) {
    return request.protocol == Protocol::WebSocket ? "WebSocket"
           : request.protocol == Protocol::Grpc    ? "gRPC"
                                                   : request.method;
}

QString body_text_of(const Request& request) {
    const auto* body = std::get_if<TextBody>(&request.body);
    return body != nullptr ? body->text : QString();
}

Result<> check_variable_name(const QString& name) {
    static const QRegularExpression form(QRegularExpression::anchoredPattern(R"([\w.-]([\w .-]*[\w.-])?)"),
                                         QRegularExpression::UseUnicodePropertiesOption);
    if (!form.match(name).hasMatch() || QStringList{"uuid", "random", "vu", "filler"}.contains(name)) {
        return bad_input(QObject::tr("\"%1\" cannot name a variable. Use letters, digits and _, and none of "
                                     "uuid, random, vu and filler.")
                             .arg(name.left(40)));
    }
    return {};
}

Result<> check_extractor(const Extractor& extractor) {
    const auto parsed = [](const auto&) {};
    return check_variable_name(extractor.name).and_then([&]() -> Result<> {
        switch (extractor.kind) {
        case Extractor::Kind::Json:
            return JsonPath::parse(extractor.expression).map(parsed);
        case Extractor::Kind::Regex:
            return check_pattern(extractor.expression);
        case Extractor::Kind::Header:
            return check_header({extractor.expression});
        case Extractor::Kind::Css:
            return MarkupQuery::from_css(extractor.expression, extractor.attribute).map(parsed);
        case Extractor::Kind::XPath:
            return MarkupQuery::from_xpath(extractor.expression).map(parsed);
        case Extractor::Kind::Cookie:
            break;
        }
        return {};
    });
}

Result<> check_expect(const Expect& expect, Protocol protocol) {
    if (protocol == Protocol::Message && (!expect.status.empty() || !expect.headers.empty())) {
        return bad_input(QObject::tr("A message has no status and no headers."));
    }
    const int lowest = protocol == Protocol::Grpc ? 0 : 100;
    const int highest = protocol == Protocol::Grpc ? 16 : 999;
    if (std::ranges::any_of(expect.status, [&](int status) { return status < lowest || status > highest; })) {
        return bad_input((protocol == Protocol::Grpc
                              ? QObject::tr("A gRPC status is a number from 0, which is OK, to 16.")
                              : QObject::tr("A status is a number from 100 to 999.")));
    }
    if (expect.max_ms && !(*expect.max_ms > 0)) {
        return bad_input(QObject::tr("max_ms must be above 0."));
    }
    Result<> checked;
    const auto check = [&](Extractor::Kind kind, const QString& expression) {
        checked = checked ? check_extractor({"any", kind, expression}) : checked;
    };
    for (const QString& pattern : expect.matches) {
        check(Extractor::Kind::Regex, pattern);
    }
    for (const QString& path : expect.has) {
        check(Extractor::Kind::Json, path);
    }
    for (const SelectingCheck& kind : selecting_checks) {
        for (const auto& [expression, value] : expect.*kind.member) {
            check(kind.selector, expression);
        }
    }
    return checked;
}

Result<> check_method(const QString& method) {
    if (!is_token(method)) {
        return bad_input(QObject::tr("\"%1\" is not an HTTP method. Use one word, such as GET or POST.")
                             .arg(method.simplified()));
    }
    return {};
}

Result<> check_think(const Think& think) {
    if (!(think.min_s >= 0 && think.min_s <= think.max_s && think.max_s <= limits::think_s)) {
        return bad_input(QObject::tr("Think time goes from 0 to %1 s, with the lower end of a range first.")
                             .arg(limits::think_s));
    }
    return {};
}

Result<> check_url(const QString& url) {
    return has_placeholders(url) ? Result<>() : parse_url(url).map([](const QUrl&) {});
}

bool has_header(const std::vector<Header>& headers, const char* name) {
    return std::ranges::any_of(headers, [&](const Header& each) { return each.is(name); });
}

Result<> check_headers(const std::vector<Header>& headers) {
    QSet<QString> names;
    qsizetype size = 0;
    for (const Header& header : headers) {
        if (auto checked = check_header(header); !checked) {
            return checked;
        }
        if (names.contains(header.name.toLower())) {
            return bad_input(
                QObject::tr("The header %1 is given twice. Join its values in one.").arg(header.name));
        }
        names.insert(header.name.toLower());
        size += header.name.size() + header.value.size();
    }
    if (size > limits::header_bytes) {
        return bad_input(
            QObject::tr("The headers are larger than %1 KB. Shorten them.").arg(limits::header_bytes >> 10));
    }
    return {};
}

} // namespace kneepoint
