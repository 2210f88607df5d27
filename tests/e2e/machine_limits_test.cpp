#include "core/report/summary_json.h"
#include "tests/support/checks.h"
#include "tests/support/program.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"
#include "tests/support/simulated_server.h"

#include <QSemaphore>
#include <QThread>

#include <csignal>

namespace kneepoint::test::machine_limits_test {

/// The program on a machine that is short of something. In the scripts, $0 is the program.
class MachineLimitsTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder;

    static bool has_namespaces() { return QProcess::execute("unshare", {"-rmn", "true"}) == 0; }

    /// The script may call `await COMMAND`, which repeats the command until it succeeds.
    Ended in_namespaces(const QString& script) {
        return Program({}, {"unshare", "-rmn", "sh", "-c",
                            "await() { for _ in $(seq 300); do eval \"$1\" >/dev/null 2>&1 && return; sleep "
                            "0.1; done; }; cd " +
                                folder.path() + " && ip link set lo up && " + script})
            .wait();
    }

private slots:
    void the_soft_descriptor_limit_is_raised() {
        const DemoProcess server({"--workers", "1000", "--service-ms", "500"});
        const Ended ended =
            Program({}, {"sh", "-c",
                         "ulimit -Sn 64 && exec $0 run " + server.url() + " --profile 0:400,1:400 --json"})
                .wait();
        QCOMPARE(ended.json()["ok"], 400);
        QVERIFY(ended.json()["generator"]["peak_descriptors"].toInt() > 64);
    }

    void a_stall_just_after_a_thresholds_range_is_not_blamed_on_the_server() {
        QSemaphore gate;
        const RecordingServer server([&](const QByteArray&) {
            gate.tryAcquire(1, hang_ms);
            return ok_response;
        });
        Program running(
            {"run", server.url(), "--profile", "0:50,3:50", "--threshold", "p99_ms < 2500 to 1", "--json"});
        // The range's requests are answered only while the program is stopped, which is after the range.
        QTRY_VERIFY(server.requests().size() > 55);
        running.signal(SIGSTOP);
        gate.release(150);
        QTest::qWait(2000);
        running.signal(SIGCONT);
        const Ended ended = running.wait();
        QVERIFY(ended.json()["thresholds"][0]["value"].toDouble() > 2500);
        QCOMPARE(ended.status, 4);
    }

    void too_few_descriptors_are_the_generators_limit() {
        const DemoProcess server({"--workers", "1000", "--service-ms", "500"});
        const QJsonValue summary =
            Program({}, {"sh", "-c",
                         "ulimit -n 100 && exec $0 run " + server.url() + " --profile 0:400,3:400 --json"})
                .wait()
                .json();
        QCOMPARE(summary["failed"], 0);
        QVERIFY(summary["dropped"].toInt() > 0);
        QCOMPARE(summary["breaking_point"]["verdict"], "generator_limited");
        VERIFY_CONTAINS(summary["sentence"].toString(), "ulimit -n");
    }

    void too_few_ports_are_the_generators_limit() {
        if (!has_namespaces()) {
            QSKIP("This user may make no namespace.");
        }
        const QJsonValue summary =
            in_namespaces("echo 40000 40049 >/proc/sys/net/ipv4/ip_local_port_range; $0 target --workers "
                          "1000 --service-ms 500 >/dev/null & await 'ss -ltn | grep :8080';"
                          "$0 run 127.0.0.1:8080 --profile 0:400,3:400 --json; kill $!")
                .json();
        QCOMPARE(summary["failed"], 0);
        QCOMPARE(summary["generator_limit"]["cause"], "ports");
        QCOMPARE(summary["generator"]["port_limit"], 50);
        QCOMPARE(summary["breaking_point"]["verdict"], "generator_limited");
    }

    void a_full_disk_ends_no_run_and_the_history_gets_it_whole() {
        if (!has_namespaces()) {
            QSKIP("This user may make no namespace.");
        }
        const Ended ended = in_namespaces(
            "mkdir small && mount -t tmpfs -o size=400k none small; $0 target >/dev/null & server=$!;"
            "await 'ss -ltn | grep :8080';"
            "$0 run 127.0.0.1:8080 --profile 0:100,600:100 --out small/run --json 2>errors & test=$!;"
            "await '$0 analyze small/run --json | grep -E \"ok.: ?[0-9]{3}\"' 2>/dev/null;"
            "await 'cat /dev/zero >>small/filler; grep goes.on errors' 2>/dev/null;"
            "kill $test; wait $test; status=$?; kill $server; cat errors >&2; cp small/run .; exit $status");
        QCOMPARE(ended.status, 3);
        VERIFY_CONTAINS(ended.errors, "disk is full. The test goes on");
        const QJsonValue whole =
            test::kneepoint({"analyze", ended.json()["saved_to"].toString(), "--json"}).json();
        QCOMPARE(whole["state"], "stopped");
        QCOMPARE(whole["ok"], ended.json()["ok"]);
        const QJsonValue cut = test::kneepoint({"analyze", folder.filePath("run"), "--json"}).json();
        QCOMPARE(cut["state"], "unfinished");
        QVERIFY(cut["ok"].toInt() >= 90 && cut["ok"].toInt() < whole["ok"].toInt());
    }

    void a_hung_server_that_fills_the_connections_is_its_own_fault() {
        Plan plan = plan_for("localhost", "0:0,10:300");
        plan.timeout_s = 2;
        plan.max_connections = 250;
        const QJsonValue summary =
            summary_json(*analyse(SimulatedServer{.backends = {{2, 0.02}}}.run(plan, 0)));
        QVERIFY(summary["dropped"].toInt() > 0);
        QCOMPARE(summary["generator_limited"], false);
        VERIFY_NEAR(summary["breaking_point"]["rate"].toDouble(), 100.0, 5);
    }

    void more_than_a_million_results_are_all_counted() {
        Nginx nginx;
        Program program({"run", nginx.http2_url(), "--http", "2", "--unit", "users", "--profile",
                         "0:100,280:100", "--json"});
        qsizetype logged = 0;
        while (logged <= 1'000'000 && program.is_running()) {
            QThread::msleep(100);
            logged += nginx.take_log().size();
        }
        program.signal(SIGINT);
        const QJsonValue summary = program.wait().json();
        QCOMPARE(summary["ok"].toInteger(), logged + nginx.take_log().size());
        QVERIFY(summary["ok"].toInteger() > 1'000'000);
    }

    void the_proxy_of_the_environment_is_not_used() {
        const Nginx nginx;
        const QString proxy = QString("http://127.0.0.1:%1").arg(free_port());
        const Ended ended = Program({"run", QString("shop.test:%1").arg(nginx.port()), "--resolve",
                                     "shop.test=127.0.0.2", "--profile", "0:10,0.5:10", "--json"},
                                    {"env", "http_proxy=" + proxy, "all_proxy=" + proxy, "no_proxy="})
                                .wait();
        QCOMPARE(ended.json()["ok"], 5);
    }

    void levels_can_be_typed_during_a_run() {
        const Nginx nginx;
        const Ended ended = Program({}, {"sh", "-c",
                                         "(echo much; echo 200) | $0 run " + nginx.url() +
                                             " --profile 0:10,2:10 --steer --json"})
                                .wait();
        VERIFY_CONTAINS(ended.errors, "\"much\" is not a level");
        QCOMPARE(ended.json()["steered"], true);
        // Between the profile's 20, and 200 a second from the very start.
        QVERIFY(ended.json()["planned"].toInt() > 20 && ended.json()["planned"].toInt() <= 400);
    }
};

KNEEPOINT_SUITE(MachineLimitsTest)

} // namespace kneepoint::test::machine_limits_test

#include "machine_limits_test.moc"
