#pragma once

#include "core/plan/schedule.h"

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

struct Plan {
    /// A VU sends these in order.
    std::vector<Request> requests;
    Profile profile;
    Spacing arrivals = Spacing::Even;
    int seed = 1;
    double timeout_s = 10;
    std::optional<double> expected_rate;
    std::optional<int> threads;
    std::optional<int> max_connections;
    bool keep_alive = true;
    TlsOptions tls;

    bool operator==(const Plan&) const = default;
};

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

} // namespace kneepoint
