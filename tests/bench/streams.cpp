#include "core/base/format.h"
#include "core/plan/plan_file.h"
#include "core/stats/descriptive.h"
#include "tests/bench/benchmarks.h"
#include "tests/bench/measure.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

namespace kneepoint::bench {
namespace {

Measured run_stream_plan(const QString& origin, const QString& json) {
    const QTemporaryDir folder;
    test::put_file(folder.filePath("plan.json"), plan_to_json(test::plan_of(json, origin), {}));
    return measure_kneepoint({"run", folder.filePath("plan.json")});
}

/// The server notes when it writes each token, by its own clock.
void token_times() {
    constexpr int tokens = 20;
    std::mutex mutex;
    std::vector<double> first_ms;
    std::vector<double> each_ms;
    const test::ScriptedServer server([&](test::Peer& peer) {
        const int on = 1;
        setsockopt(peer.socket(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        peer.read_request();
        const Clock::time_point asked = Clock::now();
        peer.write("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n");
        std::vector<Clock::time_point> written;
        for (int token = 0; token < tokens; ++token) {
            std::this_thread::sleep_for(std::chrono::milliseconds(token == 0 ? 150 : 20));
            written.push_back(Clock::now());
            peer.write("data: {\"choices\": [{\"delta\": {\"content\": \"a\"}}]}\n\n");
        }
        peer.write("data: [DONE]\n\n");
        const std::scoped_lock lock(mutex);
        first_ms.push_back(to_ms(written.front() - asked));
        each_ms.push_back(to_ms(written.back() - written.front()) / (tokens - 1));
    });
    const QJsonValue metrics =
        run_stream_plan(server.url(""),
                        "{'profile': {'points': '0:50,10:50'}, 'requests': [{'url': '@/', 'stream': 'llm'}]}")
            .ended.json()["steps"][0]["metrics"];
    const std::scoped_lock lock(mutex);
    for (const auto& [key, own] :
         {std::pair("first_token_from_send_ms", first_ms), {"time_per_token_ms", each_ms}}) {
        report(QString("Mean %1").arg(key), QString("%1; by the server, %2")
                                                .arg(metrics[key]["mean"].toDouble(), 0, 'f', 3)
                                                .arg(mean(own), 0, 'f', 3));
    }
}

} // namespace

void streams() {
    token_times();
    const test::DemoProcess demo({"--workers", "1000"});
    const Measured open =
        run_stream_plan(demo.url(""), "{'profile': {'unit': 'users', 'points': '0:0,3:10000,8:10000'}, "
                                      "'requests': [{'url': '@/events', 'stream': 'sse'}]}");
    const QJsonValue summary = open.ended.json();
    report(QString("%1 open streams").arg(format_count(summary["generator"]["peak_connections"].toInt())),
           QString("%1 MB, %2 µs of CPU an event, %3 failed")
               .arg(format_number(open.peak_mb),
                    format_number(open.cpu_us / summary["steps"][0]["metrics"]["events"].toDouble()),
                    format_count(summary["failed"].toInt())));
    const Measured held = run_stream_plan(
        demo.url(""),
        "{'profile': {'unit': 'users', 'points': '0:0,3:10000,8:10000'}, 'requests': [{'websocket': '@/', "
        "'keep_open': true, 'requests': [{'send': 'hello', 'await': 'hello', 'think_s': 2}]}]}");
    report(QString("%1 open WebSockets")
               .arg(format_count(held.ended.json()["generator"]["peak_connections"].toInt())),
           QString("%1 MB, %2 failed")
               .arg(format_number(held.peak_mb), format_count(held.ended.json()["failed"].toInt())));
}

} // namespace kneepoint::bench
