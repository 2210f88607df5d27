#include "core/import/jtl/values.h"

#include "core/base/csv_reader.h"

#include <QRegularExpression>
#include <QTimeZone>

#include <algorithm>
#include <array>

namespace kneepoint::jtl {
namespace {

constexpr std::int64_t day_ms = 24LL * 3600 * 1000;

bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

/// Takes numbers and marks off the front of a text. A regular expression for each row would be too slow.
struct Scanner {
    std::string_view rest;
    bool failed = false;

    std::string_view digits() {
        const std::string_view taken =
            rest.substr(0, std::ranges::find_if_not(rest, is_digit) - rest.begin());
        rest.remove_prefix(taken.size());
        return taken;
    }

    int number(std::size_t max_digits) {
        const std::string_view taken = digits();
        failed = failed || taken.empty() || taken.size() > max_digits;
        return failed ? 0 : static_cast<int>(*parse_digits(taken));
    }

    /// Consumes the next character if it is one of `marks`. Returns it, or 0.
    char skip(std::string_view marks) {
        const char mark =
            !rest.empty() && marks.find(rest.front()) != std::string_view::npos ? rest.front() : '\0';
        rest.remove_prefix(mark != 0 ? 1 : 0);
        return mark;
    }

    int number_after(std::string_view marks, std::size_t max_digits) {
        failed = skip(marks) == 0 || failed;
        return number(max_digits);
    }

    bool skip_word(std::string_view word) {
        const bool found = rest.starts_with(word);
        rest.remove_prefix(found ? word.size() : 0);
        return found;
    }

    int fraction_ms() {
        const std::string_view taken = skip(".,:") != 0 ? digits() : std::string_view();
        int ms = 0;
        for (std::size_t i = 0; i < 3; ++i) {
            ms = 10 * ms + (i < taken.size() ? taken[i] - '0' : 0);
        }
        return ms;
    }

    std::optional<int> zone_minutes() {
        if (skip_word("Z") || skip_word("UTC") || skip_word("GMT")) {
            return 0;
        }
        const char sign = skip("+-");
        if (sign == 0) {
            return std::nullopt;
        }
        const bool joined = rest.size() == 4;
        const int first = number(4);
        const int minutes =
            joined ? first / 100 * 60 + first % 100 : 60 * first + (skip(":") != 0 ? number(2) : 0);
        return sign == '-' ? -minutes : minutes;
    }
};

} // namespace

std::optional<std::int64_t> parse_formatted(std::string_view text, char group_mark) {
    Scanner scanner{text};
    std::string digits(scanner.digits());
    const bool may_be_grouped = !digits.empty() && digits.size() <= 3 && digits.front() != '0';
    int groups = 0;
    char mark = 0;
    while (!scanner.rest.empty()) {
        const bool wide =
            scanner.skip_word("\u00a0") || scanner.skip_word("\u202f") || scanner.skip_word("’");
        const char next = wide ? ' ' : scanner.skip(",. '");
        const std::string_view group = scanner.digits();
        if (may_be_grouped && next != 0 && group.size() == 3 && (groups == 0 || next == mark)) {
            digits += group;
            mark = next;
            ++groups;
        } else if ((next != '.' && next != ',') || !scanner.rest.empty() || parse_digits(group) != 0) {
            return std::nullopt;
        }
    }
    const bool ambiguous = groups == 1 && (mark == ',' || mark == '.') && mark != group_mark;
    return ambiguous ? std::nullopt : parse_digits(digits);
}

std::optional<bool> parse_flag(std::string_view text) {
    if (text == "true" || text == "false") {
        return text == "true";
    }
    static constexpr std::array<std::pair<const char*, const char*>, 9> words{{{"true", "false"},
                                                                               {"1", "0"},
                                                                               {"yes", "no"},
                                                                               {"wahr", "falsch"},
                                                                               {"vrai", "faux"},
                                                                               {"verdadero", "falso"},
                                                                               {"verdadeiro", "falso"},
                                                                               {"vero", "falso"},
                                                                               {"waar", "onwaar"}}};
    const QLatin1String word(text.data(), std::ssize(text));
    for (const auto& [yes, no] : words) {
        for (const bool value : {true, false}) {
            if (word.compare(QLatin1String(value ? yes : no), Qt::CaseInsensitive) == 0) {
                return value;
            }
        }
    }
    return std::nullopt;
}

std::optional<std::int64_t> StampParser::parse(std::string_view text) {
    // Accept 1973 to 2286. A smaller number is not a time in milliseconds.
    if (const auto ms = parse_whole(text); ms >= 100'000'000'000 && ms < 10'000'000'000'000) {
        saw_milliseconds_ = true;
        return ms;
    }
    Scanner scanner{text};
    if (const std::string_view seconds = scanner.digits(); seconds.size() == 10) {
        const std::int64_t ms = 1000 * *parse_digits(seconds) + scanner.fraction_ms();
        saw_milliseconds_ = saw_milliseconds_ || text.size() > seconds.size();
        return scanner.rest.empty() ? std::optional(ms) : std::nullopt;
    }
    return parse_date(text);
}

std::optional<std::int64_t> StampParser::parse_date(std::string_view text) {
    Scanner scanner{text};
    const int first = scanner.number(4);
    const bool dotted = scanner.rest.starts_with('.');
    const int middle = scanner.number_after("-/.", 2);
    const int last = scanner.number_after("-/.", 4);
    int hour = scanner.number_after(" T_", 2);
    const int minute = scanner.number_after(":", 2);
    const int second = scanner.number_after(":", 2);
    const int ms = scanner.fraction_ms();
    scanner.skip(" ");
    if (const bool afternoon = scanner.skip_word("PM"); afternoon || scanner.skip_word("AM")) {
        hour = hour % 12 + (afternoon ? 12 : 0);
    }
    const std::optional<int> zone_minutes = scanner.zone_minutes();
    const QTime time(hour, minute, second, ms);
    if (scanner.failed || !scanner.rest.empty() || !time.isValid()) {
        return std::nullopt;
    }

    QDate date(first, middle, last);
    if (first <= 31) {
        if (!day_first_) {
            day_first_ = dotted || first > 12;
            guessed_month_ = !*day_first_ && middle <= 12 && middle != first;
        }
        const int year = last < 100 ? 2000 + last : last;
        date = *day_first_ ? QDate(year, middle, first) : QDate(year, first, middle);
    }
    if (date.year() < 1973 || date.year() > 2286) {
        return std::nullopt;
    }
    local_ = !zone_minutes;
    saw_milliseconds_ = saw_milliseconds_ || ms != 0;
    const std::int64_t written_ms = QDate(1970, 1, 1).daysTo(date) * day_ms + time.msecsSinceStartOfDay();
    return zone_minutes ? written_ms - 60'000LL * *zone_minutes : without_clock_change(written_ms);
}

// The file names no zone, and is often read in another than it was written in.
bool StampParser::clocks_changed_near(std::int64_t local_ms) {
    constexpr std::int64_t hour_ms = 3'600'000;
    // Asking every zone is slow, and no real file jumps at many different hours.
    constexpr std::size_t max_hours_asked = 20;
    if (time_of(local_ms - 3 * hour_ms).offsetFromUtc() != time_of(local_ms + 3 * hour_ms).offsetFromUtc()) {
        return true;
    }
    const std::int64_t hour = (local_ms + hour_ms / 2) / hour_ms;
    if (!changed_near_.contains(hour) && changed_near_.size() < max_hours_asked) {
        const QDateTime day_before = QDateTime::fromMSecsSinceEpoch(local_ms - day_ms, QTimeZone::utc());
        changed_near_[hour] =
            std::ranges::any_of(QTimeZone::availableTimeZoneIds(), [&](const QByteArray& id) {
                const QTimeZone::OffsetData change = QTimeZone(id).nextTransition(day_before);
                return change.atUtc.isValid() &&
                       std::abs(change.atUtc.toMSecsSinceEpoch() + 1000LL * change.offsetFromUtc -
                                hour * hour_ms) <= hour_ms;
            });
    }
    const auto found = changed_near_.find(hour);
    return found != changed_near_.end() && found->second;
}

// Rows around the change may come in any order, so every jump is undone, in either direction.
std::int64_t StampParser::without_clock_change(std::int64_t local_ms) {
    constexpr std::int64_t hour_ms = 3'600'000;
    // JMeter writes a row as its sample ends, so neighbouring rows differ by up to a slow sample's length.
    constexpr std::int64_t slack_ms = 300'000;
    const std::int64_t jump_ms = local_ms - std::exchange(last_local_ms_, local_ms).value_or(local_ms);
    if (std::abs(std::abs(jump_ms) - hour_ms) < slack_ms && (local_ms + slack_ms) % hour_ms < 2 * slack_ms) {
        if (clocks_changed_near(local_ms)) {
            correction_ms_ += jump_ms > 0 ? -hour_ms : hour_ms;
            clock_change_ = ClockChange::Corrected;
        } else if (jump_ms < 0 && clock_change_ == ClockChange::None) {
            clock_change_ = ClockChange::Suspected;
        }
    }
    return local_ms + correction_ms_;
}

QDateTime StampParser::time_of(std::int64_t stamp_ms) const {
    const QDateTime utc = QDateTime::fromMSecsSinceEpoch(stamp_ms, QTimeZone::utc());
    return local_ ? QDateTime(utc.date(), utc.time()) : utc.toLocalTime();
}

bool is_truncated_timestamp(std::string_view text) {
    static const QRegularExpression ruined(QRegularExpression::anchoredPattern(
        R"(\d([.,]\d+)?[eE]\+?\d+|\d\d:\d\d[.,]\d|\d{5}[.,]\d+|\d+[-/.]\d+[-/.]\d+( \d+:\d\d( [AP]M)?)?|#{4,})"));
    return ruined.match(text_of(text.substr(0, 100))).hasMatch();
}

} // namespace kneepoint::jtl
