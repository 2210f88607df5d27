#include "core/plan/plan.h"

#include "core/base/format.h"
#include "core/plan/limits.h"

#include <QHostAddress>
#include <QObject>
#include <QRegularExpression>
#include <QSet>

namespace kneepoint {
namespace {

/// RFC 9110, 5.6.2: what methods and header names are made of.
bool is_token(const QString& text) {
    static const QRegularExpression token(QRegularExpression::anchoredPattern("[-!#$%&'*+.^_`|~0-9A-Za-z]+"));
    return token.match(text).hasMatch();
}

bool has_control_character(const QString& text) {
    return std::ranges::any_of(
        text, [](QChar c) { return (c.unicode() < 0x20 && c != '\t') || c.unicode() == 0x7f; });
}

Result<> check_headers(const std::vector<Header>& headers) {
    QSet<QString> names;
    qsizetype size = 0;
    for (const Header& header : headers) {
        if (auto checked = check_header(header); !checked) {
            return checked;
        }
        if (names.contains(header.name.toLower())) {
            return bad_input(
                QObject::tr("The header %1 is given twice. Join its values in one.").arg(header.name));
        }
        names.insert(header.name.toLower());
        size += header.name.size() + header.value.size();
    }
    if (size > limits::header_bytes) {
        return bad_input(
            QObject::tr("The headers are larger than %1 KB. Shorten them.").arg(limits::header_bytes >> 10));
    }
    return {};
}

Result<> check_request(const Request& request, std::size_t index) {
    if (!is_token(request.method)) {
        return bad_input(QObject::tr("\"%1\" is not an HTTP method. Use one word, such as GET or POST.")
                             .arg(request.method.simplified()),
                         request_field(index, "method"));
    }
    if (const auto url = parse_url(request.url); !url) {
        return bad_input(url.error().message, request_field(index, "url"));
    }
    if (const auto headers = check_headers(request.headers); !headers) {
        return bad_input(headers.error().message, request_field(index, "headers"));
    }
    if (const Think& think = request.think;
        !(think.least_s >= 0 && think.least_s <= think.most_s && think.most_s <= limits::think_s)) {
        return bad_input(QObject::tr("Think time goes from 0 to %1 s, with the lower end of a range first.")
                             .arg(limits::think_s),
                         request_field(index, "think_s"));
    }
    if (request.body.contains("${env:")) {
        return bad_input(
            QObject::tr("${env:NAME} is filled in only in header values. Write the value in the body."),
            request_field(index, "body"));
    }
    return {};
}

Result<> check_range(std::optional<double> value, double least, double most, const char* field) {
    if (value && !(*value >= least && *value <= most)) {
        return bad_input(QObject::tr("%1 is out of range. Use a value from %2 to %3.")
                             .arg(QString::number(*value, 'g', 12), plain_number(least), plain_number(most)),
                         field);
    }
    return {};
}

Result<> check_events(const Plan& plan) {
    if (std::ssize(plan.events) > limits::events) {
        return bad_input(QObject::tr("The plan has %1 events. Use at most %2.")
                             .arg(plan.events.size())
                             .arg(limits::events),
                         "events");
    }
    for (const Event& event : plan.events) {
        if (!(event.time_s >= 0 && event.time_s < plan.profile.duration_s())) {
            return bad_input(QObject::tr("The event \"%1\" at %2 s is outside the profile, which ends at %3 "
                                         "s. Move it, or lengthen the profile.")
                                 .arg(label_of(event), plain_number(event.time_s),
                                      plain_number(plan.profile.duration_s())),
                             "events");
        }
    }
    return {};
}

/// A mistyped host would send the load to the real one.
Result<> check_resolve_is_used(const Plan& plan) {
    if (plan.resolve.empty() || std::ranges::any_of(plan.requests, [&](const Request& request) {
            return plan.resolve.contains(parse_url(request.url).value_or(QUrl()).host());
        })) {
        return {};
    }
    return bad_input(QObject::tr("No request goes to \"%1\". Spell the host as in the URL, with no port.")
                         .arg(plan.resolve.begin()->first.left(100)),
                     "resolve");
}

Result<> check_connections(const Plan& plan) {
    for (const auto& [host, addresses] : plan.resolve) {
        if (addresses.isEmpty() || std::ranges::any_of(addresses, [](const QString& text) {
                return QHostAddress(text).isNull() || !text.contains(QRegularExpression(R"(:|\..*\..*\.)"));
            })) {
            return bad_input(
                QObject::tr("\"%1\" must resolve to IP addresses, such as 127.0.0.1 or ::1, with no port.")
                    .arg(host.left(100)),
                "resolve");
        }
    }
    if (plan.tls.cert_file.isEmpty() && !plan.tls.key_file.isEmpty()) {
        return bad_input(QObject::tr("A client key needs its certificate. Name that file too."),
                         "tls.cert_file");
    }
    return {};
}

Result<> check_growth(const Plan& plan) {
    if (plan.body_bytes && std::ranges::none_of(plan.requests, takes_body)) {
        return bad_input(QObject::tr("A %1 request has no body to grow. Use POST or PUT.")
                             .arg(plan.requests.front().method),
                         request_field(0, "method"));
    }
    return {};
}

} // namespace

Unit unit_of(const Plan& plan) {
    return plan.body_bytes ? Unit::Bytes : plan.closed ? Unit::Users : Unit::Rate;
}

const QStringList& unit_keys() {
    static const QStringList keys{"rate", "users", "bytes"};
    return keys;
}

QString label_of(Unit unit) {
    return std::array{QObject::tr("VU/s"), QObject::tr("users"), QObject::tr("bytes")}.at(
        static_cast<std::size_t>(unit));
}

double highest_level(Unit unit) {
    return unit == Unit::Bytes ? limits::level : unit == Unit::Users ? limits::users : limits::rate_per_s;
}

bool same_load(const Plan& first, const Plan& second) {
    return first.profile == second.profile && first.closed == second.closed &&
           first.body_bytes == second.body_bytes && first.events == second.events;
}

double mean_think_s(const Plan& plan) {
    double total = 0;
    for (const Request& request : plan.requests) {
        total += std::midpoint(request.think.least_s, request.think.most_s);
    }
    return total;
}

Result<Think> parse_think(const QString& text) {
    const QStringList ends = text.trimmed().split(QRegularExpression(R"(\s*(-|–|\.\.|to)\s*)"));
    const auto least = ends.size() == 1 && ends.first().isEmpty() ? 0 : parse_duration(ends.first());
    const auto most = ends.size() == 1 ? least : parse_duration(ends.last());
    if (!least || !most || ends.size() > 2) {
        return bad_input(
            QObject::tr("\"%1\" is not a think time. Write seconds, as in 0.5, or a range, as in 1-3.")
                .arg(text.left(40)));
    }
    return Think{*least, *most};
}

QString text_of(const Think& think) {
    return think.least_s == think.most_s ? plain_number(think.most_s)
                                         : plain_number(think.least_s) + '-' + plain_number(think.most_s);
}

Result<> add_resolve(Plan& plan, const QString& text) {
    const QString host = text.section('=', 0, 0).trimmed().toLower();
    if (!text.contains('=') || host.isEmpty()) {
        return bad_input(QObject::tr("\"%1\" is not HOST=ADDRESS. Write it as in shop.test=127.0.0.1.")
                             .arg(text.left(100)),
                         "resolve");
    }
    plan.resolve[host] = text.section('=', 1).split(QRegularExpression(R"([\s,\[\]]+)"), Qt::SkipEmptyParts);
    return {};
}

Result<> check_load(const Plan& plan) {
    return plan.closed ? check_has_users(plan.profile) : check_has_load(plan.profile);
}

const Profile& drawn_profile(const Plan& plan) {
    return plan.body_bytes ? *plan.body_bytes : plan.profile;
}

void set_drawn_profile(Plan& plan, Profile curve, std::optional<double> steady_rate) {
    plan.profile = steady_rate ? Profile({{0, *steady_rate}, {curve.duration_s(), *steady_rate}}) : curve;
    plan.body_bytes = steady_rate ? std::optional(std::move(curve)) : std::nullopt;
}

std::optional<double> steady_rate(const Plan& plan) {
    return plan.body_bytes ? std::optional(plan.profile.peak()) : std::nullopt;
}

bool takes_body(const Request& request) {
    return request.method != "GET" && request.method != "HEAD";
}

void add_event(Plan& plan, Event event) {
    const auto place = std::ranges::upper_bound(plan.events, event.time_s, {}, &Event::time_s);
    plan.events.insert(place, std::move(event));
}

QString label_of(const Event& event) {
    const QString name = event.name.isEmpty() ? event.command.value(0, QObject::tr("marker")) : event.name;
    return name.simplified().replace(QRegularExpression("\\p{C}"), "?").left(60);
}

QString describe_load(const Plan& plan) {
    if (plan.closed) {
        const std::int64_t users = std::llround(plan.profile.peak());
        return (users == 1 ? QObject::tr("%1 · %2 user") : QObject::tr("%1 · up to %2 users"))
            .arg(format_duration(plan.profile.duration_s()), format_count(users));
    }
    if (!plan.body_bytes) {
        return describe(plan.profile);
    }
    return QObject::tr("%1 · up to %2 at %3 VU/s · %4 in all")
        .arg(format_duration(plan.profile.duration_s()), format_bytes(plan.body_bytes->peak()),
             format_number(plan.profile.peak()), format_bytes(plan.body_bytes->area() * plan.profile.peak()));
}

QString command_line(const QStringList& command) {
    QStringList words;
    for (QString word : command) {
        const bool needs_quotes = word.isEmpty() || word.contains(QRegularExpression("\\s"));
        word.replace('"', R"(""")");
        words << (needs_quotes ? '"' + word + '"' : word);
    }
    return words.join(' ');
}

QString describe_commands(const std::vector<Event>& events) {
    QStringList lines;
    for (const Event& event : events) {
        if (!event.command.isEmpty()) {
            // No control character may hide part of a command from the person who is asked to trust it.
            lines << QObject::tr("  at %1: %2")
                         .arg(format_duration(event.time_s),
                              command_line(event.command)
                                  .replace(QRegularExpression("\\p{C}"),
                                           QString(QChar::ReplacementCharacter)));
        }
    }
    return lines.join('\n');
}

QString request_field(std::size_t index, const char* part) {
    return QString("requests[%1].%2").arg(index).arg(part);
}

Result<QUrl> parse_url(const QString& text) {
    constexpr auto any_case = QRegularExpression::CaseInsensitiveOption;
    static const QRegularExpression scheme("^[a-z][a-z0-9+.-]*://", any_case);
    static const QRegularExpression mistyped_scheme("^https?(:(?![0-9])|;?/)", any_case);
    static const QRegularExpression port_alone("^(https?://)?:?[0-9]+(/|$)", any_case);
    const QString typed = text.trimmed();
    const auto refuse = [&](const QString& reason) {
        return bad_input(QObject::tr("\"%1\" %2").arg(typed.simplified().left(100), reason));
    };
    if (typed.isEmpty()) {
        return bad_input(QObject::tr("The URL is empty. Give one, such as http://localhost:8080/."));
    }
    if (has_control_character(typed)) {
        return refuse(QObject::tr("holds a line break or a control character. Remove it."));
    }
    if (typed.contains("${")) {
        return refuse(QObject::tr("holds a ${variable}, which is not filled in in a URL. Write its value."));
    }
    const bool has_scheme = scheme.match(typed).hasMatch();
    if (!has_scheme && mistyped_scheme.match(typed).hasMatch()) {
        return refuse(QObject::tr("has a mistyped scheme. Start it with http:// or https://."));
    }
    const QUrl url(has_scheme ? typed : "http://" + typed);
    if (url.isValid() && url.scheme() != "http" && url.scheme() != "https") {
        return refuse(QObject::tr("is not an HTTP URL. Start it with http:// or https://."));
    }
    // QUrl would read a bare 8080 as the address 0.0.31.144.
    if (!url.isValid() || url.host().isEmpty() || url.port() == 0 || port_alone.match(typed).hasMatch()) {
        return refuse(
            QObject::tr("has no valid host and port. Write it as in http://localhost:8080/path, with a "
                        "port from 1 to 65535."));
    }
    if (!url.userInfo().isEmpty()) {
        return bad_input(
            QObject::tr("The URL holds a user name or password, which would be stored with every run. "
                        "Send it in an Authorization header."));
    }
    return url.adjusted(QUrl::RemoveFragment);
}

Result<Header> parse_header(const QString& line) {
    const qsizetype colon = line.indexOf(':');
    if (colon < 0) {
        return bad_input(QObject::tr("The header that starts \"%1\" has no colon. Write it as Name: value.")
                             .arg(line.simplified().section(' ', 0, 0).left(40)));
    }
    const Header header{line.left(colon).trimmed(), line.mid(colon + 1).trimmed()};
    return check_header(header).map([&] { return header; });
}

Result<std::vector<Header>> parse_headers(const QString& text) {
    std::vector<Header> headers;
    int number = 0;
    for (const QString& line : text.split('\n')) {
        ++number;
        if (line.trimmed().isEmpty()) {
            continue;
        }
        const auto header = parse_header(line);
        if (!header) {
            return bad_input(QObject::tr("Line %1: %2").arg(QString::number(number), header.error().message));
        }
        headers.push_back(*header);
    }
    return check_headers(headers).map([&] { return headers; });
}

Result<> check_header(const Header& header) {
    if (!is_token(header.name)) {
        return bad_input(
            QObject::tr("\"%1\" is not a header name. Write headers as Name: value, with only letters, "
                        "digits and hyphens in the name.")
                .arg(header.name.simplified().left(40)));
    }
    if (has_control_character(header.value)) {
        return bad_input(
            QObject::tr("The header %1 holds a line break or a control character. Remove it, and give "
                        "each header on its own.")
                .arg(header.name));
    }
    if (header.is("Transfer-Encoding")) {
        return bad_input(
            QObject::tr("Remove the header Transfer-Encoding: a body is sent whole, with its length."));
    }
    return {};
}

Result<> check_settings(const Plan& plan) {
    if (plan.requests.empty() || std::ssize(plan.requests) > limits::requests) {
        return bad_input(
            QObject::tr("A plan needs from 1 to %1 requests, each with a url.").arg(limits::requests),
            "requests");
    }
    for (std::size_t i = 0; i < plan.requests.size(); ++i) {
        if (auto checked = check_request(plan.requests[i], i); !checked) {
            return checked;
        }
    }
    for (const Result<>& checked :
         {check_range(plan.timeout_s, limits::min_timeout_s, limits::timeout_s, "timeout_s"),
          check_range(plan.expected_rate, 0.001, limits::rate_per_s, "expected_rate"),
          check_range(plan.threads, 1, limits::threads, "threads"),
          check_range(plan.max_connections, 1, limits::connections, "max_connections"),
          check_connections(plan)}) {
        if (!checked) {
            return checked;
        }
    }
    return {};
}

Result<> check_plan(const Plan& plan) {
    return check_settings(plan)
        .and_then([&] { return check_points(plan.profile.points()); })
        .and_then([&] { return check_resolve_is_used(plan); })
        .and_then([&] { return check_load(plan); })
        .and_then([&] { return check_growth(plan); })
        .and_then([&] { return check_events(plan); });
}

QString label_of(const Request& request) {
    return request.name.isEmpty() ? request.method + ' ' + request.url.trimmed() : request.name;
}

} // namespace kneepoint
