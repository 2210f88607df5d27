#include "core/engine/request_template.h"

#include "core/base/files.h"
#include "core/plan/limits.h"
#include "core/plan/plan_load.h"

#include <QFileInfo>
#include <QMimeDatabase>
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

Syntax syntax_of_body(const QString& body, const std::vector<Header>& headers) {
    const auto header =
        std::ranges::find_if(headers, [](const Header& each) { return each.is("Content-Type"); });
    const QString type = header == headers.end() ? QString() : header->value.toLower();
    const QString start = body.trimmed().left(1);
    if (type.contains("json") || (!type.contains("multipart") && (start == "{" || start == "["))) {
        return Syntax::Json;
    }
    if (type.contains("x-www-form-urlencoded")) {
        return Syntax::Form;
    }
    return type.contains("xml") ? Syntax::Xml : Syntax::Plain;
}

/// Quotes a name as browsers do in a multipart form.
QByteArray quoted(const QString& name) {
    return '"' + name.toUtf8().replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A") + '"';
}

/// Adds a form's name or value, with its literal text escaped. Placeholders are escaped as they are filled
/// in.
void append_form_encoded(const QString& text, std::vector<Segment>& segments) {
    for (const Segment& segment : parse_template(text)) {
        const auto* literal = std::get_if<QString>(&segment);
        segments.push_back(literal != nullptr ? QString(QUrl::toPercentEncoding(*literal)) : segment);
    }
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
    compiled.grows_ = growing_body(plan) != nullptr && takes_body(request) &&
                      std::holds_alternative<TextBody>(request.body);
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
        .and_then([&] {
            return at_field(std::visit([&](const auto& body) { return compiled.compile_body(body, scope); },
                                       request.body),
                            "body");
        })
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

Result<> RequestTemplate::add_piece(QByteArray bytes, const std::vector<Segment>& text, Syntax syntax,
                                    const Scope& scope) {
    return TextTemplate::compile(text, syntax, scope).map([&](const TextTemplate& compiled) {
        body_.push_back({std::move(bytes), compiled});
    });
}

Result<> RequestTemplate::compile_body(const TextBody& body, const Scope& scope) {
    std::vector<Segment> segments = parse_template(body.text);
    std::erase_if(segments, [&](const Segment& segment) {
        const auto* placeholder = std::get_if<Placeholder>(&segment);
        return !grows_ && placeholder != nullptr && placeholder->kind == Placeholder::Kind::Filler;
    });
    return add_piece({}, segments, syntax_of_body(body.text, fixed_.headers), scope);
}

Result<> RequestTemplate::compile_body(const FileBody& file, const Scope& scope) {
    set_default_header("Content-Type", type_of_file(file.path));
    return bytes_of_file(file.path).and_then(
        [&](const QByteArray& bytes) { return add_piece(bytes, {}, Syntax::Plain, scope); });
}

Result<> RequestTemplate::compile_body(const FormBody& form, const Scope& scope) {
    set_default_header("Content-Type", "application/x-www-form-urlencoded");
    std::vector<Segment> segments;
    for (const auto& [name, value] : form.fields) {
        segments.emplace_back(QString(segments.empty() ? "" : "&"));
        append_form_encoded(name, segments);
        segments.emplace_back(QString("="));
        append_form_encoded(value, segments);
    }
    return add_piece({}, segments, Syntax::Form, scope);
}

Result<> RequestTemplate::compile_body(const MultipartBody& form, const Scope& scope) {
    // Random, so that no value can end its part early.
    const QByteArray boundary = "kneepoint" + QUuid::createUuid().toByteArray(QUuid::Id128);
    if (const auto given =
            std::ranges::find_if(fixed_.headers, [](const Header& each) { return each.is("Content-Type"); });
        given != fixed_.headers.end()) {
        headers_.erase(headers_.begin() + (given - fixed_.headers.begin()));
        fixed_.headers.erase(given);
    }
    set_default_header("Content-Type", "multipart/form-data; boundary=" + boundary);
    for (const FormPart& field : form.parts) {
        const bool is_file = !field.file.isEmpty();
        const QString type = is_file && field.content_type.isEmpty() ? type_of_file(field.file)
                                                                     : field.content_type.simplified();
        const QByteArray head = (body_.empty() ? "--" : "\r\n--") + boundary +
                                "\r\nContent-Disposition: form-data; name=" + quoted(field.name) +
                                (is_file ? "; filename=" + quoted(QFileInfo(field.file).fileName()) : "") +
                                (type.isEmpty() ? "" : "\r\nContent-Type: " + type.toUtf8()) + "\r\n\r\n";
        const Result<> added =
            (is_file ? bytes_of_file(field.file) : QByteArray()).and_then([&](const QByteArray& bytes) {
                return add_piece(head + bytes, parse_template(is_file ? QString() : field.value),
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
