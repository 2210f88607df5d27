#include "core/monitor/control_group.h"

#include "core/monitor/system_files.h"

#include <QDirIterator>

namespace kneepoint {
namespace {

const QString groups_root = "/sys/fs/cgroup";

/// The quota and its period, in microseconds. Without a quota, the first is NaN or -1.
std::pair<double, double> quota_of(const QString& group) {
    const QByteArrayList both = read_system_file(group + "/cpu.max").split(' ');
    return both.size() == 2 ? std::pair(number_in(both[0]), number_in(both[1]))
                            : std::pair(number_in(read_system_file(group + "/cpu.cfs_quota_us")),
                                        number_in(read_system_file(group + "/cpu.cfs_period_us")));
}

} // namespace

QString limiting_group_of(int pid) {
    QString with_memory_limit;
    for (const QString& line :
         QString(read_system_file(QString("/proc/%1/cgroup").arg(pid))).split('\n', Qt::SkipEmptyParts)) {
        // Version 2 names no controllers, and version 1 has a tree for each set of them.
        const QString controllers = line.section(':', 1, 1);
        if (!controllers.isEmpty() && !controllers.split(',').contains("cpu")) {
            continue;
        }
        for (QString group = QDir::cleanPath(groups_root + '/' + controllers + line.section(':', 2));
             group.startsWith(groups_root); group = group.section('/', 0, -2)) {
            if (quota_of(group).first > 0) {
                return group;
            }
            if (with_memory_limit.isEmpty() && number_in(read_system_file(group + "/memory.max")) > 0) {
                with_memory_limit = group;
            }
        }
    }
    return with_memory_limit;
}

std::vector<int> members_of(const QString& group) {
    std::vector<int> members;
    if (!QFileInfo(group + "/cgroup.procs").isFile()) {
        return members;
    }
    for (QDirIterator lists(group, {"cgroup.procs"}, QDir::Files, QDirIterator::Subdirectories);
         lists.hasNext();) {
        for (const QByteArray& line : read_system_file(lists.next()).split('\n')) {
            members.insert(members.end(), line.toInt() > 0 ? 1 : 0, line.toInt());
        }
    }
    return members;
}

void read_control_group(const QString& group, double members_cpu_s, MetricLedger& ledger) {
    const auto file = [&](const char* name) { return read_system_file(group + '/' + name); };
    const auto put = [&](const QString& name, double value) {
        if (value >= 0) {
            ledger.put({"container_" + name, {{"id", QDir(group).dirName()}}, name.endsWith("_total")},
                       value);
        }
    };
    const QByteArray cpu = file("cpu.stat");
    const double usage_s = number_in(word_after(cpu, "usage_usec ")) / 1e6;
    const auto [quota, period] = quota_of(group);
    put("cpu_usage_seconds_total", std::isnan(usage_s) ? members_cpu_s : usage_s);
    put("spec_cpu_quota", quota);
    put("spec_cpu_period", period);
    put("cpu_cfs_periods_total", number_in(word_after(cpu, "nr_periods ")));
    put("cpu_cfs_throttled_periods_total", number_in(word_after(cpu, "nr_throttled ")));
    put("memory_working_set_bytes",
        number_in(file("memory.current")) - number_in(word_after(file("memory.stat"), "inactive_file ")));
    put("spec_memory_limit_bytes", number_in(file("memory.max")));
    put("oom_events_total", number_in(word_after(file("memory.events"), "oom_kill ")));
    const QByteArray pressure = file("memory.pressure").split('\n').first();
    put("pressure_memory_waiting_seconds_total",
        number_in(pressure.mid(pressure.lastIndexOf('=') + 1)) / 1e6);
}

} // namespace kneepoint
