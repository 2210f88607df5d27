#include "core/demo/demo_server.h"

#include "core/demo/demo_metrics.h"
#include "core/demo/demo_streams.h"
#include "core/demo/service_queue.h"
#include "core/platform/system.h"

namespace kneepoint {
namespace {

constexpr int expected_connections = 20'000;

class DemoApplication {
public:
    DemoApplication(const DemoSettings& settings, Reactor& reactor)
        : settings_(settings), queue_(settings), timer_(reactor), streams_(reactor) {}

    void handle(const ServedRequest& request, const HttpServer::Respond& respond) {
        const Clock::time_point now = Clock::now();
        finish_jobs(now);
        if (request.path == "/metrics") {
            respond("200 OK", demo_metrics(settings_, queue_.use_at(now), streams_.batch_use()));
            return;
        }
        if (streams_.take(request)) {
            return;
        }
        if (request.accept_websocket) {
            request.accept_websocket(std::bind_front(&DemoApplication::echo, this));
            return;
        }
        // As on a real server, a request whose client gives up still takes its worker's time.
        switch (queue_.admit(now, request.body_bytes,
                             [respond] { respond("200 OK", "Hello from Kneepoint's demo server.\n"); })) {
        case ServiceQueue::Admission::Accepted:
            await_next_job();
            break;
        case ServiceQueue::Admission::Limited:
            respond("429 Too Many Requests", "The rate limit is passed.\n");
            break;
        case ServiceQueue::Admission::Full:
            respond("503 Service Unavailable", "The queue is full.\n");
        }
    }

private:
    /// A message takes a worker, as a request does.
    void echo(std::string_view message, const ServedRequest::Send& send) {
        const Clock::time_point now = Clock::now();
        finish_jobs(now);
        const auto reply = [send, text = QString::fromUtf8(message).toUtf8()] { send(text); };
        if (queue_.admit(now, std::ssize(message), reply) == ServiceQueue::Admission::Accepted) {
            await_next_job();
        } else {
            send(R"({"error": "The server is busy."})");
        }
    }

    void finish_jobs(Clock::time_point now) {
        for (const auto& done : queue_.finish_due_by(now)) {
            done();
        }
        await_next_job();
    }

    void await_next_job() {
        if (const auto due = queue_.next_due()) {
            timer_.fire_at(*due, [this] { finish_jobs(Clock::now()); });
        }
    }

    DemoSettings settings_;
    ServiceQueue queue_;
    Reactor::Timer timer_;
    DemoStreams streams_;
};

} // namespace

Result<std::unique_ptr<HttpServer>> start_demo_server(const DemoSettings& settings, quint16 port,
                                                      const QHostAddress& address) {
    reserve_sockets(expected_connections);
    return HttpServer::start(QObject::tr("The demo server"), address, port, [settings](Reactor& reactor) {
        return std::bind_front(&DemoApplication::handle,
                               std::make_shared<DemoApplication>(settings, reactor));
    });
}

} // namespace kneepoint
