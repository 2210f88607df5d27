#pragma once

#include "core/base/value.h"
#include "core/plan/event.h"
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

struct DataSource {
    QString file;
    /// For a file with no header.
    QStringList columns;

    bool operator==(const DataSource&) const = default;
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
    DataSource data;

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

    /// False for a plan that only lists requests.
    bool names_scenarios() const { return !scenarios.front().scenario().is_implicit; }
    bool operator==(const Plan&) const = default;
};

/// Reads `host=address,address` into the plan.
Result<> add_resolve(Plan& plan, const QString& text);
/// Keeps the events in order.
void add_event(Plan& plan, Event event);

} // namespace kneepoint
