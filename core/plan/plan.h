#pragma once

#include "core/base/value.h"
#include "core/plan/data_source.h"
#include "core/plan/event.h"
#include "core/plan/monitor.h"
#include "core/plan/node.h"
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

/// Values for the plan's variables, for one place where the service runs.
struct Environment {
    QString name;
    Value::Object variables;

    bool operator==(const Environment&) const = default;
};

/// A load that the service has really had.
struct KnownPeak {
    /// Fits into a sentence, as "yesterday's peak" does.
    QString name;
    double rate = 0;

    bool operator==(const KnownPeak&) const = default;
};

/// What to send, how much of it, and what to expect. `tree.h` finds and edits its nodes.
struct Plan {
    /// At least one.
    std::vector<Node> scenarios{Node{Scenario{.is_implicit = true}}};
    Node setup{Setup()};
    /// Shared among the scenarios that have a weight.
    Load load;
    /// In order of time.
    std::vector<Event> events;

    Value::Object variables;
    std::vector<Environment> environments;
    /// The name of the one that is chosen, if any.
    QString environment;
    std::vector<DataSource> data;
    /// Sent with each request that has no header of the same name, and whose scenario has none.
    std::vector<Header> headers;
    /// Makes the VUs' random choices and values the same in each run.
    std::optional<int> seed;
    /// No request begins later than this after the end of the load.
    std::optional<double> grace_s;

    std::vector<Threshold> thresholds;
    /// Charted, but left out of the verdict and the thresholds.
    double warmup_s = 0;
    std::optional<double> expected_rate;

    double timeout_s = 10;
    std::optional<int> threads;
    std::optional<int> max_connections;
    bool keep_alive = true;
    bool connection_per_vu = false;
    bool follow_redirects = false;
    HttpVersion http = HttpVersion::Http1;
    TlsOptions tls;
    QString proxy;
    /// Addresses to use for a host name, in place of DNS. Names are in lower case.
    std::map<QString, QStringList> resolve;

    QString name;
    QString description;
    std::vector<Monitor> monitors;
    /// Besides `known_resources`.
    std::vector<ResourceRule> resources;
    KnownPeak peak;

    /// Empty unless the expected load is the known peak.
    QString expected_name() const { return expected_rate == peak.rate ? peak.name : QString(); }
    /// False for a plan that only lists requests.
    bool names_scenarios() const { return !scenarios.front().scenario().is_implicit; }
    bool operator==(const Plan&) const = default;
};

/// The plan's variables, with the values of the chosen environment.
Value::Object variables_of(const Plan& plan);
/// Reads `host=address,address` into the plan.
Result<> add_resolve(Plan& plan, const QString& text);
/// Keeps the events in order.
void add_event(Plan& plan, Event event);

} // namespace kneepoint
