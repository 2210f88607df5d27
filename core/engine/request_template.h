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

    bool is_fixed() const;
    /// The URL with dummy values for its placeholders, so only its origin is reliable.
    const QUrl& url() const { return fixed_.url; }
    /// All of the request but its body, if it `is_fixed`.
    const MessageParts& fixed_parts() const { return fixed_; }
    /// A relative reference in the URL is read against `last_url`, if that has the request's origin.
    Result<MessageParts> fill(const TemplateContext& context, const QUrl& last_url = {}) const;

private:
    /// A part of the body: fixed bytes, which all VUs share, followed by at most one value.
    struct Piece {
        QByteArray bytes;
        TextTemplate text;
    };

    Result<QUrl> filled_url(const TemplateContext& context, const QUrl& last_url) const;
    Result<> compile_headers(const Request& request, const Scope& scope);
    Result<> compile_body(const TextBody& body, const Scope& scope, BodyStore& store);
    Result<> compile_body(const FormBody& form, const Scope& scope, BodyStore& store);
    Result<> compile_body(const MultipartBody& form, const Scope& scope, BodyStore& store);
    Result<> compile_body(const FileBody& file, const Scope& scope, BodyStore& store);
    Result<> add_text(const std::vector<Segment>& text, Syntax syntax, const Scope& scope, BodyStore& store);
    Result<> add_file(const QString& path, BodyStore& store);
    void set_default_header(const char* name, const QString& value);

    MessageParts fixed_;
    TextTemplate url_;
    /// In the order of `fixed_.headers`.
    std::vector<TextTemplate> headers_;
    /// Basic authentication's `user:password`.
    std::optional<TextTemplate> basic_;
    std::vector<Piece> body_;
    QByteArray charset_;
    bool grows_ = false;
};

} // namespace kneepoint
