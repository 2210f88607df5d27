#include "app/cli/monitor_options.h"

#include "app/cli/console.h"

#include <QFileInfo>

namespace kneepoint {

void MonitorOptions::declare(Arguments& arguments) {
    arguments.texts("--monitor", "URL", urls_,
                    "Watch this page of metrics, to name the cause. May be repeated");
    arguments.texts("--monitor-pid", "PID", pids_,
                    "Watch this local process and its children. May be repeated");
    arguments.texts("--monitor-cgroup", "FOLDER", cgroups_, "Watch this local cgroup. May be repeated");
    arguments.text("--serve-metrics", "[ADDRESS:]PORT", serve_,
                   "Serve the live figures to Prometheus, on 127.0.0.1 unless told");
}

Result<Plan> MonitorOptions::apply_to(Plan plan) const {
    Result<> checked;
    const auto add = [&](const char* flag, const Monitor& monitor) {
        checked = checked.and_then([&] {
            return check_monitor(monitor).map_error([&](const Error& error) {
                return Error{error.kind, flag + (": " + error.message)};
            });
        });
        plan.monitors.push_back(monitor);
    };
    for (const QString& url : urls_) {
        add("--monitor", {.url = url.trimmed()});
    }
    for (const QString& pid : pids_) {
        add("--monitor-pid", {.pid = pid.toInt()});
    }
    for (const QString& folder : cgroups_) {
        add("--monitor-cgroup", {.cgroup = QFileInfo(folder).absoluteFilePath()});
    }
    return checked.map([&] { return plan; });
}

Result<std::shared_ptr<MetricsEndpoint>> MonitorOptions::start_endpoint() const {
    if (!serve_) {
        return nullptr;
    }
    return MetricsEndpoint::start(*serve_).map([](std::shared_ptr<MetricsEndpoint> endpoint) {
        warn(QObject::tr("The live figures are at %1").arg(endpoint->url()));
        return endpoint;
    });
}

} // namespace kneepoint
