#include "core/import/jtl/jtl_import.h"
#include "core/report/summary_json.h"
#include "core/store/run_file.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <QJsonArray>
#include <QStandardPaths>

namespace kneepoint::test::recording_test {

using namespace std::chrono_literals;

namespace {

/// An nginx that logs each request's status and bytes. Its `port` speaks HTTP/1.1, or HTTP/2 alone.
class CountingNginx : public ServerProcess {
public:
    struct Logged {
        QJsonObject statuses;
        qint64 received = 0;
        qint64 sent = 0;
    };

    explicit CountingNginx(bool http2) {
        put_file(file("big"), QByteArray(200'000, 'x'));
        put_file(file("nginx.conf"), QString(R"(
            daemon off; master_process off; pid nginx.pid; error_log stderr crit;
            events {}
            http {
                log_format sizes '$arg_step $status $request_length $bytes_sent';
                access_log access.log sizes;
                client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
                uwsgi_temp_path temp; scgi_temp_path temp;
                server {
                    listen 127.0.0.1:%1 %2;
                    root .;
                    location /moved { return 302 /big?step=$arg_step; }
                    location /odd { if ($arg_n ~ [13579]$) { return 503; } return 201 "made"; }
                }
            })")
                                         .arg(port())
                                         .arg(http2 ? "http2" : "")
                                         .toUtf8());
        const QStringList folders = qEnvironmentVariable("PATH").split(':') << "/usr/sbin";
        start(QStandardPaths::findExecutable("nginx", folders),
              {"-p", file(""), "-c", file("nginx.conf"), "-e", "stderr"});
    }

    /// Once it has logged `lines` in all.
    Logged logged(const QByteArray& step, int lines) const {
        std::ignore =
            QTest::qWaitFor([&] { return read_file(file("access.log")).count('\n') >= lines; }, hang_ms);
        Logged sum;
        for (const QByteArray& line : read_file(file("access.log")).split('\n')) {
            if (const QByteArrayList fields = line.split(' '); fields.first() == step) {
                sum.statuses[fields[1]] = sum.statuses[fields[1]].toInt() + 1;
                sum.received += fields[2].toLongLong();
                sum.sent += fields[3].toLongLong();
            }
        }
        return sum;
    }
};

/// After each second.
std::vector<std::int64_t> in_flight(const Run& run, Part part) {
    std::vector<std::int64_t> counts;
    for (std::int64_t count = 0; const Second& second : run.series) {
        const PartSecond own = part_second(run, second, part);
        counts.push_back(count += own.begun - own.ok - own.failures.total());
    }
    return counts;
}

QByteArray slow_or_quick(const QByteArray& request) {
    std::this_thread::sleep_for(request.contains("/slow") ? 1000ms : 0ms);
    return ok_response;
}

} // namespace

class RecordingTest : public QObject {
    Q_OBJECT

private slots:
    void statuses_and_bytes_are_those_in_the_log_of_nginx_data() {
        QTest::addColumn<bool>("http2");
        QTest::newRow("HTTP/1.1") << false;
        QTest::newRow("HTTP/2") << true;
    }

    void statuses_and_bytes_are_those_in_the_log_of_nginx() {
        const QFETCH(bool, http2);
        const CountingNginx nginx(http2);
        Plan plan = plan_of(R"({'requests': [{'url': '@/moved?step=0', 'follow_redirects': true},
                                             {'url': '@/odd?step=1&n=${vu}'}],
                                'profile': {'points': '0:40,0.5:40'}})",
                            nginx.url(""));
        plan.http = http2 ? HttpVersion::Http2 : HttpVersion::Http1;
        const QJsonArray steps = summary_json(*run(plan))["steps"].toArray();
        QCOMPARE(steps[0]["statuses"], QJsonObject({{"200", 20}, {"302", 20}}));
        QCOMPARE(steps[1]["statuses"], QJsonObject({{"201", 10}, {"503", 10}}));
        for (const int step : {0, 1}) {
            const CountingNginx::Logged log = nginx.logged(QByteArray::number(step), 60);
            QCOMPARE(steps[step]["statuses"], log.statuses);
            QCOMPARE(steps[step]["bytes_in"].toInteger(), log.sent);
            // nginx leaves the 9 bytes that head an HTTP/2 frame out of a request's length.
            QCOMPARE(steps[step]["bytes_out"].toInteger(),
                     log.received + (http2 ? 9 * (step == 0 ? 40 : 20) : 0));
        }
    }

    void a_step_is_in_flight_from_its_planned_time_until_it_ends() {
        const RecordingServer server(slow_or_quick);
        const Run measured = run(plan_of(R"({'scenarios': [
            {'name': 'A', 'requests': [{'url': '@/quick', 'think_s': 1}, {'url': '@/slow'}]},
            {'name': 'B', 'requests': [{'url': '@/other'}]}], 'profile': {'points': '0:200,0.1:200'}})",
                                         server.url()))
                                 ->run;
        QCOMPARE(part_second(measured, measured.series.at(1), {false, 1}).begun, 10);
        QCOMPARE(in_flight(measured, {false, 1}), (std::vector<std::int64_t>{0, 10, 0}));
        QCOMPARE(in_flight(measured, {true, 0}), (std::vector<std::int64_t>{10, 10, 0}));
        QVERIFY(part_second(measured, measured.series.at(2), {false, 1}).mean_ms >= 1000);
    }

    void a_request_that_could_not_be_sent_is_not_in_flight() {
        const RecordingServer server(slow_or_quick);
        const Run measured = run(plan_of(R"({'scenarios': [
            {'name': 'A', 'requests': [{'url': '@/slow'}]}, {'name': 'B', 'requests': [{'url': '@/slow'}]}],
            'profile': {'points': '0:200,0.1:200'}, 'max_connections': 4, 'threads': 1})",
                                         server.url()))
                                 ->run;
        QCOMPARE(measured.totals.dropped.total(), 16);
        for (const bool is_block : {false, true}) {
            QCOMPARE(in_flight(measured, {is_block, 0}), (std::vector<std::int64_t>{2, 0}));
        }
    }

    void imported_results_have_the_figures_that_their_file_has() {
        const QTemporaryDir folder;
        put_file(folder.filePath("a.jtl"), "timeStamp,elapsed,label,responseCode,success,bytes\n"
                                           "1700000000000,1500,a,200,true,100\n"
                                           "1700000000100,1500,a,503,false,30\n"
                                           "1700000001200,10,b,Non HTTP response code: Timeout,false,0\n");
        const StopFlag never;
        const QString stored = folder.filePath("a.kneepoint");
        VERIFY_OK(import_jtl(folder.filePath("a.jtl"), {.store_path = stored}, never, {}));
        const SharedReport report = analyse(load_run(stored).value());
        const QJsonArray steps = summary_json(*report)["steps"].toArray();
        QCOMPARE(steps[0]["statuses"], QJsonObject({{"200", 1}, {"503", 1}}));
        QCOMPARE(steps[0]["bytes_in"], 130);
        QVERIFY(steps[0]["bytes_out"].isNull());
        QCOMPARE(steps[1]["statuses"], QJsonObject());
        QCOMPARE(in_flight(report->run, {false, 0}), (std::vector<std::int64_t>{2, 0}));
    }
};

KNEEPOINT_SUITE(RecordingTest)

} // namespace kneepoint::test::recording_test

#include "recording_test.moc"
