#include "core/engine/request_template.h"

#include "core/base/utf8.h"
#include "core/plan/masking.h"
#include "core/plan/plan_load.h"

#include <QFileInfo>
#include <QMimeDatabase>
#include <QRegularExpression>
#include <QUuid>

namespace kneepoint {
namespace {

QString type_of_file(const QString& path) {
    return QMimeDatabase().mimeTypeForFile(path, QMimeDatabase::MatchExtension).name();
}

/// Quotes a name as browsers do in a multipart form.
QByteArray quoted(const QString& name) {
    return '"' + name.toUtf8().replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A") + '"';
}

/// Adds a form's name or value, with its literal text escaped. Placeholders are escaped as they are filled
/// in.
void append_form_encoded(const QString& text, const QByteArray& charset, std::vector<Segment>& segments) {
    for (const Segment& segment : parse_template(text)) {
        const auto* literal = std::get_if<QString>(&segment);
        segments.push_back(literal != nullptr ? QString(encoded(*literal, charset).toPercentEncoding())
                                              : segment);
    }
}

} // namespace

Result<RequestTemplate> RequestTemplate::compile(const Request& request, const Plan& plan,
                                                 const QUrl& previous, const Scope& scope, BodyStore& store) {
    RequestTemplate compiled;
    compiled.charset_ = scope.charset;
    compiled.fixed_ = {.method = request.method,
                       .keep_alive = plan.keep_alive || request.protocol == Protocol::WebSocket};
    compiled.protocol_ = request.protocol;
    compiled.grows_ = growing_body(plan) != nullptr && takes_body(request) &&
                      std::holds_alternative<TextBody>(request.body);
    return at_field(request.protocol == Protocol::Message ? Result<>()
                                                          : compiled.compile_url(request, previous, scope),
                    "url")
        .and_then([&] { return compiled.compile_headers(request, scope); })
        .and_then([&] {
            return at_field(
                std::visit([&](const auto& body) { return compiled.compile_body(body, scope, store); },
                           request.body),
                "body");
        })
        .map([&] {
            compiled.split_target();
            return compiled;
        });
}

Result<> RequestTemplate::compile_url(const Request& request, const QUrl& previous, const Scope& scope) {
    return TextTemplate::compile(request.url, Syntax::Url, scope)
        .and_then([&](const TextTemplate& text) -> Result<> {
            url_ = text;
            if (text.ends_in_reference() && text.start().trimmed().isEmpty()) {
                fixed_.url = previous.resolved(QUrl("/"));
                return !previous.isEmpty() ? Result<>()
                                           : bad_input(QObject::tr(
                                                 "No request comes before this one, so its URL must start "
                                                 "with its server, as in http://localhost:8080${raw:path}."));
            }
            // An error quotes the URL as written, since the filled-in URL could reveal an environment
            // value.
            return parse_url(as_http(text.start(), protocol_))
                .map([&](const QUrl& parsed) { fixed_.url = parsed; })
                .map_error([&](Error error) {
                    error.message.replace(QRegularExpression(R"(^".*" (?=[^"]*$))"),
                                          '"' + shareable(request.url).simplified().left(100).remove('\\') +
                                              "\" ");
                    return error;
                });
        });
}

Result<> RequestTemplate::compile_headers(const Request& request, const Scope& scope) {
    std::vector<Header> headers = request.headers;
    if (request.auth.kind != Auth::Kind::None) {
        std::erase_if(headers, [](const Header& each) { return each.is("Authorization"); });
    }
    for (const Header& header : headers) {
        const auto value = at_field(
            TextTemplate::compile(header.value, header.is("Cookie") ? Syntax::Cookie : Syntax::Header, scope),
            "headers");
        if (!value) {
            return failure_of(value);
        }
        add_header(header.name, *value);
    }
    const Auth& auth = request.auth;
    if (auth.kind == Auth::Kind::Bearer) {
        return at_field(TextTemplate::compile("Bearer " + auth.secret, Syntax::Header, scope), "auth")
            .map([&](const TextTemplate& value) { add_header("Authorization", value); });
    }
    return auth.kind == Auth::Kind::None
               ? Result<>()
               : at_field(TextTemplate::compile(auth.user + ':' + auth.secret, Syntax::Plain, scope), "auth")
                     .map([&](const TextTemplate& pair) { basic_ = pair; });
}

void RequestTemplate::add_header(const QString& name, const TextTemplate& value) {
    fixed_.headers.push_back({name, value.start()});
    headers_.push_back(value);
}

void RequestTemplate::set_default_header(const char* name, const QString& value) {
    if (!has_header(fixed_.headers, name)) {
        add_header(name, *TextTemplate::compile(as_literal(value), Syntax::Header, {}));
    }
}

Result<> RequestTemplate::add_text(const std::vector<Segment>& text, Syntax syntax, const Scope& scope,
                                   BodyStore& store) {
    return TextTemplate::compile(text, syntax, scope).and_then([&](const TextTemplate& compiled) {
        qint64 size = 0;
        for (const auto& [fixed, value] : compiled.split()) {
            size += body_.emplace_back(Piece{encoded(fixed, charset_), value}).bytes.size();
        }
        return store.count(size);
    });
}

Result<> RequestTemplate::add_file(const QString& path, BodyStore& store) {
    return store.file(path).map([&](const QByteArray& bytes) { body_.push_back({bytes}); });
}

Result<> RequestTemplate::compile_body(const TextBody& body, const Scope& scope, BodyStore& store) {
    std::vector<Segment> segments = parse_template(body.text);
    std::erase_if(segments, [&](const Segment& segment) {
        const auto* placeholder = std::get_if<Placeholder>(&segment);
        return !grows_ && placeholder != nullptr && placeholder->kind == Placeholder::Kind::Filler;
    });
    return add_text(segments, syntax_of_body(body.text, fixed_.headers), scope, store);
}

Result<> RequestTemplate::compile_body(const FileBody& file, const Scope& /*scope*/, BodyStore& store) {
    set_default_header("Content-Type", type_of_file(file.path));
    return add_file(file.path, store);
}

Result<> RequestTemplate::compile_body(const FormBody& form, const Scope& scope, BodyStore& store) {
    set_default_header("Content-Type", "application/x-www-form-urlencoded");
    std::vector<Segment> segments;
    for (const auto& [name, value] : form.fields) {
        segments.emplace_back(QString(segments.empty() ? "" : "&"));
        append_form_encoded(name, charset_, segments);
        segments.emplace_back(QString("="));
        append_form_encoded(value, charset_, segments);
    }
    return add_text(segments, Syntax::Form, scope, store);
}

Result<> RequestTemplate::compile_body(const MultipartBody& form, const Scope& scope, BodyStore& store) {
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
        body_.push_back({head});
        const Result<> added =
            is_file ? add_file(field.file, store)
                    : add_text(parse_template(field.value),
                               type.contains("json") ? Syntax::Json : Syntax::Plain, scope, store);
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

MessageParts RequestTemplate::known_parts() const {
    MessageParts parts{.method = fixed_.method, .url = fixed_.url};
    for (std::size_t i = 0; i < headers_.size(); ++i) {
        if (headers_[i].is_fixed()) {
            parts.headers.push_back(fixed_.headers[i]);
        }
    }
    if (basic_ && basic_->is_fixed()) {
        parts.headers.push_back({"Authorization", "Basic " + basic_->start().toUtf8().toBase64()});
    }
    return parts;
}

Result<QUrl> RequestTemplate::url_of(const QString& text, const QUrl& last_url) const {
    const QUrl own = url();
    const bool has_scheme =
        as_http(url_.start(), protocol_).trimmed().startsWith(own.scheme() + "://", Qt::CaseInsensitive);
    const QUrl filled =
        url_.ends_in_reference()
            ? (same_origin(last_url, own) ? last_url : own)
                  .resolved(url_from(as_http(text.mid(url_.start().size()), protocol_).trimmed()))
            : url_from(has_scheme ? as_http(text, protocol_).trimmed() : "http://" + text.trimmed());
    if (!filled.isValid() || !same_origin(filled, own)) {
        return bad_input(QObject::tr("A raw value gives a URL that is not valid, or is on another server."));
    }
    return filled.adjusted(QUrl::RemoveFragment | QUrl::RemoveUserInfo);
}

// The URL is encoded once, with a mark for each value.
void RequestTemplate::split_target() {
    if (url_.is_fixed() || url_.has_unescaped_value()) {
        return;
    }
    const QByteArray mark = 'm' + QUuid::createUuid().toByteArray(QUuid::Id128) + 'm';
    const auto parts = url_.split();
    QString marked;
    for (const auto& [fixed, value] : parts) {
        marked += fixed + (value.is_fixed() ? "" : mark);
    }
    const QStringList texts =
        QString::fromStdString(RequestUrl(url_of(marked, {}).value_or(QUrl())).target()).split(mark);
    // A value may have been in the fragment, or before a "..".
    for (std::size_t i = 0; std::cmp_equal(texts.size(), parts.size()) && i < parts.size(); ++i) {
        target_.push_back({texts[static_cast<qsizetype>(i)].toLatin1(), parts[i].second});
    }
}

Result<> RequestTemplate::fill_url(RequestUrl& url, const TemplateContext& context,
                                   const QUrl& last_url) const {
    static thread_local QString text;
    if (target_.empty()) {
        return url_.is_fixed() ? Result<>()
                               : url_.fill(context, text)
                                     .and_then([&] { return url_of(text, last_url); })
                                     .map([&](const QUrl& filled) { url = filled; });
    }
    std::string& target = url.rewrite_target();
    for (const Piece& piece : target_) {
        if (Result<> filled = piece.text.fill(context, text); !filled) {
            return filled;
        }
        append_utf8(target.append(view_of(piece.bytes)), text);
    }
    return {};
}

Result<> RequestTemplate::refill(MessageParts& parts, const TemplateContext& context,
                                 const QUrl& last_url) const {
    static thread_local QString text;
    static thread_local std::string bytes;
    Result<> filled = fill_url(parts.url, context, last_url);
    for (std::size_t i = 0; i < headers_.size() && filled; ++i) {
        if (!headers_[i].is_fixed()) {
            filled = headers_[i].fill(context, parts.headers[i].value);
        }
    }
    if (filled && basic_ && (!basic_->is_fixed() || parts.headers.size() == headers_.size())) {
        filled = basic_->fill(context, text);
        parts.headers.resize(headers_.size() + 1);
        parts.headers.back() = {"Authorization", "Basic " + text.toUtf8().toBase64()};
    }
    parts.body.clear();
    for (const Piece& piece : body_) {
        parts.body.append(piece.bytes);
        if (filled && !piece.text.is_fixed()) {
            filled = piece.text.fill(context, text);
            charset_.isEmpty() ? parts.body.append_copy(as_utf8(text, bytes))
                               : parts.body.append(encoded(text, charset_));
        }
    }
    if (grows_) {
        parts.body.make_growing();
    }
    if (filled && encoder_) {
        QByteArray joined;
        bytes.clear();
        filled = encoder_(parts.body.whole(joined), bytes);
        (parts.encoded ? *parts.encoded : parts.encoded.emplace()).clear();
        parts.encoded->append_copy(bytes);
    }
    return filled;
}

Result<MessageParts> RequestTemplate::fill(const TemplateContext& context, const QUrl& last_url) const {
    MessageParts parts = fixed_;
    return refill(parts, context, last_url).map([&] { return std::move(parts); });
}

} // namespace kneepoint
