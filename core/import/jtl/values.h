#pragma once

#include "core/base/result.h"

#include <QDateTime>

#include <map>
#include <optional>
#include <string_view>

namespace kneepoint::jtl {

/// Accepts digits and nothing else. Inline for speed, since each row has several numbers.
inline std::optional<std::int64_t> parse_digits(std::string_view text) {
    if (text.empty() || text.size() > 18) {
        return std::nullopt;
    }
    std::int64_t value = 0;
    for (const char letter : text) {
        if (letter < '0' || letter > '9') {
            return std::nullopt;
        }
        value = 10 * value + (letter - '0');
    }
    return value;
}

/// Parses a whole number as a spreadsheet writes it: with decimals that are zero, or with grouped digits. A
/// lone comma or point counts as grouping only if it is `group_mark`.
std::optional<std::int64_t> parse_formatted(std::string_view text, char group_mark);

/// Parses a non-negative whole number, either plain or formatted.
inline std::optional<std::int64_t> parse_whole(std::string_view text, char group_mark = ',') {
    if (const auto plain = parse_digits(text)) {
        return plain;
    }
    return text.empty() ? std::nullopt : parse_formatted(text, group_mark);
}

/// `true` or `false` in any letter case, and as spreadsheets translate them.
std::optional<bool> parse_flag(std::string_view text);

/// Reads one file's timestamps: milliseconds or seconds since 1970, or dates with a time.
class StampParser {
public:
    /// Returns milliseconds, or nothing if the text is not a timestamp.
    std::optional<std::int64_t> parse(std::string_view text);
    /// The moment that a result of `parse` stands for. A date with no zone is in local time.
    QDateTime time_of(std::int64_t stamp_ms) const;
    /// The first date could be read either way round, and the month was taken to come first.
    bool guessed_month() const { return guessed_month_; }

    /// No timestamp so far was written with a fraction of a second.
    bool lacks_milliseconds() const { return !saw_milliseconds_; }

    /// Local timestamps that jump by an hour, on the hour, suggest daylight saving. They are corrected only
    /// if some time zone changed its clocks then.
    enum class ClockChange { None, Suspected, Corrected };
    ClockChange clock_change() const { return clock_change_; }

private:
    std::optional<std::int64_t> parse_date(std::string_view text);
    std::int64_t without_clock_change(std::int64_t local_ms);
    bool clocks_changed_near(std::int64_t local_ms);

    ClockChange clock_change_ = ClockChange::None;
    std::optional<std::int64_t> last_local_ms_;
    /// The answers of `clocks_changed_near`, by the hour.
    std::map<std::int64_t, bool> changed_near_;
    std::int64_t correction_ms_ = 0;
    std::optional<bool> day_first_;
    bool guessed_month_ = false;
    bool local_ = false;
    bool saw_milliseconds_ = false;
};

/// Whether it is what a spreadsheet leaves of a timestamp: 1.7E+12, 42:21.3, or a date with no seconds.
bool is_truncated_timestamp(std::string_view text);

} // namespace kneepoint::jtl
