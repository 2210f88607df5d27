#pragma once

#include "core/plan/request.h"
#include "core/plan/schedule.h"
#include "core/plan/threshold.h"

#include <QStringList>
#include <QUrl>

#include <map>

namespace kneepoint {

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

struct Scenario {
    QString name;
    /// How many of the plan's requests are its steps. They follow those of the scenario before.
    std::size_t steps = 0;
    /// Its share of the plan's profile, unless it has one of its own.
    double weight = 1;
    std::optional<Profile> profile;
    bool closed = false;
    /// Only with a profile of its own. A concurrent user leaves after this many VUs; a VU of a rate goes
    /// through the steps this often.
    std::optional<int> loops;

    bool operator==(const Scenario&) const = default;
};

/// Requests that log in before the load. Their values and cookies go to the VUs.
struct Setup {
    std::vector<Request> requests;
    bool per_data_row = false;
    std::optional<double> refresh_s;

    bool operator==(const Setup&) const = default;
};

struct DataSource {
    QString file;
    /// For a file with no header.
    QStringList columns;

    bool operator==(const DataSource&) const = default;
};

struct Plan {
    /// A VU sends those of its scenario, in order.
    std::vector<Request> requests;
    /// In VU/s, or in concurrent users where `closed`. Steady where the body grows, and a sum where scenarios
    /// have their own.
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
    /// Empty for one scenario of all the requests.
    std::vector<Scenario> scenarios;
    Setup setup;
    NamedTexts variables;
    DataSource data;
    bool follow_redirects = false;
    QString proxy;
    /// Charted, but left out of the verdict and the thresholds.
    double warmup_s = 0;
    std::vector<Threshold> thresholds;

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

/// Reads `host=address,address` into the plan.
Result<> add_resolve(Plan& plan, const QString& text);
/// Whether the profile, in its unit, starts a VU and stays within the limits.
Result<> check_load(const Plan& plan);
Result<> check_thresholds(const Plan& plan);

/// The curve that the user draws: the body's size, or else the rate.
const Profile& drawn_profile(const Plan& plan);
/// With `steady_rate`, the curve's levels are the body's bytes. Without, they are VU/s.
void set_drawn_profile(Plan& plan, Profile curve, std::optional<double> steady_rate);
/// Nothing unless the body grows.
std::optional<double> steady_rate(const Plan& plan);
/// Keeps the events in order.
void add_event(Plan& plan, Event event);

/// Everything but the profile's load, which a draft may lack and "Try once" does not need.
Result<> check_settings(const Plan& plan);
/// Whether the plan can be run.
Result<> check_plan(const Plan& plan);

QString label_of(const Event& event);
/// The drawn curve's length, peak and total.
QString describe_load(const Plan& plan);
/// One line, which `QProcess::splitCommand` reads back.
QString command_line(const QStringList& command);
/// One line for each event that has a command.
QString describe_commands(const std::vector<Event>& events);

} // namespace kneepoint
