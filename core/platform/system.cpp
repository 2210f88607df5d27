#include "core/platform/system.h"

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

namespace kneepoint {
namespace {

StopFlag interrupted = false;

} // namespace

std::int64_t reserve_sockets(std::int64_t wanted) {
    // Descriptors reserved for the run file, the display, and each thread's reactor.
    const std::int64_t spare = 48;
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    const std::int64_t allowed = std::min(descriptor_limit(), wanted + spare);

    // Each time that the kernel doubles a threaded process's descriptor table, the caller stalls for
    // milliseconds. Growing it now keeps those stalls out of the measurement.
    const int low = open("/dev/null", O_RDONLY | O_CLOEXEC);
    close(fcntl(low, F_DUPFD_CLOEXEC, static_cast<int>(allowed - 1)));
    close(low);
    return std::max<std::int64_t>(1, allowed - spare);
}

std::int64_t descriptor_limit() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    return static_cast<std::int64_t>(std::min<rlim_t>(limit.rlim_cur, INT32_MAX));
}

Nanos thread_cpu_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + Nanos(time.tv_nsec);
}

bool wait_for_input(Nanos timeout) {
    pollfd input{STDIN_FILENO, POLLIN, 0};
    return poll(&input, 1, static_cast<int>(to_ms(timeout))) > 0;
}

bool runs_as_root() {
    return geteuid() == 0;
}

bool is_terminal(std::FILE* stream) {
    return isatty(fileno(stream)) == 1;
}

const StopFlag& catch_interrupts() {
    const auto note = [](int /*signal*/) { interrupted = true; };
    std::signal(SIGINT, note);
    std::signal(SIGTERM, note);
    // Under nohup it stays ignored.
    if (struct sigaction before{}; sigaction(SIGHUP, nullptr, &before) == 0 && before.sa_handler != SIG_IGN) {
        std::signal(SIGHUP, note);
    }
    std::signal(SIGPIPE, SIG_IGN);
    return interrupted;
}

} // namespace kneepoint
