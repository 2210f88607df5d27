#pragma once

#include <functional>
#include <memory>
#include <thread>

class QAbstractEventDispatcher;

namespace kneepoint {

/// A dispatcher whose cost does not grow with the number of waiting sockets, as that of Qt's own does.
std::unique_ptr<QAbstractEventDispatcher> make_socket_dispatcher();

/// A thread for many sockets. `body` may run a QEventLoop, and must have returned for the thread to be
/// joined.
std::jthread start_socket_thread(const char* name, std::function<void()> body);

} // namespace kneepoint
