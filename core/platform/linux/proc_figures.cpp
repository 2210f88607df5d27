#include "core/platform/system.h"

#include <QDir>

#include <pthread.h>
#include <unistd.h>

namespace kneepoint {

void name_this_thread(const char* name) {
    pthread_setname_np(pthread_self(), name);
}

std::int64_t open_descriptors() {
    return QDir("/proc/self/fd")
        .entryList(QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot, QDir::NoSort)
        .size();
}

std::int64_t local_ports() {
    QFile file("/proc/sys/net/ipv4/ip_local_port_range");
    const QByteArrayList range =
        file.open(QIODevice::ReadOnly) ? file.readAll().simplified().split(' ') : QByteArrayList();
    return range.size() == 2 ? range[1].toInt() - range[0].toInt() + 1 : 0;
}

ThreadClock::ThreadClock() : statistics_("/proc/thread-self/schedstat") {
    statistics_.open(QIODevice::ReadOnly | QIODevice::Unbuffered);
}

ThreadTime ThreadClock::read() {

    QByteArray line(64, ' ');
    const bool known = pread(statistics_.handle(), line.data(), line.size(), 0) > 0;
    return {thread_cpu_time(), Nanos(known ? line.split(' ').value(1).toLongLong() : 0)};
}

} // namespace kneepoint
