#pragma once

#include "core/base/result.h"
#include "core/base/stop_flag.h"
#include "core/demo/demo_settings.h"

#include <QHostAddress>

#include <thread>

namespace kneepoint {

/// A real HTTP server with a known capacity, on a thread of its own. Its workers wait instead of computing,
/// so the capacity does not depend on this machine.
class DemoServer {
public:
    /// Port 0 takes any free port.
    static Result<std::unique_ptr<DemoServer>> start(const DemoSettings& settings, quint16 port,
                                                     const QHostAddress& address = QHostAddress::LocalHost);
    ~DemoServer();

    quint16 port() const { return port_; }
    QString url() const;

private:
    DemoServer() = default;

    QHostAddress address_;
    quint16 port_ = 0;
    StopFlag stop_ = false;
    std::jthread thread_;
};

} // namespace kneepoint
