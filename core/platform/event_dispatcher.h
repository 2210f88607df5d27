#pragma once

#include <functional>
#include <memory>
#include <thread>

namespace kneepoint {

/// Starts a thread for many sockets: on Linux it uses epoll, so idle sockets cost nothing. `body` may run a
/// QEventLoop, and must have returned for the thread to be joined.
std::jthread start_socket_thread(const char* name, std::function<void()> body);

} // namespace kneepoint
