#include "core/markup/html_tokenizer.h"

#include "core/markup/markup_tree.h"

#include <algorithm>
#include <charconv>

#include <libxml/HTMLparser.h>

namespace kneepoint {
namespace {

bool is_html_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

std::string html_lower(std::string_view name) {
    std::string lower(name);
    std::ranges::transform(lower, lower.begin(), [](char letter) {
        return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
    });
    return lower;
}

/// Zero for an unknown name. libxml2 knows the names of HTML 4; these are those of HTML5 that escapers write.
char32_t named_character(const std::string& name) {
    static const std::map<std::string_view, char32_t> added{
        {"Tab", '\t'},   {"NewLine", '\n'}, {"excl", '!'},   {"num", '#'},    {"dollar", '$'},
        {"percnt", '%'}, {"lpar", '('},     {"rpar", ')'},   {"ast", '*'},    {"plus", '+'},
        {"comma", ','},  {"period", '.'},   {"sol", '/'},    {"colon", ':'},  {"semi", ';'},
        {"equals", '='}, {"quest", '?'},    {"commat", '@'}, {"lbrack", '['}, {"lsqb", '['},
        {"bsol", '\\'},  {"rbrack", ']'},   {"rsqb", ']'},   {"Hat", '^'},    {"lowbar", '_'},
        {"grave", '`'},  {"lbrace", '{'},   {"lcub", '{'},   {"vert", '|'},   {"verbar", '|'},
        {"rbrace", '}'}, {"rcub", '}'},     {"AMP", '&'},    {"LT", '<'},     {"GT", '>'},
        {"QUOT", '"'}};
    if (const htmlEntityDesc* entity = htmlEntityLookup(to_libxml(name.c_str()))) {
        return entity->value;
    }
    const auto found = added.find(name);
    return found != added.end() ? found->second : 0;
}

char32_t numbered_character(unsigned number) {
    // HTML reads 128 to 159 as Windows-1252.
    constexpr std::u32string_view windows = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
    if (number >= 128 && number < 160) {
        return windows[number - 128];
    }
    return number == 0 || number > QChar::LastValidCodePoint || QChar::isSurrogate(number) ? U'\ufffd'
                                                                                           : number;
}

/// Takes the reference that follows an ampersand from `text`. Zero if there is none.
char32_t take_reference(std::string_view& text, bool is_attribute) {
    std::size_t size = 0;
    char32_t code = 0;
    if (text.starts_with('#')) {
        const bool is_hex = text.starts_with("#x") || text.starts_with("#X");
        const char* digits = text.data() + (is_hex ? 2 : 1);
        unsigned number = 0;
        const char* end = std::from_chars(digits, text.data() + text.size(), number, is_hex ? 16 : 10).ptr;
        size = end - text.data();
        code = end != digits ? numbered_character(number) : 0;
    } else {
        size = std::ranges::find_if_not(
                   text,
                   [](char letter) { return is_html_letter(letter) || (letter >= '0' && letter <= '9'); }) -
               text.begin();
        code = named_character(std::string(text.substr(0, size)));
        // Only Latin-1 may lack its semicolon, and not where it is a query's key, as in `?a=1&copy=2`.
        const std::string_view after = text.substr(size);
        if (!after.starts_with(';') &&
            (code > 255 || (code < 160 && !is_among(text.substr(0, size), " amp lt gt quot ")) ||
             (is_attribute && after.starts_with('=')))) {
            return 0;
        }
    }
    if (code != 0) {
        text.remove_prefix(size + (text.substr(size).starts_with(';') ? 1 : 0));
    }
    return code;
}

std::string without_references(std::string_view text, bool is_attribute = false) {
    std::string decoded;
    for (auto at = text.find('&'); at != std::string_view::npos; at = text.find('&')) {
        decoded += text.substr(0, at);
        text.remove_prefix(at + 1);
        const char32_t code = take_reference(text, is_attribute);
        decoded += code != 0 ? QString::fromUcs4(&code, 1).toStdString() : "&";
    }
    return decoded += text;
}

/// Whether `text` starts with `opening`, in either case, and the tag's name ends there.
bool starts_with_tag(std::string_view text, std::string_view opening) {
    return text.size() > opening.size() && html_lower(text.substr(0, opening.size())) == opening &&
           std::string_view(" \t\n\f/>").find(text[opening.size()]) != std::string_view::npos;
}

} // namespace

std::string_view HtmlTokenizer::take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
}

std::string_view HtmlTokenizer::take_through(std::string_view end) {
    const std::string_view taken = take(rest_.find(end));
    take(end.size());
    return taken;
}

void HtmlTokenizer::skip_spaces() {
    take(rest_.find_first_not_of(" \t\n\f"));
}

HtmlToken HtmlTokenizer::next() {
    using Kind = HtmlToken::Kind;
    while (rest_.size() > 2 && rest_[0] == '<') {
        if (is_html_letter(rest_[1])) {
            return tag(Kind::StartTag);
        }
        if (rest_[1] == '/' && is_html_letter(rest_[2])) {
            return tag(Kind::EndTag);
        }
        if (rest_.starts_with("<!--")) {
            // The dashes that open a comment may also close it, as in `<!-->`.
            const std::string_view comment = take_through("-->");
            return {Kind::Comment, std::string(comment.substr(std::min<std::size_t>(4, comment.size())))};
        }
        if (rest_[1] != '!' && rest_[1] != '?' && rest_[1] != '/') {
            break;
        }
        take_through(">");
    }
    return rest_.empty() ? HtmlToken() : HtmlToken{Kind::Text, without_references(take(rest_.find('<', 1)))};
}

HtmlToken HtmlTokenizer::tag(HtmlToken::Kind kind) {
    // Each attribute is compared with those before it.
    constexpr std::size_t max_attributes = 256;
    take(kind == HtmlToken::Kind::EndTag ? 2 : 1);
    HtmlToken token{kind, html_lower(take(rest_.find_first_of(" \t\n\f/>")))};
    for (skip_spaces(); !rest_.empty(); skip_spaces()) {
        if (rest_[0] == '>') {
            take(1);
            return token;
        }
        if (rest_[0] == '/') {
            token.closes_itself = rest_.starts_with("/>");
            take(1);
            continue;
        }
        std::string name = html_lower(take(rest_.find_first_of(" \t\n\f/>=", 1)));
        std::string value = attribute_value();
        if (token.attributes.size() < max_attributes &&
            std::ranges::none_of(token.attributes, [&](const auto& each) { return each.first == name; })) {
            token.attributes.emplace_back(std::move(name), std::move(value));
        }
    }
    return {};
}

std::string HtmlTokenizer::attribute_value() {
    skip_spaces();
    if (!rest_.starts_with('=')) {
        return {};
    }
    take(1);
    skip_spaces();
    const bool is_quoted = rest_.starts_with('"') || rest_.starts_with('\'');
    return without_references(is_quoted ? take_through(take(1)) : take(rest_.find_first_of(" \t\n\f>")),
                              true);
}

std::string HtmlTokenizer::raw_text(const std::string& tag) {
    const std::string closing = "</" + tag;
    std::size_t end = rest_.find('<');
    while (end != std::string_view::npos && !starts_with_tag(rest_.substr(end), closing)) {
        end = rest_.find('<', end + 1);
    }
    return tag == "title" || tag == "textarea" ? without_references(take(end)) : std::string(take(end));
}

} // namespace kneepoint
