#include "core/base/json_scan.h"

#include <algorithm>
#include <span>

namespace kneepoint {
namespace {

bool take_char(std::string_view& text, char wanted) {
    const bool is_next = text.starts_with(wanted);
    text.remove_prefix(is_next ? 1 : 0);
    return is_next;
}

bool take_digits(std::string_view& text) {
    const auto count =
        std::ranges::find_if(text, [](char each) { return each < '0' || each > '9'; }) - text.begin();
    text.remove_prefix(count);
    return count > 0;
}

bool take_scalar(std::string_view& text) {
    for (const std::string_view word : {"true", "false", "null"}) {
        if (text.starts_with(word)) {
            text.remove_prefix(word.size());
            return true;
        }
    }
    take_char(text, '-');
    if (!(take_char(text, '0') || take_digits(text)) || (take_char(text, '.') && !take_digits(text))) {
        return false;
    }
    if (!take_char(text, 'e') && !take_char(text, 'E')) {
        return true;
    }
    if (!take_char(text, '+')) {
        take_char(text, '-');
    }
    return take_digits(text);
}

class JsonScanner {
public:
    /// The selectors that are still to be applied. Nothing for a value that is off the path.
    using Path = std::optional<std::span<const json_path::Segment>>;

    JsonScanner(std::string_view json, std::vector<std::string_view>& found) : rest_(json), found_(found) {}

    bool document(Path path) { return value(path, 0) && after_spaces().empty(); }

private:
    std::string_view& after_spaces() {
        while (!rest_.empty() &&
               (rest_[0] == ' ' || rest_[0] == '\n' || rest_[0] == '\r' || rest_[0] == '\t')) {
            rest_.remove_prefix(1);
        }
        return rest_;
    }

    bool take(char sign) { return take_char(after_spaces(), sign); }

    bool value(Path path, int depth) {
        constexpr int deepest = 100;
        const char* start = after_spaces().data();
        const bool is_found = path && path->empty();
        const Path inner = is_found ? Path() : path;
        const bool is_valid = depth < deepest && (take_char(rest_, '"')   ? rest_of_string()
                                                  : take_char(rest_, '{') ? members(inner, depth + 1)
                                                  : take_char(rest_, '[') ? items(inner, depth + 1)
                                                                          : scalar());
        if (is_found) {
            found_.emplace_back(start, rest_.data());
        }
        return is_valid;
    }

    /// A number that may be too large for a double is unusual.
    bool scalar() {
        constexpr std::size_t longest = 100;
        constexpr std::size_t longest_exponent = 3;
        const char* start = rest_.data();
        const bool is_valid = take_scalar(rest_);
        const std::string_view text(start, rest_.data());
        const std::size_t exponent =
            text.size() > longest_exponent ? text.find_last_of("eE+") : std::string_view::npos;
        return is_valid && text.size() < longest &&
               (exponent == std::string_view::npos || text.size() - exponent <= longest_exponent ||
                text[exponent + 1] == '-');
    }

    bool rest_of_string() {
        for (;;) {
            rest_.remove_prefix(std::ranges::find_if(rest_,
                                                     [](char each) {
                                                         return each == '"' || each == '\\' ||
                                                                static_cast<unsigned char>(each) < ' ';
                                                     }) -
                                rest_.begin());
            if (!take_char(rest_, '\\')) {
                return take_char(rest_, '"');
            }
            const bool is_code = take_char(rest_, 'u');
            const std::size_t length = is_code ? 4 : 1;
            if (rest_.size() < length ||
                rest_.substr(0, length).find_first_not_of(
                    is_code ? "0123456789abcdefABCDEF" : R"("\/bfnrt)") != std::string_view::npos) {
                return false;
            }
            rest_.remove_prefix(length);
        }
    }

    bool members(Path path, int depth) {
        const json_path::Selector* selector = path ? &path->front().selectors.front() : nullptr;
        const auto* wanted = std::get_if<QString>(selector);
        const std::size_t found_before = found_.size();
        if (take('}')) {
            return true;
        }
        do {
            const char* start = after_spaces().data();
            if (std::get_if<json_path::Wildcard>(selector) != nullptr || !take_char(rest_, '"') ||
                !rest_of_string()) {
                return false;
            }
            const std::string_view name(start + 1, rest_.data() - 1);
            const bool is_wanted = wanted != nullptr &&
                                   QAnyStringView(QUtf8StringView(name.data(), std::ssize(name))) == *wanted;
            if (is_wanted) {
                // Of members with one name, the last counts.
                found_.resize(found_before);
            }
            if ((wanted != nullptr && name.find('\\') != std::string_view::npos) || !take(':') ||
                !value(is_wanted ? path->subspan(1) : Path(), depth)) {
                return false;
            }
        } while (take(','));
        return take('}');
    }

    bool items(Path path, int depth) {
        const json_path::Selector* selector = path ? &path->front().selectors.front() : nullptr;
        const auto* wanted = std::get_if<qint64>(selector);
        if (take(']')) {
            return true;
        }
        qint64 index = 0;
        do {
            const bool is_wanted = wanted != nullptr ? *wanted == index++
                                                     : std::get_if<json_path::Wildcard>(selector) != nullptr;
            if (!value(is_wanted ? path->subspan(1) : Path(), depth)) {
                return false;
            }
        } while (take(','));
        return take(']');
    }

    std::string_view rest_;
    std::vector<std::string_view>& found_;
};

bool can_be_scanned(const json_path::Segment& segment) {
    const json_path::Selector& first = segment.selectors.front();
    const auto* index = std::get_if<qint64>(&first);
    return !segment.is_descendant && segment.selectors.size() == 1 &&
           (index != nullptr ? *index >= 0
                             : std::holds_alternative<QString>(first) ||
                                   std::holds_alternative<json_path::Wildcard>(first));
}

} // namespace

bool scan_json(const json_path::Query& query, std::string_view json, std::vector<std::string_view>& found) {
    return std::ranges::all_of(query.segments, can_be_scanned) && QByteArrayView(json).isValidUtf8() &&
           JsonScanner(json, found).document(query.segments);
}

bool is_json_scalar(std::string_view text) {
    return take_scalar(text) && text.empty();
}

} // namespace kneepoint
