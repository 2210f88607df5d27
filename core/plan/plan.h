#pragma once

#include "core/plan/schedule.h"

#include <QStringList>
#include <QUrl>

namespace kneepoint {

struct Header {
    QString name;
    QString value;

    bool is(const char* wanted) const {
        return name.compare(QLatin1String(wanted), Qt::CaseInsensitive) == 0;
    }
    bool operator==(const Header&) const = default;
};

/// As the user typed it: `parse_url` makes sense of the URL when it is needed.
struct Request {
    QString name;
    QString method = "GET";
    QString url;
    std::vector<Header> headers;
    QString body;

    bool operator==(const Request&) const = default;
};

struct TlsOptions {
    /// Trusted in place of the system's authorities. Absolute in memory, relative to the plan in its file.
    QString ca_file;
    bool insecure = false;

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
    /// In VU/s. Steady where the body grows.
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

    bool operator==(const Plan&) const = default;
};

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
