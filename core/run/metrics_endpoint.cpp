#include "core/run/metrics_endpoint.h"

#include "core/net/wait.h"
#include "core/report/prometheus_text.h"

namespace kneepoint {

Result<std::unique_ptr<MetricsEndpoint>> MetricsEndpoint::start(const QString& place) {
    const QString host = place.section(':', 0, -2).trimmed().remove('[').remove(']');
    const QHostAddress address(!place.contains(':') || host.isEmpty() || host == "localhost" ? "127.0.0.1"
                                                                                             : host);
    bool is_port = false;
    const quint16 port = place.section(':', -1).trimmed().toUShort(&is_port);
    if (!is_port || address.isNull()) {
        return bad_input(QObject::tr("\"%1\" is no place to serve metrics. Give a port, such as 9464, or an "
                                     "IP address too, as in 0.0.0.0:9464.")
                             .arg(place.left(60)));
    }
    std::unique_ptr<MetricsEndpoint> endpoint(new MetricsEndpoint);
    const auto handle = [self = endpoint.get()](const ServedRequest& request,
                                                const HttpServer::Respond& respond) {
        std::unique_lock lock(self->mutex_);
        const QByteArray page = self->page_;
        if (request.path == "/metrics") {
            self->is_page_seen_ = true;
            if (const auto last = std::exchange(self->scraped_at_, Clock::now())) {
                self->scraped_every_ = *self->scraped_at_ - *last;
            }
        }
        lock.unlock();
        request.path == "/metrics" ? respond("200 OK", page)
                                   : respond("404 Not Found", "The figures are at /metrics.\n");
    };
    return HttpServer::start(QObject::tr("The endpoint for metrics"), address, port,
                             [handle](Reactor&) { return handle; })
        .map([&](std::unique_ptr<HttpServer> server) {
            endpoint->server_ = std::move(server);
            return std::move(endpoint);
        });
}

void MetricsEndpoint::publish(const Report& report) {
    const QByteArray page = prometheus_text(report);
    const std::scoped_lock lock(mutex_);
    page_ = page;
    is_page_seen_ = false;
}

void MetricsEndpoint::await_next_scrape(const StopFlag& stop) {
    constexpr Nanos longest = std::chrono::seconds(60);
    const auto is_done = [&] {
        const std::scoped_lock lock(mutex_);
        return is_page_seen_ || !scraped_every_ ||
               Clock::now() > *scraped_at_ + std::min(*scraped_every_, longest) + std::chrono::seconds(1);
    };
    wait_until(is_done, longest, stop);
}

} // namespace kneepoint
