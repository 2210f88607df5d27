#pragma once

#include "core/plan/plan.h"
#include "core/plan/text_template.h"
#include "core/protocols/http/message.h"

namespace kneepoint {

/// A request whose placeholders are yet to be filled in.
class RequestTemplate {
public:
    /// Reads the files that the request sends. An error's field is relative to the request, such as "url".
    static Result<RequestTemplate> compile(const Request& request, const Plan& plan, const Scope& scope);

    bool is_fixed() const;
    /// The URL with dummy values for its placeholders, so only its origin is reliable.
    const QUrl& url() const { return fixed_.url; }
    /// Returns nothing if a value is not allowed in its place in the URL.
    std::optional<MessageParts> fill(const TemplateContext& context) const;

private:
    /// A part of the body: fixed bytes, followed by text with placeholders.
    struct Piece {
        QByteArray bytes;
        TextTemplate text;
    };

    Result<> compile_headers(const Request& request, const Scope& scope);
    Result<> compile_body(const TextBody& body, const Scope& scope);
    Result<> compile_body(const FormBody& form, const Scope& scope);
    Result<> compile_body(const MultipartBody& form, const Scope& scope);
    Result<> compile_body(const FileBody& file, const Scope& scope);
    Result<> add_piece(QByteArray bytes, const std::vector<Segment>& text, TextTemplate::Syntax syntax,
                       const Scope& scope);
    void set_default_header(const char* name, const QString& value);

    MessageParts fixed_;
    TextTemplate url_;
    /// In the order of `fixed_.headers`.
    std::vector<TextTemplate> headers_;
    /// Basic authentication's `user:password`.
    std::optional<TextTemplate> basic_;
    std::vector<Piece> body_;
    bool grows_ = false;
};

} // namespace kneepoint
