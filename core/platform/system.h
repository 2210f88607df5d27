#pragma once

#include "core/base/time.h"

#include <QtGlobal>

#include <atomic>
#include <cstdio>

namespace kneepoint {

/// Makes room for `wanted` sockets, and returns how many the system allows.
std::int64_t reserve_sockets(std::int64_t wanted);

/// Makes closing this socket free its port at once, where an orderly close holds it for a minute.
void reset_on_close(qintptr socket);

/// Whether the `connect` that has just failed on this thread found no free local port.
bool just_ran_out_of_ports();

Nanos thread_cpu_time();

bool is_terminal(std::FILE* stream);

/// From this call on, Ctrl-C and SIGTERM set the flag instead of ending the process.
const std::atomic<bool>& catch_interrupts();

} // namespace kneepoint
