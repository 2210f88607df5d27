#include "core/base/number_spelling.h"

#include "core/base/csv_reader.h"

#include <QRegularExpression>

#include <charconv>
#include <cmath>

namespace kneepoint {

std::optional<Cell> cell_of(std::string_view field) {
    const auto is_digit = [&](std::size_t at) {
        return at < field.size() && field[at] >= '0' && field[at] <= '9';
    };
    const auto is_one_of = [&](std::size_t at, std::string_view marks) {
        return at < field.size() && marks.find(field[at]) != std::string_view::npos;
    };
    std::size_t end = is_one_of(0, "+-") ? 1 : 0;
    if (!is_digit(end) && !(is_one_of(end, ".,") && is_digit(end + 1))) {
        return std::nullopt;
    }
    while (is_digit(end) || is_one_of(end, ".,") ||
           (is_one_of(end, "' ") && is_digit(end + 3) && !is_digit(end + 4))) {
        ++end;
    }
    if (is_one_of(end, "eE") && is_digit(end + (is_one_of(end + 1, "+-") ? 2 : 1))) {
        for (end += 2; is_digit(end);) {
            ++end;
        }
    }
    const std::string_view unit = field.substr(std::min(field.size(), field.find_first_not_of(' ', end)));
    static const QRegularExpression known_unit(
        R"(^(([nuµμm]?s|sec|min)(/op)?|[a-z]+/(ns|us|ms|s|sec|min)|[rqt]ps|%|[kmg]?i?b)$)",
        QRegularExpression::CaseInsensitiveOption);
    return unit.empty() || known_unit.match(text_of(unit)).hasMatch()
               ? std::optional(Cell{field.substr(0, end), unit})
               : std::nullopt;
}

bool is_failed_value(std::string_view field) {
    static const QRegularExpression failed(
        R"(^(#(N/?[ADV]|#+|\S+[!?])|Err:\d+|n[/.]?a\.?|[-+]?(nan|inf|infinity|∞)|null|nil|none|undefined|[-–—?]{1,2})$)",
        QRegularExpression::CaseInsensitiveOption);
    return failed.match(text_of(field)).hasMatch();
}

std::optional<char> mark_shown_by(std::string_view digits) {
    const std::size_t last = digits.find_last_of(".,");
    if (last == std::string_view::npos) {
        return std::nullopt;
    }
    const char mark = digits[last];
    if (digits.find(mark) != last) {
        return mark == '.' ? ',' : '.';
    }
    const std::size_t first_digit = digits.find_first_not_of("+-");
    const bool could_group = digits.find_first_of(".,' ") == last && digits.size() - last == 4 &&
                             last > first_digit && last - first_digit <= 3 && digits[first_digit] != '0' &&
                             digits.find_first_of("eE") == std::string_view::npos;
    return could_group ? std::nullopt : std::optional(mark);
}

std::optional<double> value_of(std::string_view digits, char mark) {
    std::string plain;
    for (std::size_t i = digits.starts_with('+') ? 1 : 0; i < digits.size(); ++i) {
        if (digits[i] == mark || std::string_view(".,' ").find(digits[i]) == std::string_view::npos) {
            plain += digits[i] == mark ? '.' : digits[i];
        } else if (std::min(digits.find_first_not_of("0123456789", i + 1), digits.size()) != i + 4 ||
                   plain.find('.') != std::string::npos) {
            return std::nullopt;
        }
    }
    double value = 0;
    const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
    return error == std::errc() && end == plain.data() + plain.size() && std::abs(value) < 1e100
               ? std::optional(value)
               : std::nullopt;
}

} // namespace kneepoint
