#include "core/base/format.h"
#include "core/plan/plan_file.h"
#include "core/stats/descriptive.h"
#include "tests/bench/benchmarks.h"
#include "tests/bench/measure.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <QRegularExpression>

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

/// A model of random weights, with two slots and one thread.
class LlamaServer : public test::ServerProcess {
public:
    static QString program() { return test::source_file("build/llama/bin/llama-server"); }
    static QString model_maker() { return test::shared_file("servers/real/random_gguf.py"); }

    LlamaServer() {
        QProcess::execute("/usr/bin/python3", {model_maker(), file("model.gguf"), "512", "1024", "4", "8"});
        start(program(),
              {"-m", file("model.gguf"), "--host", "127.0.0.1", "--port", QString::number(port()), "-t", "1",
               "-np", "2", "-c", "2048", "--metrics", "--offline", "--chat-template", "chatml"});
        fetch("/health");
    }

    double counter(const QString& name) const {
        return QRegularExpression("\nllamacpp:" + name + R"( (\S+))")
            .match(fetch("/metrics"))
            .captured(1)
            .toDouble();
    }

private:
    /// It responds with 503 while it loads the model.
    QString fetch(const QString& path) const {
        return test::output_of("curl", {"-sf", "--noproxy", "*", "--retry", "5", url(path)}).value_or("");
    }
};

} // namespace

void llama() {
    if (!QFileInfo::exists(LlamaServer::program()) || !QFileInfo::exists(LlamaServer::model_maker())) {
        report("llama.cpp", "is skipped: it takes micromamba, and the script that makes its model");
        return;
    }
    const auto server = on_server_core<LlamaServer>();
    const OnCore client_core(1);
    const auto chat = [&](const QString& profile) {
        return run_stream_plan(
                   server->url(""),
                   "{'timeout_s': 60, 'profile': " + profile +
                       R"(, 'requests': [
            {'url': '@/v1/chat/completions', 'method': 'POST', 'stream': 'llm', 'headers': {'Content-Type': 'application/json'},
             'body': '{\'stream\': true, \'stream_options\': {\'include_usage\': true}, \'max_tokens\': 32, \'ignore_eos\': true, )"
                       R"(\'messages\': [{\'role\': \'user\', \'content\': \'${random:words:5}\'}]}'}]})")
            .ended.json();
    };
    const QJsonValue alone = chat("{'unit': 'users', 'points': '0:1,10:1'}");
    const QJsonValue metrics = alone["steps"][0]["metrics"];
    const double tokens = server->counter("tokens_predicted_total");
    report("Output tokens", QString("%1; by the server, %2; %3 chats failed")
                                .arg(metrics["output_tokens"].toInt())
                                .arg(tokens)
                                .arg(alone["failed"].toInt()));
    // The server's time runs from its first token too.
    report("Mean time per token, in ms", QString("%1; by the server, %2")
                                             .arg(metrics["time_per_token_ms"]["mean"].toDouble(), 0, 'f', 3)
                                             .arg(1000 * server->counter("tokens_predicted_seconds_total") /
                                                      (tokens - alone["ok"].toDouble()),
                                                  0, 'f', 3));
    const double capacity =
        chat("{'unit': 'users', 'points': '0:6,20:6'}")["steps"][0]["requests_per_s"].toDouble();
    report("Chats a second, for 6 users", format_number(capacity));
    report("  on a ramp to twice that",
           chat(QString("{'points': '0:0,60:%1'}").arg(2 * capacity))["sentence"].toString());
}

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
