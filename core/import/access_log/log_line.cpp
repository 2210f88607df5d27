#include "core/import/access_log/log_line.h"

#include <QDateTime>
#include <QRegularExpression>

#include <charconv>
#include <cmath>

namespace kneepoint::access_log {
namespace {

constexpr auto nowhere = std::string_view::npos;

template <typename Number>
std::optional<Number> number_in(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// Takes the next word, or the inside of the next quotes.
std::string_view take_field(std::string_view& rest, std::string_view ends = " ") {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t")));
    const bool is_quoted = rest.starts_with('"');
    std::size_t end = is_quoted ? rest.find('"', 1) : rest.find_first_of(ends);
    while (is_quoted && end != nowhere && (end - 1 - rest.find_last_not_of('\\', end - 1)) % 2 == 1) {
        end = rest.find('"', end + 1);
    }
    const std::string_view field = rest.substr(0, end).substr(is_quoted ? 1 : 0);
    rest.remove_prefix(end == nowhere ? rest.size() : end + (is_quoted ? 1 : 0));
    return field;
}

/// Reads `10/Oct/2026:13:55:36 -0700` or ISO 8601.
QDateTime time_in(std::string_view text) {
    static const QRegularExpression common(
        R"(^(\d\d?)/([A-Za-z]{3})/(\d{4})[: ](\d\d:\d\d:\d\d(?:\.\d+)?) ?([-+]\d\d:?\d\d)?$)");
    QString written = QString::fromLatin1(text.data(), static_cast<qsizetype>(text.size()));
    if (const auto match = common.match(written); match.hasMatch()) {
        const qsizetype month =
            QStringView(u"janfebmaraprmayjunjulaugsepoctnovdec").indexOf(match.captured(2).toLower());
        written =
            QString("%1-%2-%3T%4%5")
                .arg(match.captured(3), QString::number(month < 0 ? 0 : month / 3 + 1).rightJustified(2, '0'),
                     match.captured(1).rightJustified(2, '0'), match.captured(4), match.captured(5));
    }
    const QDateTime time = QDateTime::fromString(written, Qt::ISODateWithMs);
    return time.timeSpec() == Qt::LocalTime ? QDateTime(time.date(), time.time(), Qt::UTC) : time;
}

/// Undoes the escapes of nginx, Apache and JSON, and percent-encodes what a URL cannot hold.
void append_as_sent(std::string& target, std::string_view text) {
    const auto append = [&](unsigned char byte) {
        constexpr std::string_view hex = "0123456789ABCDEF";
        if (byte <= ' ' || byte >= 0x7f || byte == '"' || byte == '\\' || byte == '#') {
            target.append({'%', hex[byte / 16], hex[byte % 16]});
        } else {
            target += static_cast<char>(byte);
        }
    };
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '\\' || i + 1 == text.size()) {
            append(text[i]);
            continue;
        }
        ++i;
        const std::string_view digits = text.substr(i + 1, text[i] == 'x' ? 2 : text[i] == 'u' ? 4 : 0);
        unsigned code = static_cast<unsigned char>(text[i]);
        std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
        for (const char byte : text[i] == 'u' ? QString(QChar(static_cast<char16_t>(code))).toStdString()
                                              : std::string(1, static_cast<char>(code))) {
            append(byte);
        }
        i += digits.size();
    }
}

} // namespace

LineParser::Fields LineParser::fields_of_text(std::string_view text) {
    const std::size_t close = text.find("] \"");
    const std::size_t open = close == nowhere ? nowhere : text.rfind('[', close);
    if (open == nowhere) {
        return {};
    }
    Fields fields{.time = text.substr(open + 1, close - open - 1)};
    // A virtual host comes before the client's address, and has a name where a list of proxies has none.
    std::string_view start = text.substr(0, open);
    if (const std::string_view first = take_field(start);
        std::ranges::count(start, ' ') == 4 && first.find('.') != nowhere &&
        first.find_first_not_of("0123456789.:,") != nowhere) {
        fields.host = first;
    }
    std::string_view rest = text.substr(close + 2);
    fields.request = take_field(rest);
    fields.status = take_field(rest);
    take_field(rest);
    if (rest.starts_with(" \"")) {
        take_field(rest);
        fields.agent = take_field(rest);
    }
    // nginx writes $request_time with three decimals. Apache's %D has none, and its stamp is the start
    // anyway.
    while (!rest.empty() && fields.duration.empty()) {
        std::string_view field = take_field(rest);
        field.remove_prefix(field.starts_with("rt=") ? 3 : field.starts_with("request_time=") ? 13 : 0);
        fields.duration =
            field.size() > 4 && field.find('.') == field.size() - 4 && number_in<double>(field) ? field : "";
    }
    return fields;
}

LineParser::Fields LineParser::fields_of_json(std::string_view text) {
    struct Key {
        std::string_view name;
        std::string_view Fields::*field;
        /// It wins over a key that came before it.
        bool is_exact = false;
    };
    constexpr std::array<Key, 33> keys{{{"time_local", &Fields::time},
                                        {"time_iso8601", &Fields::time},
                                        {"time", &Fields::time},
                                        {"timestamp", &Fields::time},
                                        {"@timestamp", &Fields::time},
                                        {"ts", &Fields::time},
                                        {"date", &Fields::time},
                                        {"msec", &Fields::time, true},
                                        {"request", &Fields::request},
                                        {"request_line", &Fields::request},
                                        {"request_method", &Fields::method},
                                        {"method", &Fields::method},
                                        {"http_method", &Fields::method},
                                        {"verb", &Fields::method},
                                        {"request_uri", &Fields::target, true},
                                        {"uri", &Fields::target},
                                        {"path", &Fields::target},
                                        {"url", &Fields::target},
                                        {"args", &Fields::query},
                                        {"query_string", &Fields::query},
                                        {"query", &Fields::query},
                                        {"status", &Fields::status, true},
                                        {"status_code", &Fields::status},
                                        {"response_status", &Fields::status},
                                        {"response", &Fields::status},
                                        {"request_time", &Fields::duration},
                                        {"http_user_agent", &Fields::agent},
                                        {"user_agent", &Fields::agent},
                                        {"agent", &Fields::agent},
                                        {"host", &Fields::host},
                                        {"http_host", &Fields::host, true},
                                        {"server_name", &Fields::host},
                                        {"vhost", &Fields::host}}};
    Fields fields;
    // Without escape=json, nginx's lines are not quite JSON. So this takes pairs, at any depth.
    for (std::size_t quote = text.find('"'); quote != nowhere; quote = text.find('"')) {
        text.remove_prefix(quote);
        const std::string_view name = take_field(text);
        const std::size_t colon = text.find_first_not_of(' ');
        if (colon == nowhere || text[colon] != ':') {
            continue;
        }
        text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ', colon + 1)));
        const std::string_view value =
            text.starts_with('{') || text.starts_with('[') ? "" : take_field(text, ",} ");
        if (const auto* key = std::ranges::find(keys, name, &Key::name);
            key != keys.end() && !value.empty() && value != "-" &&
            (key->is_exact || (fields.*key->field).empty())) {
            fields.*key->field = value;
        }
    }
    return fields;
}

bool LineParser::read_time(const Fields& fields, Line& line) {
    if (fields.time != last_time_) {
        last_time_ = fields.time;
        last_time_s_ = number_in<double>(fields.time);
        if (last_time_s_) {
            *last_time_s_ /= *last_time_s_ > 1e11 ? 1000 : 1;
        } else if (const QDateTime time = time_in(fields.time); time.isValid()) {
            last_time_s_ = time.toMSecsSinceEpoch() / 1e3;
            last_offset_s_ = time.offsetFromUtc();
        }
        // A stamp of whole seconds lies, on average, in the middle of its second.
        if (last_time_s_ && fields.time.find('.') == nowhere && *last_time_s_ == std::floor(*last_time_s_)) {
            *last_time_s_ += 0.5;
        }
    }
    const double start_s =
        last_time_s_.value_or(-1) - std::clamp(number_in<double>(fields.duration).value_or(0), 0.0, 3600.0);
    const bool is_valid = start_s >= 0 && start_s < UINT32_MAX;
    line.time_s = is_valid ? static_cast<std::int64_t>(start_s) : 0;
    line.offset_s = last_offset_s_;
    return is_valid;
}

void LineParser::read_target(const Fields& fields, Line& line) {
    std::string_view target = fields.request.empty() ? fields.target : fields.request;
    line.method = fields.method;
    if (const std::size_t space = target.find(' '); space != nowhere && !target.starts_with('/')) {
        line.method = target.substr(0, space);
        target = target.substr(space + 1, target.rfind(" HTTP") - space - 1);
    }
    target_.clear();
    append_as_sent(target_, target);
    if (fields.request.empty() && !fields.query.empty() && target.find('?') == nowhere) {
        append_as_sent(target_ += fields.query.starts_with('?') ? "" : "?", fields.query);
    }
    line.target = target_;
    // A balancer logs whole URLs.
    if (const std::size_t scheme = line.target.find("://"); scheme <= 5 && !line.target.starts_with('/')) {
        const std::size_t path = std::min(line.target.find('/', scheme + 3), line.target.size());
        line.host = line.target.substr(scheme + 3, path - scheme - 3);
        line.target.remove_prefix(path);
    }
    const bool is_proper = line.target.starts_with('/') && !line.method.empty() &&
                           line.method.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ-") == nowhere;
    line.target = is_proper ? line.target : "";
}

std::optional<Line> LineParser::parse(std::string_view text) {
    const std::size_t brace = text.substr(0, 200).find("{\"");
    const bool is_json =
        text.starts_with('{') || (brace != nowhere && text.substr(0, brace).find('"') == nowhere);
    const Fields fields = is_json ? fields_of_json(text) : fields_of_text(text);
    Line line{
        .status = number_in<int>(fields.status).value_or(0), .agent = fields.agent, .host = fields.host};
    if (fields.status.size() != 3 || !number_in<int>(fields.status) || !read_time(fields, line)) {
        return std::nullopt;
    }
    read_target(fields, line);
    line.host = line.host.substr(0, line.host.starts_with('[') ? nowhere : line.host.find(':'));
    return line;
}

} // namespace kneepoint::access_log
