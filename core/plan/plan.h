#pragma once

#include "core/plan/schedule.h"

#include <QStringList>
#include <QUrl>

#include <map>

namespace kneepoint {

struct Header {
    QString name;
    QString value;

    bool is(const char* wanted) const {
        return name.compare(QLatin1String(wanted), Qt::CaseInsensitive) == 0;
    }
    bool operator==(const Header&) const = default;
};

/// A pause, drawn evenly from this range.
struct Think {
    double least_s = 0;
    double most_s = 0;

    bool operator==(const Think&) const = default;
};

/// As the user typed it: `parse_url` makes sense of the URL when it is needed.
struct Request {
    QString name;
    QString method = "GET";
    QString url;
    std::vector<Header> headers;
    QString body;
    /// After the answer. The last request's parts one VU of a concurrent user from the next.
    Think think;

    bool operator==(const Request&) const = default;
};

enum class HttpVersion { Http1, Http2 };

/// Paths are absolute in memory, and relative to the plan in its file.
struct TlsOptions {
    /// Trusted in place of the system's authorities.
    QString ca_file;
    bool insecure = false;
    QString cert_file;
    /// By default, the key is in `cert_file`.
    QString key_file;
    bool session_reuse = true;

    bool operator==(const TlsOptions&) const = default;
};

/// A moment on the timeline whose effect is reported: a marker, or a local command.
struct Event {
    double time_s = 0;
    QString name;
    /// A program and its arguments, for no shell. Empty for a marker.
    QStringList command;

    bool operator==(const Event&) const = default;
};

struct Plan {
    /// A VU sends these in order.
    std::vector<Request> requests;
    /// In VU/s, or in concurrent users where `closed`. Steady where the body grows.
    Profile profile;
    Spacing arrivals = Spacing::Even;
    int seed = 1;
    double timeout_s = 10;
    std::optional<double> expected_rate;
    std::optional<int> threads;
    std::optional<int> max_connections;
    bool keep_alive = true;
    TlsOptions tls;
    /// The size of the body over time, where that is what was drawn.
    std::optional<Profile> body_bytes;
    /// In order of time.
    std::vector<Event> events;
    /// The closed model: each user starts a VU when its last one has ended.
    bool closed = false;
    bool connection_per_vu = false;
    HttpVersion http = HttpVersion::Http1;
    /// Addresses to use for a host name, in place of DNS. Names are in lower case.
    std::map<QString, QStringList> resolve;

    bool operator==(const Plan&) const = default;
};

/// What the levels of the drawn curve are.
enum class Unit { Rate, Users, Bytes };

Unit unit_of(const Plan& plan);
/// As in plan files and flags, in the order of `Unit`.
const QStringList& unit_keys();
/// "VU/s", "users" or "bytes".
QString label_of(Unit unit);
double highest_level(Unit unit);
/// Whether both plans send the same over time.
bool same_load(const Plan& first, const Plan& second);
/// Summed over the requests.
double mean_think_s(const Plan& plan);
/// Reads "2" or "1-3", in seconds or with units. Empty text is no pause.
Result<Think> parse_think(const QString& text);
QString text_of(const Think& think);
/// Reads `host=address,address` into the plan.
Result<> add_resolve(Plan& plan, const QString& text);
/// Whether the profile, in its unit, starts a VU and stays within the limits.
Result<> check_load(const Plan& plan);

/// Where in a body the filler goes. Without it, the body is padded at its end.
constexpr QLatin1String filler_mark("${filler}");

/// The curve that the user draws: the body's size, or else the rate.
const Profile& drawn_profile(const Plan& plan);
/// With `steady_rate`, the curve's levels are the body's bytes. Without, they are VU/s.
void set_drawn_profile(Plan& plan, Profile curve, std::optional<double> steady_rate);
/// Nothing unless the body grows.
std::optional<double> steady_rate(const Plan& plan);
/// GET and HEAD have no body to grow.
bool takes_body(const Request& request);
/// Keeps the events in order.
void add_event(Plan& plan, Event event);

/// The key of one part of a request, such as `requests[0].url`.
QString request_field(std::size_t index, const char* part);

/// Reads a URL as a browser's address bar would, with `http://` where there is no scheme.
Result<QUrl> parse_url(const QString& text);

/// Reads `Name: value`.
Result<Header> parse_header(const QString& line);
/// One header a line. Empty lines are passed over.
Result<std::vector<Header>> parse_headers(const QString& text);
Result<> check_header(const Header& header);

/// Everything but the profile's load, which a draft may lack and "Try once" does not need.
Result<> check_settings(const Plan& plan);
/// Whether the plan can be run.
Result<> check_plan(const Plan& plan);

/// The request's name, or else its method and URL.
QString label_of(const Request& request);
QString label_of(const Event& event);
/// The drawn curve's length, peak and total.
QString describe_load(const Plan& plan);
/// One line, which `QProcess::splitCommand` reads back.
QString command_line(const QStringList& command);
/// One line for each event that has a command.
QString describe_commands(const std::vector<Event>& events);

} // namespace kneepoint
