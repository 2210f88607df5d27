#include "core/monitor/control_group.h"
#include "core/monitor/probe.h"
#include "core/monitor/system_files.h"

#include <QCoreApplication>

#include <filesystem>
#include <set>

#include <unistd.h>

namespace kneepoint {
namespace {

/// The entries of a folder that are numbers.
std::vector<int> ids_in(const QString& folder) {
    std::vector<int> ids;
    std::error_code failure;
    for (std::filesystem::directory_iterator entry(folder.toStdString(), failure);
         !failure && entry != std::filesystem::directory_iterator(); entry.increment(failure)) {
        bool is_number = false;
        const int id = QByteArray(entry->path().filename().c_str()).toInt(&is_number);
        ids.insert(ids.end(), is_number ? 1 : 0, id);
    }
    return ids;
}

double seconds_of_ticks(const QByteArray& ticks) {
    return ticks.toDouble() / static_cast<double>(sysconf(_SC_CLK_TCK));
}

/// From `/proc/PID/stat`: see proc(5).
struct ProcessStat {
    int parent = 0;
    double cpu_s = 0;
    /// Of the children that have ended.
    double children_cpu_s = 0;
    double resident_bytes = 0;
};

std::optional<ProcessStat> stat_of(int pid) {
    const QByteArray line = read_system_file(QString("/proc/%1/stat").arg(pid));
    // The command's name, in parentheses, may hold anything.
    const QByteArrayList fields = line.mid(line.lastIndexOf(')') + 2).split(' ');
    constexpr int resident_pages = 21;
    if (fields.size() <= resident_pages || fields[0] == "Z") {
        return std::nullopt;
    }
    return ProcessStat{fields[1].toInt(), seconds_of_ticks(fields[11]) + seconds_of_ticks(fields[12]),
                       seconds_of_ticks(fields[13]) + seconds_of_ticks(fields[14]),
                       fields[resident_pages].toDouble() * static_cast<double>(sysconf(_SC_PAGESIZE))};
}

/// Adds up what rises, so that a process or a thread that ends takes nothing back.
class Gains {
public:
    /// For counters by their id, such as each thread's CPU time.
    void take(const std::map<int, double>& now) {
        double largest = 0;
        for (const auto& [id, value] : now) {
            const auto old = last_.find(id);
            const double gain = old == last_.end() ? 0 : std::max(0.0, value - old->second);
            sum += gain;
            leader = gain > largest || !now.contains(leader) ? id : leader;
            largest = std::max(largest, gain);
        }
        sum_of_largest += largest;
        last_ = now;
    }

    double sum = 0;
    double sum_of_largest = 0;
    /// The one that gained most last time.
    int leader = 0;

private:
    std::map<int, double> last_;
};

class ProcessProbe final : public MetricProbe {
public:
    explicit ProcessProbe(const Monitor& monitor)
        : root_(monitor.pid), group_(root_ ? limiting_group_of(*root_) : monitor.cgroup) {}

    Result<Clock::time_point> look(MetricLedger& ledger, Clock::time_point /*origin*/,
                                   const StopFlag& /*stop*/) override {
        const Clock::time_point began = Clock::now();
        std::map<int, double> own_cpu_s;
        double tree_cpu_s = 0;
        double resident_bytes = 0;
        for (const int pid : root_ ? tree_of(*root_) : members_of(group_)) {
            if (const auto stat = stat_of(pid); stat && pid != QCoreApplication::applicationPid()) {
                own_cpu_s[pid] = stat->cpu_s;
                tree_cpu_s += stat->cpu_s + stat->children_cpu_s;
                resident_bytes += stat->resident_bytes;
            }
        }
        if (own_cpu_s.empty()) {
            return cannot_run(root_ ? QObject::tr("no process of this machine has that id")
                                    : QObject::tr("that is no cgroup's folder, or no process is in it"));
        }
        tree_.take({{0, tree_cpu_s}});
        processes_.take(own_cpu_s);
        const auto put = [&](const QString& name, double value) {
            ledger.put({name, {}, name.endsWith("_total")}, value);
        };
        put("local_cpu_seconds_total", tree_.sum);
        put("local_spare_cpu_seconds_total", spare_cpu_s(own_cpu_s));
        put("local_busiest_process_seconds_total", processes_.sum_of_largest);
        put("local_busiest_thread_seconds_total", busiest_thread_s(own_cpu_s));
        put("local_processes", static_cast<double>(own_cpu_s.size()));
        put("local_resident_memory_bytes", resident_bytes);
        // The limit is for each process, and the busiest is the likeliest to meet it.
        if (const QString folder = QString("/proc/%1/").arg(processes_.leader);
            const auto open = ids_in(folder + "fd").size()) {
            put("process_open_fds", static_cast<double>(open));
            put("process_max_fds",
                number_in(word_after(read_system_file(folder + "limits"), "Max open files")));
        }
        if (!group_.isEmpty()) {
            read_control_group(group_, tree_.sum, ledger);
        }
        return began;
    }

private:
    /// Only processes that are new since the last look are asked for their parent.
    std::vector<int> tree_of(int root) {
        std::map<int, int> parents;
        std::multimap<int, int> children;
        for (const int pid : ids_in("/proc")) {
            parents[pid] =
                parents_.contains(pid) ? parents_[pid] : stat_of(pid).value_or(ProcessStat()).parent;
            children.emplace(parents[pid], pid);
        }
        parents_ = std::move(parents);
        std::vector tree{root};
        for (std::size_t i = 0; i < tree.size(); ++i) {
            while (auto child = children.extract(tree[i])) {
                tree.push_back(child.mapped());
            }
        }
        return tree;
    }

    /// The idle time of the cores that the processes may use.
    double spare_cpu_s(const std::map<int, double>& processes) {
        std::erase_if(cores_by_process_, [&](const auto& each) { return !processes.contains(each.first); });
        for (const auto& [pid, cpu_s] : processes) {
            if (!cores_by_process_.contains(pid)) {
                cores_by_process_[pid] =
                    word_after(read_system_file(QString("/proc/%1/status").arg(pid)), "Cpus_allowed_list:");
            }
        }
        // A master that may run anywhere does not lend its cores to workers that are pinned.
        std::set<int> cores;
        for (const auto& [pid, list] : cores_by_process_) {
            for (const QByteArray& range : pid == root_ && processes.size() > 1 && pid != processes_.leader
                                               ? QByteArrayList()
                                               : list.split(',')) {
                for (int core = range.split('-').first().toInt(); core <= range.split('-').last().toInt();
                     ++core) {
                    cores.insert(core);
                }
            }
        }
        std::map<int, double> idle_s;
        for (const QByteArray& line : read_system_file("/proc/stat").split('\n')) {
            const QByteArrayList fields =
                line.startsWith("cpu") && !line.startsWith("cpu ") ? line.split(' ') : QByteArrayList();
            if (fields.size() > 5 && cores.contains(fields[0].mid(3).toInt())) {
                idle_s[fields[0].mid(3).toInt()] = seconds_of_ticks(fields[4]) + seconds_of_ticks(fields[5]);
            }
        }
        spare_.take(idle_s);
        return spare_.sum;
    }

    /// A thread is busy while it runs or waits for a core, so a neighbour cannot make it look idle.
    double busiest_thread_s(const std::map<int, double>& processes) {
        constexpr std::size_t max_threads = 1000;
        std::map<int, double> busy_s;
        for (const auto& [pid, cpu_s] : processes) {
            for (const int thread : ids_in(QString("/proc/%1/task").arg(pid))) {
                if (busy_s.size() == max_threads) {
                    return NAN;
                }
                const QByteArrayList times =
                    read_system_file(QString("/proc/%1/task/%2/schedstat").arg(pid).arg(thread)).split(' ');
                busy_s[thread] = (times[0].toDouble() + times.value(1).toDouble()) / 1e9;
            }
        }
        threads_.take(busy_s);
        return threads_.sum_of_largest;
    }

    std::optional<int> root_;
    QString group_;
    std::map<int, int> parents_;
    std::map<int, QByteArray> cores_by_process_;
    Gains tree_;
    Gains processes_;
    Gains threads_;
    Gains spare_;
};

} // namespace

std::unique_ptr<MetricProbe> make_process_probe(const Monitor& monitor) {
    return std::make_unique<ProcessProbe>(monitor);
}

} // namespace kneepoint
