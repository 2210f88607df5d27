#pragma once

#include "core/demo/demo_settings.h"
#include "core/serve/http_server.h"

namespace kneepoint {

/// A real HTTP server with a known capacity. Its workers wait instead of computing, so the capacity does not
/// depend on this machine. `/metrics` has its figures, and never queues. Port 0 takes any free port.
Result<std::unique_ptr<HttpServer>> start_demo_server(const DemoSettings& settings, quint16 port,
                                                      const QHostAddress& address = QHostAddress::LocalHost);

} // namespace kneepoint
