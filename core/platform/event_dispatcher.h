#pragma once

#include <functional>
#include <memory>
#include <thread>

namespace kneepoint {

/// A thread for many sockets: on Linux, its cost does not grow with the number of those that wait. `body` may
/// run a QEventLoop, and must have returned for the thread to be joined.
std::jthread start_socket_thread(const char* name, std::function<void()> body);

} // namespace kneepoint
