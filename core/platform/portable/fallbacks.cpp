// Portable replacements for what linux/ provides, using only Qt and POSIX.

#include "core/platform/readiness_reactor.h"
#include "core/platform/system.h"

#include <QDir>

namespace kneepoint {

std::unique_ptr<Reactor> make_uring_reactor() {
    return nullptr;
}

std::unique_ptr<ReadinessReactor> make_readiness_reactor() {
    return make_portable_reactor();
}

void name_this_thread(const char* /*name*/) {}

std::int64_t open_descriptors() {
    return QDir("/dev/fd")
        .entryList(QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot, QDir::NoSort)
        .size();
}

std::int64_t local_ports() {
    // The dynamic range of RFC 6335.
    return 65536 - 49152;
}

ThreadClock::ThreadClock() = default;

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): on Linux it reads its file.
ThreadTime ThreadClock::read() {
    return {thread_cpu_time()};
}

} // namespace kneepoint
