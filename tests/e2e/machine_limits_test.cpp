#include "tests/support/checks.h"
#include "tests/support/program.h"
#include "tests/support/servers.h"

#include <csignal>

namespace kneepoint::test::machine_limits_test {

/// The program on a machine that is short of something. In the scripts, $0 is the program.
class MachineLimitsTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder;

    static bool has_namespaces() { return QProcess::execute("unshare", {"-rmn", "true"}) == 0; }

    Ended in_namespaces(const QString& script) {
        return Program({}, {"unshare", "-rmn", "sh", "-c",
                            "cd " + folder.path() + " && ip link set lo up && " + script})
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
        QVERIFY(ended.json()["generator"]["peak_descriptors"].toInt() > 190);
    }

    void a_stall_just_after_a_thresholds_range_is_not_blamed_on_the_server() {
        const DemoProcess server({"--workers", "1000", "--service-ms", "1500"});
        Program running(
            {"run", server.url(), "--profile", "0:50,8:50", "--threshold", "p99_ms < 2500 to 2", "--json"});
        QTest::qWait(2600);
        running.signal(SIGSTOP);
        QTest::qWait(2500);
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
                          "1000 --service-ms 500 >/dev/null & sleep 1;"
                          "$0 run 127.0.0.1:8080 --profile 0:400,3:400 --json; kill $!")
                .json();
        QCOMPARE(summary["failed"], 0);
        QCOMPARE(summary["generator_limit"]["cause"], "ports");
        QCOMPARE(summary["generator"]["port_limit"], 50);
        QCOMPARE(summary["breaking_point"]["verdict"], "generator_limited");
    }

    void a_full_disk_ends_the_run_and_leaves_a_file_that_opens() {
        if (!has_namespaces()) {
            QSKIP("This user may make no namespace.");
        }
        const Ended ended = in_namespaces(
            "mkdir small && mount -t tmpfs -o size=200k none small; $0 target >/dev/null & server=$!;"
            "(sleep 3.5; cat /dev/zero >small/filler) 2>/dev/null & sleep 1;"
            "$0 run 127.0.0.1:8080 --profile 0:100,60:100 --out small/run --json; status=$?; kill $server; "
            "cp small/run .; exit $status");
        QCOMPARE(ended.status, 3);
        VERIFY_CONTAINS(ended.errors, "disk is full");
        QVERIFY(ended.json()["duration_s"].toDouble() < 30);
        const QJsonValue stored = test::kneepoint({"analyze", folder.filePath("run"), "--json"}).json();
        QCOMPARE(stored["state"], "unfinished");
        QVERIFY(stored["ok"].toInt() >= 90);
    }

    void a_hung_server_that_fills_the_connections_is_its_own_fault() {
        const DemoProcess server({"--workers", "2", "--queue", "100000"});
        const QJsonValue summary = test::kneepoint({"run", server.url(), "--profile", "0:0,10:300",
                                                    "--timeout", "2", "--max-connections", "250", "--json"})
                                       .json();
        QCOMPARE(summary["generator_limited"], false);
        VERIFY_NEAR(summary["breaking_point"]["rate"].toDouble(), 100.0, 5);
    }

    void more_than_a_million_results_are_all_counted() {
        Nginx nginx;
        Program program({"run", nginx.http2_url(), "--http", "2", "--unit", "users", "--profile",
                         "0:100,280:100", "--json"});
        qsizetype logged = 0;
        while (logged <= 1'000'000 && program.is_running()) {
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
        VERIFY_NEAR(ended.json()["planned"].toDouble(), 350.0, 50);
    }
};

KNEEPOINT_SUITE(MachineLimitsTest)

} // namespace kneepoint::test::machine_limits_test

#include "machine_limits_test.moc"
