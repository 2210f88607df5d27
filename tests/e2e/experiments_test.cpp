#include "core/stats/descriptive.h"
#include "tests/support/checks.h"
#include "tests/support/program.h"
#include "tests/support/servers.h"
#include "tests/support/simulated_server.h"

#include <QJsonArray>

#include <csignal>

namespace kneepoint::test::experiments_test {

class ExperimentsTest : public QObject {
    Q_OBJECT

    Nginx nginx;
    QTemporaryDir folder;

    QString file(const QString& name) { return folder.filePath(name); }
    static QJsonValue json_of(const QStringList& arguments) {
        return test::kneepoint(arguments + QStringList{"--json"}).json();
    }

    double mean_of(const QString& csv, const char* column, int from, int count) {
        const std::vector<double> cells = csv_column(read_file(file(csv)), column);
        return mean(std::span(cells).subspan(from, count));
    }

    /// Without a verdict only where it says that this machine was too busy for one.
    static bool is_linear(const QJsonValue& found, bool expected) {
        return found["linear"].isNull() ? found["sentence"].toString().contains("could not keep up")
                                        : found["linear"] == expected;
    }

private slots:
    void a_ramp_on_a_proxy_predicts_a_trapezoid() {
        const SimulatedServer proxy{.resources = {{.workers = 4, .max_wait_s = 1}}, .steps = {{0, 0.04}}};
        const QString trapezoid = "0:0,3:180,10:180,13:0,15:0";
        proxy.store(plan_for("localhost", "0:0,16:220"), 0, file("ramp.kneepoint"));
        proxy.store(plan_for("localhost", trapezoid), 1, file("trapezoid.kneepoint"));
        const QJsonValue ramp = json_of({"analyze", file("ramp.kneepoint")});
        QCOMPARE(ramp["best_model"], "queue");
        const QJsonValue predicted = json_of(
            {"predict", file("ramp.kneepoint"), "--profile", trapezoid, "--csv", file("predicted.csv")});
        const QJsonValue measured =
            json_of({"analyze", file("trapezoid.kneepoint"), "--csv", file("measured.csv")});
        const double steady = mean_of("measured.csv", "ok", 4, 6);
        VERIFY_NEAR(ramp["breaking_point"]["rate"].toDouble(), steady, 0.03 * steady);
        VERIFY_NEAR(predicted["failed"].toDouble(), measured["failed"].toDouble(),
                    0.05 * measured["sent"].toDouble());
        const double p50 = mean_of("measured.csv", "latency_p50_ms", 6, 4);
        VERIFY_NEAR(mean_of("predicted.csv", "latency_p50_ms", 6, 4), p50, 0.2 * p50);

        // The frozen prediction is stored with the run, and is the one that `predict` gives.
        const DemoProcess backend({"--workers", "100", "--service-ms", "40"});
        const Haproxy haproxy({backend.port()}, 4);
        const QString overload = "0:300,2:300";
        json_of({"run", haproxy.url(), "--profile", overload, "--predict-from", file("ramp.kneepoint"),
                 "--out", file("second.kneepoint")});
        const QJsonValue frozen = json_of({"analyze", file("second.kneepoint")})["prediction"]["models"][0];
        QVERIFY(frozen["failed"].toDouble() > 0);
        QCOMPARE(frozen["failed"],
                 json_of({"predict", file("ramp.kneepoint"), "--profile", overload})["failed"]);
        QCOMPARE(json_of({"predict", file("ramp.kneepoint"), "--against", file("second.kneepoint")})["score"],
                 frozen["score"]);
        QCOMPARE(json_of({"predict", file("ramp.kneepoint"), "--capacity", "400"})["failed"], 0);
    }

    void a_run_that_never_broke_says_what_it_cannot_predict() {
        json_of({"run", nginx.url(), "--profile", "0:50,3:50", "--out", file("calm.kneepoint")});
        const QJsonValue predicted = json_of(
            {"predict", file("calm.kneepoint"), "--profile", "0:0,10:100", "--csv", file("calm.csv")});
        QVERIFY(predicted["ok"].isNull() && predicted["failed"].isNull());
        VERIFY_CONTAINS(predicted["sentence"].toString(), "never broke");
        QVERIFY(std::isnan(csv_column(read_file(file("calm.csv")), "ok").at(7)));
    }

    void search_keeps_to_the_limit_of_nginx_and_stores_its_ramp() {
        nginx.take_log();
        const QJsonValue found = json_of({"search", nginx.url("/limited"), "--max-rate", "350", "--seconds",
                                          "2", "--budget", "20", "--out", file("found.kneepoint")});
        QCOMPARE(found["saved_to"], file("found.kneepoint"));
        int refused = 0;
        for (const QJsonArray probes = found["probes"].toArray(); const QJsonValue probe : probes) {
            QVERIFY(probe["rate"].toDouble() <= 350);
            refused += probe["sent"].toInt() - probe["ok"].toInt();
        }
        // The requests that wait for the server to settle may be refused too.
        QVERIFY(nginx.take_log().join('\n').count("503 ") >= refused);
        // On a busy machine it ends its climb early, and claims less.
        const QJsonValue capacity = found["capacity"];
        QVERIFY2(capacity["rate"].toDouble() <= 206 && (capacity["reached"] == true || refused == 0 ||
                                                        capacity["verdict"] == "generator_limited"),
                 qPrintable(found["sentence"].toString()));
        QCOMPARE(json_of({"analyze", file("found.kneepoint")})["breaking_point"]["reached"],
                 capacity["reached"].toBool());
    }

    void linearity_says_yes_below_the_limit_and_no_above_it() {
        const QJsonValue below =
            json_of({"linearity", nginx.url("/limited"), "--rate", "100", "--seconds", "2"});
        QVERIFY2(is_linear(below, true), qPrintable(below["sentence"].toString()));
        QVERIFY(below["linear"].isNull() || below["time_invariance"]["holds"] == true);
        const QJsonValue above = json_of({"linearity", nginx.url("/limited"), "--rate", "300", "--seconds",
                                          "2", "--to", file("linearity.svg")});
        QVERIFY2(is_linear(above, false), qPrintable(above["sentence"].toString()));
        QVERIFY(above["linear"].isNull() || above["scaling"]["holds"] == false);
        QVERIFY(above["time_invariance"]["holds"].isNull());
        QVERIFY(read_file(file("linearity.svg")).contains("Additivity"));
    }

    void experiments_on_a_closed_port_end_early_with_no_verdict() {
        const QString url = QString("127.0.0.1:%1").arg(free_port());
        const Ended search =
            test::kneepoint({"search", url, "--max-rate", "100", "--seconds", "1", "--json"});
        QCOMPARE(search.status, 1);
        QCOMPARE(search.json()["capacity"]["verdict"], "fails_from_start");
        const Ended linearity =
            test::kneepoint({"linearity", url, "--rate", "50", "--seconds", "1", "--json"});
        QCOMPARE(linearity.status, 1);
        QVERIFY(linearity.json()["linear"].isNull());
    }

    void ctrl_c_ends_a_search_with_what_it_has() {
        nginx.take_log();
        Program program({"search", nginx.url(), "--max-rate", "100", "--seconds", "60", "--json"});
        QVERIFY(QTest::qWaitFor([&] { return !nginx.take_log().isEmpty(); }, 30'000));
        program.signal(SIGINT);
        const Ended ended = program.wait();
        QCOMPARE(ended.status, 130);
        QCOMPARE(ended.json()["capacity"]["reached"], false);
    }

    void killing_one_of_two_servers_shows_its_dip_and_recovery() {
        const DemoProcess first({});
        const DemoProcess second({});
        const Haproxy haproxy({first.port(), second.port()}, 4);
        const QJsonValue summary = json_of({"run", haproxy.url(), "--profile", "0:100,12:100", "--command",
                                            QString("4:kill -9 %1").arg(second.pid()), "--allow-commands"});
        const QJsonValue event = summary["events"][0];
        // Half the requests go to the dead one, until three health checks a second apart have failed.
        QVERIFY(summary["failed"].toInt() > 0);
        QVERIFY2(event["dip"].toDouble() > 0 && event["recovery_s"].toDouble() >= 2,
                 qPrintable(event["sentence"].toString()));
        QCOMPARE(summary["breaking_point"]["reached"], false);
    }
};

KNEEPOINT_SUITE(ExperimentsTest)

} // namespace kneepoint::test::experiments_test

#include "experiments_test.moc"
