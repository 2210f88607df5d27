#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kneepoint {

struct HtmlToken {
    enum class Kind { End, Text, Comment, StartTag, EndTag };

    Kind kind = Kind::End;
    /// The text, or a tag's name in lower case.
    std::string text;
    std::vector<std::pair<std::string, std::string>> attributes;
    bool closes_itself = false;
};

/// Splits HTML into tags and text, and decodes character references. Any input is accepted.
class HtmlTokenizer {
public:
    explicit HtmlTokenizer(std::string_view html) : rest_(html) {}

    HtmlToken next();
    /// Takes all up to the end tag as text, for an element such as `script` whose start tag was the last
    /// token.
    std::string raw_text(const std::string& tag);

private:
    std::string_view take(std::size_t size);
    std::string_view take_through(std::string_view end);
    void skip_spaces();
    HtmlToken tag(HtmlToken::Kind kind);
    std::string attribute_value();

    std::string_view rest_;
};

} // namespace kneepoint
