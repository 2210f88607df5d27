#include "core/base/format.h"
#include "core/plan/plan_file.h"
#include "core/platform/reactor.h"
#include "core/stats/descriptive.h"
#include "tests/bench/benchmarks.h"
#include "tests/bench/measure.h"
#include "tests/support/checks.h"
#include "tests/support/protocol_servers.h"

#include <QStandardPaths>

#include <csignal>

#include <sys/timerfd.h>
#include <unistd.h>

namespace kneepoint::bench {
namespace {

constexpr int rounds = 24;
/// Those ratios are far from their targets.
constexpr int rounds_against_k6 = 8;

struct Tally {
    Measured run;
    double requests;
};

using Tool = std::function<Tally()>;

Tool our_users(const QString& url, int users, int seconds, const QStringList& options = {}) {
    return [=] {
        const Measured run =
            measure_kneepoint(QStringList{"run", url, "--unit", "users", "--threads", "1", "--profile",
                                          QString("0:%1,%2:%1").arg(users).arg(seconds)} +
                              options);
        return Tally{run, run.ended.json()["ok"].toDouble()};
    };
}

/// 64 users, whose VUs each send `count` requests or messages.
Tool our_journey(const QString& origin, const QString& steps, int count = 3) {
    return [=] {
        const QTemporaryDir folder;
        const Plan plan = test::plan_of(
            "{'profile': {'unit': 'users', 'points': '0:64,3:64'}, 'threads': 1, 'requests': [" + steps +
                "]}",
            origin);
        test::put_file(folder.filePath("plan.json"), plan_to_json(plan, {}));
        const Measured run = measure_kneepoint({"run", folder.filePath("plan.json")});
        return Tally{run, count * run.ended.json()["ok"].toDouble()};
    };
}

Tool on_epoll(const Tool& tool) {
    return [=] {
        qputenv("KNEEPOINT_REACTOR", "epoll");
        const Tally tally = tool();
        qunsetenv("KNEEPOINT_REACTOR");
        return tally;
    };
}

Tool wrk(const QString& url, int users, int seconds) {
    return [=] {
        const Measured run = measure({"sh", "-c",
                                      QString("ulimit -n hard; exec wrk -t1 -c%1 -d%2s --timeout 10s %3")
                                          .arg(users)
                                          .arg(seconds)
                                          .arg(url)});
        return Tally{run, run.figure(R"((\d+) requests in)")};
    };
}

/// Uses as many connections as Kneepoint does.
Tool h2load(const QString& url, int streams, int seconds) {
    return [=] {
        const Measured run = measure(
            {"h2load", "-t1", "-c32", QString("-m%1").arg(streams / 32), QString("-D%1").arg(seconds), url});
        return Tally{run, run.figure(R"((\d+) succeeded)")};
    };
}

/// `counted` is the metric that counts what is compared.
Tool k6_script(const QString& script, const QString& counted) {
    return [=] {
        const QTemporaryDir folder;
        test::put_file(folder.filePath("test.js"), script.toUtf8());
        const Measured run = measure({"k6", "run", "--no-usage-report", "-q", "--no-color", "-u", "64", "-d",
                                      "3s", folder.filePath("test.js")});
        return Tally{run, run.figure(qPrintable(counted + R"([.:\s]+(\d+))"))};
    };
}

/// `body` is JavaScript, for one iteration.
Tool k6(const QString& body) {
    return k6_script("import http from 'k6/http'; export default () => {" + body + "};", "http_reqs");
}

bool has_k6() {
    const bool is_there = !QStandardPaths::findExecutable("k6").isEmpty();
    if (!is_there) {
        report("k6", "is not on PATH");
    }
    return is_there;
}

/// The last tool is the peer. They take turns, so that a drifting machine treats them alike.
void compare(const QString& title, const std::vector<std::pair<QString, Tool>>& tools, int turns = rounds) {
    Rounds found;
    for (int round = 0; round < turns; ++round) {
        for (const auto& [name, tool] : tools) {
            const Tally tally = tool();
            found.add(name, tally.run.cpu_us / tally.requests);
            found.add(name + " rate", tally.requests / tally.run.seconds);
        }
    }
    report(title, {});
    for (const auto& [name, tool] : tools) {
        const QString& peer = tools.back().first;
        report("  " + name, found.spread(name, " µs") + ", " +
                                format_number(found.median_of(name + " rate")) + " a second" +
                                (name == peer ? QString() : "; " + found.ratio(name, peer)));
    }
}

/// How late a bare timerfd wakes, at 1,000 a second.
std::vector<double> timer_lateness_ms(int count) {
    const int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    const Clock::time_point start = Clock::now();
    std::vector<double> late;
    for (int i = 1; i <= count; ++i) {
        const Clock::time_point due = start + std::chrono::milliseconds(i);
        const std::int64_t ns = due.time_since_epoch().count();
        const itimerspec time{{}, {ns / 1'000'000'000, ns % 1'000'000'000}};
        std::uint64_t ticks = 0;
        if (timerfd_settime(timer, TFD_TIMER_ABSTIME, &time, nullptr) == 0 &&
            read(timer, &ticks, sizeof ticks) > 0) {
            late.push_back(to_ms(Clock::now() - due));
        }
    }
    close(timer);
    return late;
}

Measured at_rate(const QString& url, double rate, int seconds) {
    return measure_kneepoint({"run", url, "--threads", "1", "--profile",
                              QString("0:%1,%2:%1").arg(std::llround(rate)).arg(seconds)});
}

} // namespace

void cpu() {
    const auto nginx = on_server_core<test::Nginx>();
    const OnCore client_core(1);
    const QString url = nginx->url("/quiet");
    report("The reactor", make_reactor()->name());
    compare(
        "CPU a request, 64 users",
        {{"Kneepoint", our_users(url, 64, 3)},
         {"with epoll", on_epoll(our_users(url, 64, 3))},
         {"a journey with a token, a cookie and checks",
          our_journey(nginx->url(""),
                      "{'url': '@/session', 'method': 'POST', 'body': 'hello', 'extract': {'token': {'json': "
                      "'$.token'}}}, {'url': '@/session', 'auth': {'bearer': '${token}'}, 'expect': "
                      "{'status': 200, 'json': {'$.state': 'paid'}}}, {'url': '@/quiet/${token}'}")},
         {"wrk", wrk(url, 64, 3)}});
    compare("CPU a request, 10,000 users",
            {{"Kneepoint", our_users(url, 10'000, 5)}, {"wrk", wrk(url, 10'000, 5)}});
    const QString tls_url = nginx->tls_url("127.0.0.1") + "quiet";
    compare("CPU a request, 64 users over TLS",
            {{"Kneepoint", our_users(tls_url, 64, 3, {"--insecure"})}, {"wrk", wrk(tls_url, 64, 3)}});
    const QString http2_url = nginx->http2_url("/quiet");
    compare(
        "CPU a request, 64 streams of HTTP/2",
        {{"Kneepoint", our_users(http2_url, 64, 3, {"--http", "2"})}, {"h2load", h2load(http2_url, 64, 3)}});
}

void scenario() {
    if (!has_k6()) {
        return;
    }
    const auto nginx = on_server_core<test::Nginx>();
    const OnCore client_core(1);
    const auto compare_journeys = [&](const QString& title, const QString& steps, const QString& k6_body) {
        compare(title,
                {{"Kneepoint", our_journey(nginx->url(""), steps)}, {"k6", k6(k6_body.arg(nginx->url("")))}},
                rounds_against_k6);
    };
    const QString log_in = "{'url': '@/json', 'method': 'POST', 'body': 'hello', 'extract': {'token': "
                           "{'json': '$.auth.token'}}},";
    const QString k6_log_in = "const token = http.post('%1/json', 'hello').json('auth.token');";
    compare_journeys(
        "CPU a request, three steps with a JSON value",
        log_in + "{'url': '@/quiet/orders', 'auth': {'bearer': '${token}'}}, {'url': '@/quiet/${token}'}",
        k6_log_in + "http.get('%1/quiet/orders', {headers: {Authorization: 'Bearer ' + token}});"
                    "http.get('%1/quiet/' + token, {tags: {name: 'third'}});");
    compare_journeys(
        "CPU a request, three steps with a condition and a script",
        log_in +
            R"({'script': 'vars.key = token_of(vars.token); function token_of(t) { return t.toUpperCase() + Math.floor(Math.random() * 100); }'},
                         {'if': 'key.length > 2', 'then': [{'url': '@/quiet/orders', 'auth': {'bearer': '${key}'}}], 'else': [{'url': '@/quiet/other'}]},
                         {'url': '@/quiet/${key}'})",
        k6_log_in + "const key = token_of(token); function token_of(t) { return t.toUpperCase() + "
                    "Math.floor(Math.random() * 100); }"
                    "if (key.length > 2) { http.get('%1/quiet/orders', {headers: {Authorization: 'Bearer ' + "
                    "key}}); } else { http.get('%1/quiet/other'); }"
                    "http.get('%1/quiet/' + key, {tags: {name: 'third'}});");
}

void protocols() {
    if (!has_k6()) {
        return;
    }
    const auto server = on_server_core<test::GoServer>();
    const OnCore client_core(1);
    compare(
        "CPU a WebSocket message, with a check on its reply",
        {{"Kneepoint",
          our_journey(
              server->url(""),
              "{'websocket': '@/', 'keep_open': true, 'requests': [{'send': {'type': 'say', 'id': '${vu}'}, "
              "'await': {'json': {'$.id': '${vu}'}}}]}",
              1)},
         {"k6", k6_script(QString(R"(import ws from 'k6/ws';
                export default () => ws.connect('%1', {}, socket => {
                    let id = 0;
                    const say = () => socket.send(JSON.stringify({type: 'say', id: ++id}));
                    socket.on('open', say);
                    socket.on('message', text => JSON.parse(text).id === id && say());
                    socket.setTimeout(() => socket.close(), 3000);
                });)")
                              .arg(server->url().replace("http", "ws")),
                          "ws_msgs_received")}},
        rounds_against_k6);
    const QString call = "{'grpc': '@/grpc.health.v1.Health/Check', ";
    compare("CPU a gRPC call",
            {{"Kneepoint", our_journey(server->grpc_url(), call + "'message': {'service': 'shop1'}}", 1)},
             {"with a value and a check", our_journey(server->grpc_url(),
                                                      call + "'message': {'service': 'shop${user_number}'}, "
                                                             "'expect': {'json': {'$.status': 'SERVING'}}}",
                                                      1)},
             {"k6, with both", k6_script(QString(R"(import grpc from 'k6/net/grpc';
                const client = new grpc.Client();
                export default () => {
                    if (__ITER === 0) client.connect('%1', {plaintext: true, reflect: true});
                    if (client.invoke('grpc.health.v1.Health/Check', {service: 'shop' + __VU}).message.status !== 'SERVING') throw 'down';
                };)")
                                             .arg(server->grpc_url().section('/', -1)),
                                         "iterations")}},
            rounds_against_k6);
}

void pacing() {
    const auto nginx = on_server_core<test::Nginx>();
    const OnCore client_core(1);
    const QString url = nginx->url("/quiet");
    Rounds found;
    for (int round = 0; round < rounds / 2; ++round) {
        const Tally flat_out = wrk(url, 64, 3)();
        const double closed_rate = flat_out.run.figure(R"(Requests/sec:\s*([\d.]+))");
        found.add("wrk", closed_rate);
        found.add("wrk's CPU", flat_out.run.cpu_us / flat_out.requests);
        found.add("crowded", wrk(url, 4000, 3)().run.figure(R"(Requests/sec:\s*([\d.]+))"));
        const Measured half = at_rate(url, closed_rate / 2, 3);
        found.add("half", half.cpu_us / half.ended.json()["ok"].toDouble());
        double rate = 1.1 * closed_rate;
        for (;; rate -= 0.1 * closed_rate) {
            // A backlog of under half a second drops nothing, so the run must also end on time.
            const QJsonValue summary = at_rate(url, rate, 4).ended.json();
            if (rate < 0.15 * closed_rate ||
                (summary["ok"] == summary["planned"] && !summary["generator_limited"].toBool() &&
                 summary["latency_ms"]["p90"].toDouble() < 50)) {
                break;
            }
        }
        found.add("open", rate);
        const std::vector<double> bare = timer_lateness_ms(4000);
        const QJsonValue late = at_rate(url, 1000, 4).ended.json()["lateness_ms"];
        for (const int percent : {50, 99}) {
            found.add(QString("bare p%1").arg(percent), 1000 * quantile(bare, percent / 100.0));
            found.add(QString("p%1").arg(percent), 1000 * late[QString("p%1").arg(percent)].toDouble());
        }
    }
    report("wrk, 64 connections, flat out", found.spread("wrk", " a second"));
    report("The same with 4,000, as after a hiccup of an open load",
           found.spread("crowded", " a second") + "; " + found.ratio("crowded", "wrk"));
    report("CPU a request at half that rate, open", found.spread("half", " µs") + "; wrk " +
                                                        found.spread("wrk's CPU", " µs") + "; " +
                                                        found.ratio("half", "wrk's CPU"));
    report("Highest open rate held, in steps of a tenth",
           found.spread("open", " VU/s") + "; " + found.ratio("open", "wrk"));
    for (const QString figure : {"p50", "p99"}) {
        report("Lateness at 1,000 VU/s, " + figure, found.spread(figure, " µs") + "; a bare timerfd " +
                                                        found.spread("bare " + figure, " µs") + "; " +
                                                        found.ratio(figure, "bare " + figure));
    }

    const Measured absurd = measure_kneepoint({"run", url, "--profile", "0:5000000,10:5000000"});
    report("5 million VU/s for 10 s", QString("%1 s, %2 MB, %3")
                                          .arg(format_number(absurd.seconds), format_number(absurd.peak_mb),
                                               absurd.ended.json()["breaking_point"]["verdict"].toString()));
    const test::DemoProcess hung({"--service-ms", "60000", "--queue", "100000"});
    test::Program program({"run", hung.url(), "--profile", "0:500,60:500"});
    QTest::qSleep(1500);
    const Clock::time_point began = Clock::now();
    program.signal(SIGINT);
    program.wait();
    report("Ctrl-C to exit, against a hung server", format_duration(to_seconds(Clock::now() - began)));
}

void memory() {
    const auto nginx = on_server_core<test::Nginx>();
    const OnCore client_core(1);
    for (const auto& [title, url, many, seconds] :
         {std::tuple("plain", nginx->url("/quiet"), 10'064, 3),
          {"TLS", nginx->tls_url("127.0.0.1") + "quiet", 2064, 12}}) {
        const Measured few = our_users(url, 64, 3, {"--insecure"})().run;
        const Measured more = our_users(url, many, seconds, {"--insecure"})().run;
        const double further = more.ended.json()["generator"]["peak_connections"].toDouble() - 64;
        report(QString("Peak memory, 64 %1 connections").arg(title), format_number(few.peak_mb) + " MB");
        report(QString("  each of %1 more").arg(format_number(further)),
               format_number(1000 * (more.peak_mb - few.peak_mb) / further) + " kB");
    }
    const Tally brief = our_users(nginx->url("/quiet"), 64, 3)();
    const Tally tenfold = our_users(nginx->url("/quiet"), 64, 33)();
    report(QString("%1 times the requests").arg(format_number(tenfold.requests / brief.requests)),
           QString("%1 MB against %2")
               .arg(format_number(tenfold.run.peak_mb), format_number(brief.run.peak_mb)));
}

} // namespace kneepoint::bench
