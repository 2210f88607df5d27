#include "app/cli/command.h"
#include "app/cli/console.h"
#include "core/base/format.h"
#include "core/demo/demo_server.h"
#include "core/platform/system.h"

#include <QJsonDocument>

namespace kneepoint {
namespace {

class DemoCommand final : public Command {
public:
    const char* name() const override { return "target"; }

    void declare(Arguments& arguments) override {
        arguments.describe(
            "Start the demo server, whose capacity is known, until Ctrl-C",
            "  kneepoint target\n  kneepoint target --port 0 --workers 4 --service-ms 20 --queue 50\n"
            "  kneepoint target --service random --slowdown 0.005 --queue 100000      (collapses)\n\n"
            "Its capacity is workers × 1000 / service-ms requests a second. Its figures are at /metrics.");
        arguments.integer("--port", port_, 0, 65535, "0 takes any free port (8080)");
        arguments.integer("--workers", workers_, 1, DemoSettings::max_workers, "Requests served at once (8)");
        arguments.number("--service-ms", "MS", service_ms_, DemoSettings::min_service_ms,
                         DemoSettings::max_service_ms, "How long each takes (20)");
        arguments.integer("--queue", queue_, 0, DemoSettings::longest_queue,
                          "Requests that can wait; any more get 503 (200)");
        arguments.word("--service", services_, service_,
                       "How service times scatter about their mean (constant)");
        arguments.number("--limit", "R", limit_, 0.001, 1e7,
                         "A rate limiter in front, which responds with 429 above R a second");
        arguments.integer("--burst", burst_, 1, 10'000'000, "What the limiter lets through at once (10)");
        arguments.number("--slowdown", "F", slowdown_, 0, 100,
                         "Work takes this fraction longer for each waiting request (0)");
        arguments.number("--ms-per-mb", "MS", ms_per_mb_, 0, 1e6,
                         "Further work for each MB of a request's body (0)");
        arguments.word("--bottleneck", bottlenecks_, bottleneck_,
                       "What /metrics shows as the limit; hidden is in no metric (database)");
        arguments.text("--bind", "ADDRESS", bind_, "The address to listen on (127.0.0.1)");
        arguments.json(json_);
    }

    Result<Exit> run() override {
        DemoSettings settings;
        settings.workers = workers_.value_or(settings.workers);
        settings.service_ms = service_ms_.value_or(settings.service_ms);
        settings.queue = queue_.value_or(settings.queue);
        settings.service = static_cast<ServiceTimes>(services_.indexOf(service_.value_or("constant")));
        settings.limit_per_s = limit_;
        settings.burst = burst_.value_or(settings.burst);
        settings.slowdown = slowdown_.value_or(0);
        settings.ms_per_mb = ms_per_mb_.value_or(0);
        settings.bottleneck =
            static_cast<DemoBottleneck>(bottlenecks_.indexOf(bottleneck_.value_or("database")));
        const QHostAddress address(bind_.value_or("127.0.0.1"));
        if (address.isNull()) {
            return bad_input(
                QObject::tr("--bind: \"%1\" is not an IP address. Give one such as 127.0.0.1.").arg(*bind_));
        }
        const StopFlag& interrupted = catch_interrupts();
        const auto server = start_demo_server(settings, static_cast<quint16>(port_.value_or(8080)), address);
        if (const auto announced =
                server.and_then([&](const auto& started) { return announce(*started, settings); });
            !announced) {
            return failure_of(announced);
        }
        while (!interrupted) {
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
        }
        return Exit::Done;
    }

private:
    Result<> announce(const HttpServer& server, const DemoSettings& settings) const {
        if (json_) {
            // One line, so that a script can read it while the server goes on.
            const QJsonObject object{
                {"url", server.url()}, {"port", server.port()}, {"capacity", settings.capacity_per_s()}};
            return print(QString::fromUtf8(QJsonDocument(object).toJson(QJsonDocument::Compact)) + '\n');
        }
        return print(QObject::tr("Listening on %1 with a capacity of %2 requests a second. Ctrl-C ends it.\n")
                         .arg(server.url(), format_number(settings.capacity_per_s())));
    }

    std::optional<int> port_;
    std::optional<int> workers_;
    std::optional<double> service_ms_;
    std::optional<int> queue_;
    const QStringList services_{"constant", "random", "heavy-tail"};
    std::optional<QString> service_;
    std::optional<double> limit_;
    std::optional<int> burst_;
    std::optional<double> slowdown_;
    std::optional<double> ms_per_mb_;
    const QStringList bottlenecks_{"database", "cpu", "workers", "hidden"};
    std::optional<QString> bottleneck_;
    std::optional<QString> bind_;
    bool json_ = false;
};

} // namespace

std::unique_ptr<Command> make_demo_command() {
    return std::make_unique<DemoCommand>();
}

} // namespace kneepoint
