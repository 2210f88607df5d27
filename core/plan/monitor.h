#pragma once

#include "core/plan/request.h"

namespace kneepoint {

/// A source of the server's own figures. It has one of `url`, `pid` and `cgroup`.
struct Monitor {
    /// A page of metrics or a status page; with `query`, a Prometheus server.
    QString url;
    QString query;
    std::vector<Header> headers;
    /// A process on this machine, with all that it has started.
    std::optional<int> pid;
    /// The folder of a control group on this machine.
    QString cgroup;
    QString name;
    /// The least time between two readings.
    std::optional<double> every_s;

    bool operator==(const Monitor&) const = default;
};

enum class ResourceKind { Pool, Queue, Cpu, Memory, Disk, Network, Gc, Other };

inline const QStringList resource_kind_keys{"pool", "queue",   "cpu", "memory",
                                            "disk", "network", "gc",  "other"};

inline QString key_of(ResourceKind kind) {
    return resource_kind_keys.at(static_cast<int>(kind));
}

/// How to recognise a resource among a source's metrics. Its figures are `MetricExpression`s, and may be
/// empty.
struct ResourceRule {
    enum class Role {
        /// It also fills when something behind it is slow.
        Link,
        /// Nothing lies behind it.
        End,
        /// Its limit is a guess, so it is blamed only where nothing else is.
        Hint,
        /// It shows overload, and is never its cause.
        Symptom
    };

    /// Each `{label}` in it makes one resource for each value of that label.
    QString name;
    ResourceKind kind = ResourceKind::Other;
    QString used;
    QString limit;
    /// How many wait for it on average or, for hardware, the share of the time in which any does.
    QString waiting;
    /// How many a second it turns away.
    QString refused;
    /// The share of the scheduler's periods in which its quota ran out.
    QString throttled;
    /// How far down a request meets it. Of several that are full, the deepest is the cause.
    int depth = 0;
    Role role = Role::Link;
    /// The utilisation from which it counts as full.
    double full = 0.9;
    /// A source that has a value for this expression does not have the resource.
    QString unless;
    /// What its being full means, as a sentence.
    QString meaning;

    bool operator==(const ResourceRule&) const = default;
};

/// Whether requests take turns at it, as opposed to hardware that they share.
constexpr bool is_taken_in_turns(ResourceKind kind) {
    return kind == ResourceKind::Pool || kind == ResourceKind::Queue || kind == ResourceKind::Other;
}

/// A rule with the depth and the role that are usual for its kind.
ResourceRule make_resource_rule(const QString& name, ResourceKind kind);

/// The labels in the rule's name.
QStringList labels_in_name(const ResourceRule& rule);

/// The rule's expressions, with their keys in a plan.
constexpr std::array<std::pair<const char*, QString ResourceRule::*>, 5> resource_figures{
    {{"used", &ResourceRule::used},
     {"limit", &ResourceRule::limit},
     {"waiting", &ResourceRule::waiting},
     {"refused", &ResourceRule::refused},
     {"throttled", &ResourceRule::throttled}}};

/// Reads what a person typed: a process id, the folder of a control group, or a URL.
Monitor monitor_for(const QString& text);
/// The reverse.
QString address_of(const Monitor& monitor);

Result<> check_monitor(const Monitor& monitor);
Result<> check_resource_rule(const ResourceRule& rule);

} // namespace kneepoint
