#include "core/stats/descriptive.h"
#include "tests/support/checks.h"
#include "tests/support/program.h"
#include "tests/support/servers.h"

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

private slots:
    void a_ramp_on_haproxy_predicts_a_trapezoid() {
        const DemoProcess backend({"--workers", "100", "--service-ms", "40"});
        const Haproxy haproxy({backend.port()}, 4);
        const QJsonValue ramp =
            json_of({"run", haproxy.url(), "--profile", "0:0,16:220", "--out", file("ramp.kneepoint")});
        QCOMPARE(ramp["best_model"], "queue");
        const QString trapezoid = "0:0,3:180,10:180,13:0,15:0";
        const QJsonValue predicted = json_of(
            {"predict", file("ramp.kneepoint"), "--profile", trapezoid, "--csv", file("predicted.csv")});
        const QJsonValue measured =
            json_of({"run", haproxy.url(), "--profile", trapezoid, "--csv", file("measured.csv"),
                     "--predict-from", file("ramp.kneepoint"), "--out", file("second.kneepoint")});
        const double steady = mean_of("measured.csv", "ok", 4, 6);
        VERIFY_NEAR(ramp["breaking_point"]["rate"].toDouble(), steady, 0.03 * steady);
        VERIFY_NEAR(predicted["failed"].toDouble(), measured["failed"].toDouble(),
                    0.05 * measured["sent"].toDouble());
        const double p50 = mean_of("measured.csv", "latency_p50_ms", 6, 4);
        VERIFY_NEAR(mean_of("predicted.csv", "latency_p50_ms", 6, 4), p50, 0.2 * p50);

        // The frozen prediction is stored with the run, and is the one that `predict` gives.
        const QJsonValue frozen = json_of({"analyze", file("second.kneepoint")})["prediction"]["models"][0];
        QCOMPARE(frozen["failed"], predicted["failed"]);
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

    void search_finds_the_limit_of_nginx() {
        const QJsonValue found = json_of({"search", nginx.url("/limited"), "--max-rate", "350", "--seconds",
                                          "2", "--out", file("found.kneepoint")});
        VERIFY_NEAR(found["capacity"]["rate"].toDouble(), 200.0, 6);
        QVERIFY(json_of({"analyze", file("found.kneepoint")})["breaking_point"]["reached"].toBool());
    }

    void linearity_says_yes_below_the_limit_and_no_above_it() {
        const QJsonValue below =
            json_of({"linearity", nginx.url("/limited"), "--rate", "100", "--seconds", "3"});
        QCOMPARE(below["linear"], true);
        QCOMPARE(below["time_invariance"]["holds"], true);
        const QJsonValue above = json_of({"linearity", nginx.url("/limited"), "--rate", "300", "--seconds",
                                          "3", "--to", file("linearity.svg")});
        QCOMPARE(above["linear"], false);
        QCOMPARE(above["scaling"]["holds"], false);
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
        VERIFY_NEAR(event["dip"].toDouble(), 0.55, 0.2);
        VERIFY_NEAR(event["recovery_s"].toDouble(), 3.5, 1.5);
        QCOMPARE(summary["breaking_point"]["verdict"], "not_reached");
    }
};

KNEEPOINT_SUITE(ExperimentsTest)

} // namespace kneepoint::test::experiments_test

#include "experiments_test.moc"
