#include "core/base/server_timing.h"

#include <QByteArray>

#include <algorithm>
#include <optional>

namespace kneepoint {
namespace {

std::string_view without_padding(std::string_view text, std::string_view padding = " \t") {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(padding)));
    return text.substr(0, text.find_last_not_of(padding) + 1);
}

/// Removes and returns the text up to the first `separator` outside quotes.
std::string_view take_until(std::string_view& text, char separator) {
    std::size_t end = 0;
    for (bool is_quoted = false; end < text.size() && (is_quoted || text[end] != separator); ++end) {
        is_quoted = is_quoted != (text[end] == '"');
        end += is_quoted && text[end] == '\\' ? 1 : 0;
    }
    const std::string_view taken = text.substr(0, end);
    text.remove_prefix(std::min(text.size(), end + 1));
    return without_padding(taken);
}

/// Of a repeated parameter, the first counts.
std::optional<double> duration_among(std::string_view parameters) {
    constexpr double longest_ms = 1e9;
    while (!parameters.empty()) {
        std::string_view value = take_until(parameters, ';');
        if (QByteArrayView(take_until(value, '=')).compare("dur", Qt::CaseInsensitive) == 0) {
            bool is_number = false;
            const double ms = QByteArrayView(without_padding(value, " \t\"")).toDouble(&is_number);
            return is_number && ms >= 0 && ms < longest_ms ? std::optional(ms) : std::nullopt;
        }
    }
    return std::nullopt;
}

} // namespace

bool is_span_name(std::string_view name) {
    constexpr std::size_t longest = 48;
    return !name.empty() && name.size() <= longest && std::ranges::all_of(name, [](char each) {
        return each > ' ' && each <= '~' &&
               std::string_view(R"("(),/:;<=>?@[\]{})").find(each) == std::string_view::npos;
    });
}

void read_server_timing(std::string_view header,
                        const std::function<void(std::string_view name, double ms)>& take) {
    while (!header.empty()) {
        std::string_view span = take_until(header, ',');
        const std::string_view name = take_until(span, ';');
        if (const auto ms = duration_among(span); ms && is_span_name(name)) {
            take(name, *ms);
        }
    }
}

} // namespace kneepoint
