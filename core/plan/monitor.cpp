#include "core/plan/monitor.h"

#include "core/plan/limits.h"
#include "core/plan/metric_expression.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint {

ResourceRule make_resource_rule(const QString& name, ResourceKind kind) {
    // Between the application's own pools and the database's, or among the hardware: see `known_resources`.
    constexpr int depth_of_pools = 45;
    constexpr int depth_of_hardware = 100;
    const bool is_end =
        kind == ResourceKind::Memory || kind == ResourceKind::Disk || kind == ResourceKind::Gc;
    return {.name = name,
            .kind = kind,
            .depth = is_taken_in_turns(kind) ? depth_of_pools : depth_of_hardware,
            .role = is_end ? ResourceRule::Role::End : ResourceRule::Role::Link};
}

QStringList labels_in_name(const ResourceRule& rule) {
    static const QRegularExpression label(R"(\{(\w+)\})");
    QStringList labels;
    for (const auto& match : label.globalMatch(rule.name)) {
        labels << match.captured(1);
    }
    return labels;
}

Monitor monitor_for(const QString& text) {
    const QString typed = text.trimmed();
    bool is_number = false;
    const int pid = typed.toInt(&is_number);
    return is_number               ? Monitor{.pid = pid}
           : typed.startsWith('/') ? Monitor{.cgroup = typed}
                                   : Monitor{.url = typed};
}

QString address_of(const Monitor& monitor) {
    return monitor.pid ? QString::number(*monitor.pid) : monitor.url + monitor.cgroup;
}

Result<> check_monitor(const Monitor& monitor) {
    if (int{!monitor.url.isEmpty()} + int{monitor.pid.has_value()} + int{!monitor.cgroup.isEmpty()} != 1) {
        return bad_input(QObject::tr("A monitor needs exactly one of a URL, a process id and a cgroup."));
    }
    if (monitor.pid.value_or(1) < 1) {
        return bad_input(QObject::tr("A process id is a number from 1."));
    }
    if (const double every_s = monitor.every_s.value_or(1); !(every_s >= 1 && every_s <= limits::timeout_s)) {
        return bad_input(QObject::tr("A monitor reads every 1 to %1 seconds.").arg(limits::timeout_s));
    }
    if (monitor.url.isEmpty()) {
        return monitor.query.isEmpty() && monitor.headers.empty()
                   ? Result<>()
                   : bad_input(QObject::tr("A query and headers go only with a URL."));
    }
    return check_url(monitor.url).and_then([&] { return check_headers(monitor.headers); });
}

Result<> check_resource_rule(const ResourceRule& rule) {
    if (rule.name.trimmed().isEmpty()) {
        return bad_input(QObject::tr("A resource needs a name."));
    }
    if (rule.waiting.isEmpty() && rule.refused.isEmpty() && (rule.used.isEmpty() || rule.limit.isEmpty())) {
        return bad_input(QObject::tr("Say what is used of \"%1\" and its limit, or what waits for it.")
                             .arg(rule.name.left(60)));
    }
    for (const auto& [key, figure] : resource_figures) {
        if (const auto parsed = parse_metric_expression(rule.*figure); !parsed) {
            return failure_of(parsed);
        }
    }
    return {};
}

} // namespace kneepoint
