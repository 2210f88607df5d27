#pragma once

#include "core/base/json_path.h"
#include "core/engine/matches.h"
#include "core/engine/pattern.h"
#include "core/markup/markup_query.h"
#include "core/protocols/http/cookie_jar.h"

namespace kneepoint {

/// A text in UTF-8, which is parsed as JSON or as markup on first use.
class Content {
public:
    /// `type` must outlive it.
    Content(QByteArray bytes, std::string_view type) : bytes_(std::move(bytes)), type_(type) {}

    const QByteArray& bytes() const { return bytes_; }
    /// With a replacement character for whatever is not UTF-8.
    std::string_view text();
    /// Null if it is not JSON.
    const Value* json();
    const Markup& markup() {
        return markup_ ? *markup_
                       : markup_.emplace(Markup::parse(bytes_, QByteArrayView(type_).toByteArray()));
    }

private:
    QByteArray bytes_;
    std::string_view type_;
    std::optional<QByteArray> text_;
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
    /// Replaces what `found` held. It may stop after `wanted` matches. False if the search took too many
    /// steps.
    bool find(Content& content, const Response& response, const CookieJar& cookies, std::size_t wanted,
              Matches& found) const;

private:
    bool find_in_json(Content& content, std::size_t wanted, Matches& found) const;
    bool find_in_text(std::string_view text, std::size_t wanted, Matches& found) const;
    bool find_in_headers(const Response& response, std::size_t wanted, Matches& found) const;

    Extractor extractor_;
    /// Of the header or the cookie.
    std::string name_;
    JsonPath path_;
    Pattern pattern_;
    MarkupQuery query_;
};

} // namespace kneepoint
