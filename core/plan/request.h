#pragma once

#include "core/base/result.h"
#include "core/plan/template_syntax.h"

#include <QStringList>
#include <QUrl>

#include <optional>
#include <variant>
#include <vector>

namespace kneepoint {

struct Header {
    QString name;
    QString value;

    bool is(const char* wanted) const {
        return name.compare(QLatin1String(wanted), Qt::CaseInsensitive) == 0;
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
    enum class Kind { Json, Regex, Header };

    QString name;
    Kind kind = Kind::Json;
    /// A JSON path, a header's name or a regular expression. The last gives its first group, or else its
    /// whole match.
    QString expression;
    /// Without a fallback, a response that lacks the value fails the step.
    std::optional<QString> fallback;

    bool operator==(const Extractor&) const = default;
};

inline const QStringList extractor_keys{"json", "regex", "header"};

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

    bool reads_body() const {
        return !contains.isEmpty() || !lacks.isEmpty() || !matches.isEmpty() || !json.empty();
    }
    bool operator==(const Expect&) const = default;
};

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
    /// A user sends this request only in its first pass, and keeps its values and cookies.
    bool once = false;

    bool operator==(const Request&) const = default;
};

/// Where in a body the filler goes. Without it, the body is padded at its end.
constexpr QLatin1String filler_mark("${filler}");

/// GET and HEAD have no body to grow.
bool takes_body(const Request& request);

Syntax syntax_of_body(const QString& body, const std::vector<Header>& headers);
/// The URL up to its path, as it was typed.
QString origin_of(const Request& request);

/// A URL or a relative reference, unchecked. A % that starts no escape is encoded.
QUrl url_from(QString text);
/// Reads a URL as a browser's address bar would, with `http://` where there is no scheme.
Result<QUrl> parse_url(const QString& text);
inline int default_port_of(const QUrl& url) {
    return url.scheme() == "https" ? 443 : 80;
}
inline quint16 port_of(const QUrl& url) {
    return static_cast<quint16>(url.port(default_port_of(url)));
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
Result<> check_extractor(const Extractor& extractor);
Result<> check_expect(const Expect& expect);
Result<> check_method(const QString& method);
Result<> check_think(const Think& think);
/// A URL with placeholders passes here, and is checked once their values are known.
Result<> check_url(const QString& url);

} // namespace kneepoint
