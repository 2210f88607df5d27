#include "core/engine/request_template.h"

#include "core/base/files.h"
#include "core/plan/limits.h"

#include <QFileInfo>
#include <QMimeDatabase>
#include <QRegularExpression>
#include <QUuid>

namespace kneepoint {
namespace {

using Syntax = TextTemplate::Syntax;

Result<QByteArray> bytes_of_file(const QString& path) {
    return read_file_bytes(path, limits::body_file_bytes);
}

QString type_of_file(const QString& path) {
    return QMimeDatabase().mimeTypeForFile(path, QMimeDatabase::MatchExtension).name();
}

Syntax syntax_of_body(const Request& request) {
    const auto header =
        std::ranges::find_if(request.headers, [](const Header& each) { return each.is("Content-Type"); });
    const QString type = header == request.headers.end() ? QString() : header->value.toLower();
    const QString start = request.body.trimmed().left(1);
    if (type.contains("json") || (!type.contains("multipart") && (start == "{" || start == "["))) {
        return Syntax::Json;
    }
    return type.contains("x-www-form-urlencoded") ? Syntax::Form
           : type.contains("xml")                 ? Syntax::Xml
                                                  : Syntax::Plain;
}

/// Quotes a name as browsers do in a multipart form.
QByteArray quoted(const QString& name) {
    return '"' + name.toUtf8().replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A") + '"';
}

/// Percent-encodes a form value, except for its placeholders.
QString form_encoded(const QString& text) {
    static const QRegularExpression reference(R"(\$\$\{|\$\{[^{}]*\})");
    QString result;
    qsizetype copied = 0;
    for (const auto& match : reference.globalMatch(text)) {
        result += QUrl::toPercentEncoding(text.mid(copied, match.capturedStart() - copied)) +
                  (match.captured() == "$${" ? "%24%7B" : match.captured());
        copied = match.capturedEnd();
    }
    return result + QUrl::toPercentEncoding(text.mid(copied));
}

template <typename T>
Result<T> at_field(Result<T> result, const char* field) {
    return result.map_error([&](const Error& error) { return Error{error.kind, error.message, field}; });
}

} // namespace

Result<RequestTemplate> RequestTemplate::compile(const Request& request, const Plan& plan,
                                                 const Scope& scope) {
    RequestTemplate compiled;
    compiled.fixed_ = {.method = request.method, .version = plan.http, .keep_alive = plan.keep_alive};
    compiled.grows_ = plan.body_bytes && takes_body(request) && request.body_kind == BodyKind::Text;
    const auto url =
        TextTemplate::compile(request.url, Syntax::Url, scope).and_then([&](const TextTemplate& text) {
            compiled.url_ = text;
            // An error quotes the URL as written, since the filled-in URL could reveal an environment value.
            return parse_url(text.start())
                .map([&](const QUrl& parsed) { compiled.fixed_.url = parsed; })
                .map_error([&](Error error) {
                    error.message.replace(text.start().trimmed().simplified().left(100),
                                          request.url.left(100));
                    return error;
                });
        });
    return at_field(url, "url")
        .and_then([&] { return compiled.compile_headers(request, scope); })
        .and_then([&] { return at_field(compiled.compile_body(request, scope), "body"); })
        .map([&] { return compiled; });
}

Result<> RequestTemplate::compile_headers(const Request& request, const Scope& scope) {
    const bool reads_body = request.expect.reads_body() ||
                            std::ranges::count(request.extract, Extractor::Kind::Header, &Extractor::kind) <
                                std::ssize(request.extract);
    std::vector<Header> headers = request.headers;
    if (request.auth.kind != Auth::Kind::None) {
        std::erase_if(headers, [](const Header& each) { return each.is("Authorization"); });
    }
    for (Header header : headers) {
        // Browsers also offer Brotli, which checks and extractors cannot decode.
        if (reads_body && header.is("Accept-Encoding") && header.value.contains("gzip")) {
            header.value = "gzip";
        }
        const auto value = at_field(TextTemplate::compile(header.value, Syntax::Header, scope), "headers");
        if (!value) {
            return failure_of(value);
        }
        fixed_.headers.push_back(header);
        headers_.push_back(*value);
    }
    const Auth& auth = request.auth;
    if (auth.kind == Auth::Kind::Bearer) {
        fixed_.headers.push_back({"Authorization"});
        return at_field(TextTemplate::compile("Bearer " + auth.secret, Syntax::Header, scope), "auth")
            .map([&](const TextTemplate& value) { headers_.push_back(value); });
    }
    return auth.kind == Auth::Kind::None
               ? Result<>()
               : at_field(TextTemplate::compile(auth.user + ':' + auth.secret, Syntax::Plain, scope), "auth")
                     .map([&](const TextTemplate& pair) { basic_ = pair; });
}

void RequestTemplate::set_default_header(const char* name, const QString& value) {
    if (!has_header(fixed_.headers, name)) {
        fixed_.headers.push_back({name});
        headers_.push_back(*TextTemplate::compile(as_literal(value), Syntax::Header, {}));
    }
}

Result<> RequestTemplate::add_piece(QByteArray bytes, const QString& text, Syntax syntax,
                                    const Scope& scope) {
    return TextTemplate::compile(text, syntax, scope).map([&](const TextTemplate& compiled) {
        body_.push_back({std::move(bytes), compiled});
    });
}

Result<> RequestTemplate::compile_body(const Request& request, const Scope& scope) {
    switch (request.body_kind) {
    case BodyKind::Text:
        return add_piece({},
                         grows_ ? request.body
                                : QString(request.body).remove(QRegularExpression(R"((?<!\$)\$\{filler\})")),
                         syntax_of_body(request), scope);
    case BodyKind::File:
        set_default_header("Content-Type", type_of_file(request.body_file));
        return bytes_of_file(request.body_file).map([&](const QByteArray& bytes) {
            body_.push_back({bytes});
        });
    case BodyKind::Multipart:
        return compile_multipart(request, scope);
    case BodyKind::Form:
        break;
    }
    set_default_header("Content-Type", "application/x-www-form-urlencoded");
    QStringList fields;
    std::ranges::transform(request.form, std::back_inserter(fields), [](const FormField& field) {
        return form_encoded(field.name) + '=' + form_encoded(field.value);
    });
    return add_piece({}, fields.join('&'), Syntax::Form, scope);
}

Result<> RequestTemplate::compile_multipart(const Request& request, const Scope& scope) {
    // Random, so that no value can end its part early.
    const QByteArray boundary = "kneepoint" + QUuid::createUuid().toByteArray(QUuid::Id128);
    if (const auto given =
            std::ranges::find_if(fixed_.headers, [](const Header& each) { return each.is("Content-Type"); });
        given != fixed_.headers.end()) {
        headers_.erase(headers_.begin() + (given - fixed_.headers.begin()));
        fixed_.headers.erase(given);
    }
    set_default_header("Content-Type", "multipart/form-data; boundary=" + boundary);
    for (const FormField& field : request.form) {
        const bool is_file = !field.file.isEmpty();
        const QString type = is_file && field.content_type.isEmpty() ? type_of_file(field.file)
                                                                     : field.content_type.simplified();
        const QByteArray head = (body_.empty() ? "--" : "\r\n--") + boundary +
                                "\r\nContent-Disposition: form-data; name=" + quoted(field.name) +
                                (is_file ? "; filename=" + quoted(QFileInfo(field.file).fileName()) : "") +
                                (type.isEmpty() ? "" : "\r\nContent-Type: " + type.toUtf8()) + "\r\n\r\n";
        const Result<> added =
            (is_file ? bytes_of_file(field.file) : QByteArray()).and_then([&](const QByteArray& bytes) {
                return add_piece(head + bytes, is_file ? QString() : field.value,
                                 type.contains("json") ? Syntax::Json : Syntax::Plain, scope);
            });
        if (!added) {
            return added;
        }
    }
    body_.push_back({"\r\n--" + boundary + "--\r\n"});
    return {};
}

bool RequestTemplate::is_fixed() const {
    return url_.is_fixed() && (!basic_ || basic_->is_fixed()) &&
           std::ranges::all_of(headers_, &TextTemplate::is_fixed) &&
           std::ranges::all_of(body_, [](const Piece& piece) { return piece.text.is_fixed(); });
}

std::optional<MessageParts> RequestTemplate::fill(const TemplateContext& context) const {
    MessageParts parts = fixed_;
    if (!url_.is_fixed()) {
        const auto text = url_.fill(context);
        if (!text) {
            return std::nullopt;
        }
        // The URL's fixed start was validated by `compile`, and the values after it are escaped.
        parts.url = QUrl(url_.start().trimmed().startsWith(fixed_.url.scheme() + "://", Qt::CaseInsensitive)
                             ? text->trimmed()
                             : "http://" + text->trimmed())
                        .adjusted(QUrl::RemoveFragment);
    }
    for (std::size_t i = 0; i < headers_.size(); ++i) {
        parts.headers[i].value = *headers_[i].fill(context);
    }
    if (basic_) {
        parts.headers.push_back({"Authorization", "Basic " + basic_->fill(context)->toUtf8().toBase64()});
    }
    for (const Piece& piece : body_) {
        parts.body.text += piece.bytes;
        if (!piece.text.is_fixed() || !piece.text.start().isEmpty()) {
            parts.body.text += piece.text.fill(context)->toUtf8();
        }
    }
    if (grows_) {
        parts.body = Body::growing(parts.body.text);
    }
    return parts;
}

} // namespace kneepoint
