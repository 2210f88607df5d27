#pragma once

#include "core/base/result.h"

#include <QHostAddress>

#include <atomic>
#include <thread>

namespace kneepoint {

struct DemoSettings {
    static constexpr int most_workers = 100'000;
    static constexpr double least_service_ms = 0.01;
    static constexpr double most_service_ms = 600'000;
    static constexpr int longest_queue = 1'000'000;

    int workers = 8;
    double service_ms = 20;
    /// Waiting places. A request that finds them all taken gets 503.
    int queue = 200;

    double capacity_per_s() const { return workers * 1000 / service_ms; }
    bool operator==(const DemoSettings&) const = default;
};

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
    std::atomic<bool> stop_ = false;
    std::jthread thread_;
};

} // namespace kneepoint
