#pragma once

#include "core/report/report.h"
#include "core/serve/http_server.h"

#include <mutex>

namespace kneepoint {

/// Serves the figures of the latest run at `/metrics`, for a Prometheus server to scrape.
class MetricsEndpoint {
public:
    /// `place` is a port, which is on loopback, or `ADDRESS:PORT`.
    static Result<std::unique_ptr<MetricsEndpoint>> start(const QString& place);

    /// It may be called from any thread.
    void publish(const Report& report);
    /// Where something scrapes it regularly, waits until that has seen the last figures too.
    void await_next_scrape(const StopFlag& stop);
    QString url() const { return server_->url() + "metrics"; }

private:
    MetricsEndpoint() = default;

    std::mutex mutex_;
    QByteArray page_;
    bool is_page_seen_ = false;
    std::optional<Clock::time_point> scraped_at_;
    std::optional<Nanos> scraped_every_;
    std::unique_ptr<HttpServer> server_;
};

} // namespace kneepoint
