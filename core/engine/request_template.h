#pragma once

#include "core/engine/body_store.h"
#include "core/plan/plan.h"
#include "core/plan/text_template.h"
#include "core/protocols/http/message.h"

namespace kneepoint {

/// A request whose placeholders are yet to be filled in.
class RequestTemplate {
public:
    /// Reads the files that the request sends. An error's field is relative to the request, such as "url".
    /// A URL that is only a raw value has the origin of `previous`.
    static Result<RequestTemplate> compile(const Request& request, const Plan& plan, const QUrl& previous,
                                           const Scope& scope, BodyStore& store);

    /// Adds the bytes that a filled-in body is sent as.
    using Encoder = std::function<Result<>(std::string_view body, std::string& bytes)>;
    void encode_with(Encoder encoder) { encoder_ = std::move(encoder); }

    bool is_fixed() const;
    bool has_fixed_url() const { return url_.is_fixed(); }
    /// With only those headers that are the same for all VUs, and no body.
    MessageParts known_parts() const;
    /// The URL with dummy values for its placeholders, so only its origin is reliable.
    QUrl url() const { return fixed_.url.whole(); }
    /// All of the request but its body, if it `is_fixed`.
    const MessageParts& fixed_parts() const { return fixed_; }
    /// A relative reference in the URL is read against `last_url`, if that has the request's origin.
    Result<MessageParts> fill(const TemplateContext& context, const QUrl& last_url = {}) const;
    /// The same for `parts` that are a copy of `fixed_parts`, or were filled by this template before. It uses
    /// their buffers again.
    Result<> refill(MessageParts& parts, const TemplateContext& context, const QUrl& last_url) const;
    bool reads_last_url() const { return url_.ends_in_reference(); }

private:
    /// A part of the body or the target: fixed bytes, which all VUs share, followed by at most one value.
    struct Piece {
        QByteArray bytes;
        TextTemplate text;
    };

    Result<QUrl> url_of(const QString& text, const QUrl& last_url) const;
    void split_target();
    Result<> fill_url(RequestUrl& url, const TemplateContext& context, const QUrl& last_url) const;
    Result<> compile_url(const Request& request, const QUrl& previous, const Scope& scope);
    Result<> compile_headers(const Request& request, const Scope& scope);
    Result<> compile_body(const TextBody& body, const Scope& scope, BodyStore& store);
    Result<> compile_body(const FormBody& form, const Scope& scope, BodyStore& store);
    Result<> compile_body(const MultipartBody& form, const Scope& scope, BodyStore& store);
    Result<> compile_body(const FileBody& file, const Scope& scope, BodyStore& store);
    Result<> add_text(const std::vector<Segment>& text, Syntax syntax, const Scope& scope, BodyStore& store);
    Result<> add_file(const QString& path, BodyStore& store);
    void add_header(const QString& name, const TextTemplate& value);
    void set_default_header(const char* name, const QString& value);

    MessageParts fixed_;
    TextTemplate url_;
    /// The path and the query, where no value can change how the rest is read. Otherwise empty.
    std::vector<Piece> target_;
    /// In the order of `fixed_.headers`.
    std::vector<TextTemplate> headers_;
    /// Basic authentication's `user:password`.
    std::optional<TextTemplate> basic_;
    std::vector<Piece> body_;
    QByteArray charset_;
    bool grows_ = false;
    Protocol protocol_ = Protocol::Http;
    Encoder encoder_;
};

} // namespace kneepoint
