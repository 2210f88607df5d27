#pragma once

#include "core/plan/plan.h"
#include "core/plan/text_template.h"
#include "core/protocols/http/message.h"

namespace kneepoint {

/// A request with its gaps.
class RequestTemplate {
public:
    /// Reads the files that it sends. The error's field is the request's own key.
    static Result<RequestTemplate> compile(const Request& request, const Plan& plan, const Scope& scope);

    bool is_fixed() const;
    /// With stand-ins for its gaps, so only its origin is sure.
    const QUrl& url() const { return fixed_.url; }
    /// Nothing where a value cannot go where it is wanted.
    std::optional<MessageParts> fill(const TemplateContext& context) const;

private:
    /// Bytes, and then text that is filled in.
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
    /// `user:password`
    std::optional<TextTemplate> basic_;
    std::vector<Piece> body_;
    bool grows_ = false;
};

} // namespace kneepoint
