#pragma once

#include "core/base/stop_flag.h"
#include "core/base/time.h"

#include <QFile>

#include <cstdio>
#include <functional>
#include <thread>

namespace kneepoint {

/// Makes room for `wanted` sockets, and returns how many the system allows.
std::int64_t reserve_sockets(std::int64_t wanted);

std::int64_t descriptor_limit();
std::int64_t open_descriptors();
/// How many local ports can serve one address and port of a peer.
std::int64_t local_ports();

/// For a profiler's or a debugger's list of threads.
void name_this_thread(const char* name);

inline std::jthread start_thread(const char* name, std::function<void()> body) {
    return std::jthread([name, body = std::move(body)] {
        name_this_thread(name);
        body();
    });
}

struct ThreadTime {
    Nanos running{};
    /// Time spent waiting for a core that another thread had.
    Nanos waiting{};
};

Nanos thread_cpu_time();

/// Measures the thread that constructs it. It opens its file at once, before descriptors can run out.
class ThreadClock {
public:
    ThreadClock();
    ThreadTime read();

private:
    QFile statistics_;
};

/// Whether standard input has something to read within `timeout`, or has ended.
bool wait_for_input(Nanos timeout);

bool runs_as_root();

bool is_terminal(std::FILE* stream);

/// From this call on, Ctrl-C, SIGTERM and SIGHUP set the flag instead of ending the process, and writing to
/// a closed pipe only fails.
const StopFlag& catch_interrupts();

} // namespace kneepoint
