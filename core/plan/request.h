#pragma once

#include "core/base/result.h"
#include "core/base/value.h"
#include "core/plan/template_syntax.h"

#include <QStringList>
#include <QUrl>

#include <array>
#include <optional>
#include <variant>
#include <vector>

namespace kneepoint {

struct Header {
    QString name;
    QString value;

    bool is(const char* wanted) const {
        const QLatin1String text(wanted);
        return name.size() == text.size() && name.compare(text, Qt::CaseInsensitive) == 0;
    }
    bool operator==(const Header&) const = default;
};

/// A pause, drawn evenly from this range.
struct Think {
    double min_s = 0;
    double max_s = 0;

    double mean_s() const { return (min_s + max_s) / 2; }
    bool operator==(const Think&) const = default;
};

/// Takes a value from a response, for later steps.
struct Extractor {
    enum class Kind { Json, Regex, Header, Css, XPath, Cookie };
    enum class Match { First, Last, Random, All, Numbered };

    QString name;
    Kind kind = Kind::Json;
    /// A JSON path, a regular expression, a CSS selector, an XPath, or the name of a header or a cookie.
    QString expression;
    /// Without a fallback, a response that lacks the value fails the step.
    std::optional<Value> fallback;
    Match match = Match::First;
    /// From 1, for `Match::Numbered`.
    int number = 0;
    /// A response that lacks the value leaves the old one. The fallback is for when there is none.
    bool keeps_old = false;
    /// What CSS takes of an element, in place of its text.
    QString attribute;
    /// What a pattern gives, with $1 for its first group. By default that group, or else the whole match.
    QString format;
    /// The header in which a pattern searches, in place of the body. `all_headers` is the whole head.
    QString header;
    /// The value to search, or one of `exchange_parts`, in place of the body.
    QString source;

    bool operator==(const Extractor&) const = default;
};

inline const QStringList extractor_keys{"json", "regex", "header", "css", "xpath", "cookie"};
inline const QStringList match_keys{"first", "last", "random", "all"};
constexpr QLatin1String all_headers("*");

/// What an extractor can search besides the response. The request is the last of its redirects.
enum class ExchangePart { Url, RequestHeaders, RequestBody, RedirectUrls, RedirectHeaders };
inline const QStringList exchange_parts{"request.url", "request.headers", "request.body", "redirects.url",
                                        "redirects.headers"};

using NamedTexts = std::vector<std::pair<QString, QString>>;

/// The checks on a response. All of them must hold.
struct Expect {
    /// If this is empty, any status below 400 passes.
    std::vector<int> status;
    QStringList contains;
    QStringList lacks;
    QStringList matches;
    /// Paths, and the text that each must give.
    NamedTexts json;
    /// Selectors, and the text that one of their matches must have.
    NamedTexts css;
    NamedTexts xpath;
    /// Headers, and text that each must contain in any letter case.
    NamedTexts headers;
    /// JSON paths that must find something.
    QStringList has;
    std::optional<double> max_ms;

    bool operator==(const Expect&) const = default;
};

/// The checks that select from a response, and compare what they find with a text.
struct SelectingCheck {
    const char* key;
    NamedTexts Expect::*member;
    Extractor::Kind selector;
};
constexpr std::array<SelectingCheck, 4> selecting_checks{
    {{"json", &Expect::json, Extractor::Kind::Json},
     {"css", &Expect::css, Extractor::Kind::Css},
     {"xpath", &Expect::xpath, Extractor::Kind::XPath},
     {"headers", &Expect::headers, Extractor::Kind::Header}}};

struct Auth {
    enum class Kind { None, Basic, Bearer };

    Kind kind = Kind::None;
    QString user;
    /// The password, or the token.
    QString secret;

    bool operator==(const Auth&) const = default;
};

/// One part of a multipart form.
struct FormPart {
    QString name;
    QString value;
    /// Sent in place of the value.
    QString file;
    QString content_type;

    bool operator==(const FormPart&) const = default;
};

struct TextBody {
    /// Empty for no body.
    QString text;

    bool operator==(const TextBody&) const = default;
};

struct FormBody {
    NamedTexts fields;

    bool operator==(const FormBody&) const = default;
};

struct MultipartBody {
    std::vector<FormPart> parts;

    bool operator==(const MultipartBody&) const = default;
};

struct FileBody {
    QString path;

    bool operator==(const FileBody&) const = default;
};

using RequestBody = std::variant<TextBody, FormBody, MultipartBody, FileBody>;

/// How a client tries again after no response, a 5xx, a 408 or a 429.
struct RetryPolicy {
    int times = 0;
    double backoff_s = 0;

    bool operator==(const RetryPolicy&) const = default;
};

/// How the images, scripts and style sheets of a page are fetched.
struct EmbeddedResources {
    /// Only URLs that match this pattern. By default, those on the plan's own servers.
    QString only;
    QString except;
    int at_once = 6;
    /// A VU fetches each URL only once.
    bool is_cached = true;

    bool operator==(const EmbeddedResources&) const = default;
};

/// How a response of server-sent events is read.
struct StreamOptions {
    /// In the order of `stream_kinds`, after the first.
    enum class Kind { None, Sse, Llm };

    Kind kind = Kind::None;
    /// A pattern for the name or the data of the event that ends it.
    QString until;
    /// It ends with this many.
    std::optional<int> events;
    /// The longest wait for the first event or token, and for any other.
    std::optional<double> first_s;
    std::optional<double> silence_s;

    bool operator==(const StreamOptions&) const = default;
};

inline const QStringList stream_kinds{"sse", "llm"};

/// What a step that reaches a server speaks.
enum class Protocol {
    Http,
    /// Opens a WebSocket, which stays open while its node's children run.
    WebSocket,
    /// Sends or awaits a message on the WebSocket around it. It has no URL, and its body is its text.
    Message,
    /// Its body is its message as JSON, and its headers are its metadata.
    Grpc
};

struct SocketOptions {
    /// The connection outlasts the VU, for its user's next pass or, in a rate, for a later VU.
    bool keeps_open = false;
    /// Heartbeats: whole messages, and what to send for each.
    NamedTexts replies;

    bool operator==(const SocketOptions&) const = default;
};

struct MessageOptions {
    bool sends = true;
    /// The text stands for the bytes of a binary message.
    bool is_base64 = false;
    /// The step ends with the first message that passes these checks. Without them it ends once it has sent.
    std::optional<Expect> await;

    bool operator==(const MessageOptions&) const = default;
};

struct GrpcOptions {
    /// A .proto file or a descriptor set. Without one, the server is asked by reflection.
    QString proto;
    /// More folders in which the imports of a .proto file are looked for.
    QStringList import_paths;

    bool operator==(const GrpcOptions&) const = default;
};

/// As the user typed it, with its `${placeholders}`. Paths are absolute.
struct Request {
    QString method = "GET";
    QString url;
    std::vector<Header> headers;
    RequestBody body;
    /// The pause after the response. After a scenario's last request, it comes before a concurrent user's
    /// next VU.
    Think think;
    Auth auth;
    std::vector<Extractor> extract;
    Expect expect;
    /// Overrides the plan's setting.
    std::optional<bool> follow_redirects;
    /// After a 301 or a 302 any method becomes GET, and not only POST.
    bool redirects_with_get = false;
    /// Overrides the plan's setting.
    std::optional<double> timeout_s;
    RetryPolicy retry;
    std::optional<EmbeddedResources> resources;
    /// Of the body, and of the values in the query. Empty for UTF-8.
    QString charset;
    /// A redirect to another origin gets the login and all other headers too.
    bool redirects_with_login = false;
    /// A gRPC call has no `kind`, since its method says whether it streams.
    StreamOptions stream;
    Protocol protocol = Protocol::Http;
    // Each of these counts only for its own protocol.
    SocketOptions socket;
    MessageOptions message;
    GrpcOptions grpc;

    bool keeps_socket_open() const { return protocol == Protocol::WebSocket && socket.keeps_open; }
    bool operator==(const Request&) const = default;
};

/// Calls `visit` on the request's `expect`, and on its `await` if it has one.
void visit_checks(auto& request, const auto& visit) {
    visit(request.expect);
    if (request.message.await) {
        visit(*request.message.await);
    }
}

/// Where in a body the filler goes. Without it, the body is padded at its end.
constexpr QLatin1String filler_mark("${filler}");

/// Whether it has a body that can grow: it is HTTP, and neither GET nor HEAD.
bool takes_body(const Request& request);

Syntax syntax_of_body(const QString& body, const std::vector<Header>& headers);
/// The URL up to its path, or to a raw value that follows its host, as it was typed.
QString origin_of(const Request& request);
/// The same with http:// for a WebSocket's ws://.
QString http_origin_of(const Request& request);
/// What stands before the URL in a label: the method, or the name of another protocol.
QString verb_of(const Request& request);
/// Empty for any other kind of body.
QString body_text_of(const Request& request);

/// A URL or a relative reference, unchecked. A % that starts no escape is encoded.
QUrl url_from(QString text);
/// Reads a URL as a browser's address bar would, with `http://` where there is no scheme.
Result<QUrl> parse_url(const QString& text);
/// For a WebSocket, the URL of its handshake, with http:// for ws://. Otherwise the text as it is.
QString as_http(QString url, Protocol protocol);
inline int default_port_of(const QUrl& url) {
    return url.scheme() == "https" ? 443 : 80;
}
inline quint16 port_of(const QUrl& url) {
    return static_cast<quint16>(url.port(default_port_of(url)));
}

inline bool same_origin(const QUrl& one, const QUrl& other) {
    return one.scheme() == other.scheme() && one.host() == other.host() && port_of(one) == port_of(other);
}

bool has_header(const std::vector<Header>& headers, const char* name);
/// Reads `Name: value`.
Result<Header> parse_header(const QString& line);

/// Reads "2" or "1-3", in seconds or with units. Empty text is no pause.
Result<Think> parse_think(const QString& text);
QString text_of(const Think& think);

Result<> check_header(const Header& header);
Result<> check_headers(const std::vector<Header>& headers);
Result<> check_variable_name(const QString& name);
Result<> check_pattern(const QString& pattern);
Result<> check_charset(const QString& name);
Result<> check_extractor(const Extractor& extractor);
Result<> check_expect(const Expect& expect, Protocol protocol = Protocol::Http);
Result<> check_method(const QString& method);
Result<> check_think(const Think& think);
/// A URL with placeholders passes here, and is checked once their values are known.
Result<> check_url(const QString& url);

} // namespace kneepoint
