#pragma once

#include "core/base/json_path.h"
#include "core/engine/pattern.h"
#include "core/markup/markup_query.h"
#include "core/protocols/http/cookie_jar.h"

namespace kneepoint {

/// A text in UTF-8, which is parsed as JSON or as markup on first use.
class Content {
public:
    Content(QByteArray bytes, QByteArray type) : bytes_(std::move(bytes)), type_(std::move(type)) {}

    const QByteArray& bytes() const { return bytes_; }
    const QString& text() { return text_ ? *text_ : text_.emplace(QString::fromUtf8(bytes_)); }
    /// Null if it is not JSON.
    const Value* json();
    const Markup& markup() { return markup_ ? *markup_ : markup_.emplace(Markup::parse(bytes_, type_)); }

private:
    QByteArray bytes_;
    QByteArray type_;
    std::optional<QString> text_;
    std::optional<Value> json_;
    bool is_parsed_ = false;
    std::optional<Markup> markup_;
};

/// Finds values in a response, for an extractor or a check.
class Selector {
public:
    /// The extractor must have been checked.
    explicit Selector(const Extractor& extractor);

    Response::Keep needs() const;
    /// It may stop after `wanted` matches. Nothing if the search took too many steps.
    std::optional<Value::List> find(Content& content, const Response& response, const CookieJar& cookies,
                                    std::size_t wanted) const;

private:
    std::optional<Value::List> matches_in(const QString& text, std::size_t wanted) const;

    Extractor extractor_;
    JsonPath path_;
    Pattern pattern_;
    MarkupQuery query_;
};

} // namespace kneepoint
