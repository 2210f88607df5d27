#include "core/report/generator_wording.h"

#include "core/base/format.h"

#include <QObject>

namespace kneepoint {
namespace {

QString describe_cpu(const std::vector<double>& shares, const RunInfo& info) {
    constexpr std::size_t max_listed = 8;
    const auto percent = [](double share) { return format_count(std::llround(100 * share)) + '%'; };
    if (!info.agents.empty() && !shares.empty()) {
        return QObject::tr("agents: %1, the busiest at %2 CPU")
            .arg(format_count(std::ssize(info.agents)), percent(std::ranges::max(shares)));
    }
    if (shares.size() > max_listed) {
        const auto [min, max] = std::ranges::minmax(shares);
        return QObject::tr("%1 threads at %2 to %3 CPU")
            .arg(format_count(std::ssize(shares)), percent(min), percent(max));
    }
    QStringList each;
    std::ranges::transform(shares, std::back_inserter(each), percent);
    return shares.size() == 1
               ? QObject::tr("1 thread at %1 CPU").arg(each.first())
               : QObject::tr("%1 threads at %2 CPU").arg(format_count(each.size()), each.join(", "));
}

/// What distorted latencies although VUs started on time. Each part begins with a comma.
QString describe_delays(const Interval& totals) {
    Nanos stalled{};
    for (const auto& [source, time] : totals.workers) {
        stalled = std::max(stalled, time.stalled);
    }
    QString text;
    if (stalled > Nanos::zero()) {
        text += QObject::tr(", paused or stalled for %1").arg(format_duration(to_seconds(stalled)));
    }
    if (totals.held_up > 0) {
        text += QObject::tr(", requests held up by checks: %1").arg(format_count(totals.held_up));
    }
    return text;
}

QString describe_resource_use(const Resources& resources, std::int64_t connections) {
    return QObject::tr("%1 of %2 descriptors, %3 of %4 ports")
        .arg(format_count(connections + resources.other_descriptors), format_count(resources.descriptors),
             format_count(connections), format_count(resources.ports));
}

} // namespace

QStringList describe_health(const Run& run) {
    if (run.totals.lateness.empty()) {
        return {};
    }
    const auto late = [](double ms) {
        return QObject::tr("99% of VUs started within %1").arg(format_latency(std::max(ms, 0.01)));
    };
    if (run.info.state != RunState::Running) {
        const GeneratorUse use = generator_use(run);
        return {late(run.totals.lateness.percentile_ms(0.99)) + describe_delays(run.totals),
                describe_cpu(use.cpu, run.info),
                QObject::tr("connections: %1 opened, %2 at once")
                    .arg(format_count(use.new_connections), format_count(use.peak_connections)),
                describe_resource_use(run.info.resources, use.peak_connections)};
    }
    const auto seconds = static_cast<std::size_t>(run.info.observed_s);
    if (seconds == 0 || seconds > run.series.size()) {
        return {};
    }
    const Health& health = run.series[seconds - 1].health;
    std::vector<double> shares;
    std::ranges::transform(health.cpu_percent, std::back_inserter(shares),
                           [](int percent) { return percent / 100.0; });
    return {late(health.lateness_p99_ms), describe_cpu(shares, run.info),
            QObject::tr("connections: %1 open, %2 new")
                .arg(format_count(health.connections), format_count(health.new_connections)),
            describe_resource_use(run.info.resources, health.connections)};
}

QString label_of(double Phases::*phase) {
    const std::array labels{QObject::tr("queued here"), QObject::tr("connect"), QObject::tr("TLS"),
                            QObject::tr("wait"), QObject::tr("receive")};
    return labels.at(std::ranges::find(phase_keys, phase, &std::pair<const char*, double Phases::*>::second) -
                     phase_keys.begin());
}

QString describe_phases(const Interval& totals) {
    const Phases mean = totals.phases.divided_by(totals.completed_here.ok());
    QStringList parts;
    for (const auto& [key, member] : phase_keys) {
        if (mean.*member > 0) {
            parts << label_of(member) + ' ' + format_latency(std::round(mean.*member * 1000) / 1000);
        }
    }
    return parts.join(", ");
}

QString explain(const GeneratorLimit& limit) {
    const QString when = QObject::tr("For %1, first at %2,")
                             .arg(format_duration(limit.seconds), format_duration(limit.from_s));
    switch (limit.cause) {
    case Drop::Late:
        return QObject::tr(
                   "%1 the sending machine could not keep up, or was paused: lower the load, check less of "
                   "large responses, or give Kneepoint more threads on idle cores, or more agents.")
            .arg(when);
    case Drop::ConnectionCap:
        return QObject::tr(
                   "%1 all allowed connections were busy: raise max_connections, and the limit on open "
                   "files (ulimit -n).")
            .arg(when);
    case Drop::Ports:
        return QObject::tr("%1 this machine ran out of local ports: use keep-alive, or widen "
                           "net.ipv4.ip_local_port_range.")
            .arg(when);
    case Drop::AgentLost:
        return QObject::tr("%1 an agent's share was missing, so those seconds say nothing about the server: "
                           "check that agent and its link to NATS.")
            .arg(when);
    case Drop::Unchecked:
        return QObject::tr("%1 Kneepoint could not check some responses, so nobody knows whether they were "
                           "right: the examples of failures say why.")
            .arg(when);
    case Drop::Descriptors:
        return QObject::tr("%1 this process ran out of file descriptors: raise the limit (ulimit -n).")
            .arg(when);
    }
    return {};
}

} // namespace kneepoint
