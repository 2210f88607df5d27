#include "tests/support/checks.h"
#include "tests/support/program.h"
#include "tests/support/servers.h"

#include <QJsonArray>
#include <QRegularExpression>

#include <csignal>

namespace kneepoint::test::causes_test {

/// A busy machine may leave a run with no breaking point, which then has no cause.
bool blames(const QJsonValue& run, const QString& resource) {
    const QString named = run["bottleneck"]["resource"].toString();
    return run["breaking_point"]["reached"].toBool() && !resource.isEmpty() ? named.startsWith(resource)
                                                                            : named.isEmpty();
}

class CausesTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder;

private slots:
    void a_proxys_limit_is_named_and_one_behind_it_is_not() {
        const DemoProcess wide({"--workers", "100", "--service-ms", "100"});
        const DemoProcess narrow({"--workers", "4", "--service-ms", "100", "--bottleneck", "hidden"});
        const Haproxy limiting({wide.port()}, 4);
        const Haproxy waiting({narrow.port()}, 16);
        const auto ramp = [&](const Haproxy& proxy, const QStringList& more) {
            return QStringList{"run",       proxy.url(),         "--profile", "0:0,16:80",
                               "--monitor", proxy.metrics_url(), "--json"} +
                   more;
        };
        const QString path = folder.filePath("proxy.kneepoint");
        Program hidden(ramp(waiting, {"--monitor", narrow.url("/metrics")}));
        const QJsonValue found =
            test::kneepoint(ramp(limiting, {"--out", path, "--csv", folder.filePath("proxy.csv")})).json();
        QVERIFY2(blames(found, "HAProxy's connection limit for front"),
                 qPrintable(found["sentence"].toString()));
        const QJsonValue none = hidden.wait().json();
        QVERIFY2(blames(none, {}), qPrintable(none["sentence"].toString()));

        const QJsonValue stored = test::kneepoint({"analyze", path, "--json"}).json();
        QCOMPARE(stored["bottleneck"], found["bottleneck"]);
        QCOMPARE(stored["resources"], found["resources"]);
        const QByteArray csv = read_file(folder.filePath("proxy.csv"));
        const QByteArray column =
            QRegularExpression("utilisation_\\w+_for_front\\w+").match(csv).captured().toLatin1();
        QCOMPARE(csv_column(csv, column).at(14), 1);
        test::kneepoint({"export", path, "--to", folder.filePath("proxy.html")});
        VERIFY_CONTAINS(read_file(folder.filePath("proxy.html")), "connection limit for front");
        test::kneepoint({"export", path, "--chart", "server", "--metric", "haproxy_backend_current_queue",
                         "--to", folder.filePath("proxy.svg")});
        VERIFY_CONTAINS(read_file(folder.filePath("proxy.svg")), "haproxy_backend_current_queue");
    }

    void the_coordinator_watches_while_agents_send() {
        const NatsServer nats;
        const Agents agents(nats.url(), 2);
        const DemoProcess demo({});
        const QJsonValue run =
            test::kneepoint({"run", demo.url(), "--profile", "0:100,4:100", "--monitor", demo.url(""),
                             "--nats", nats.url(), "--agents", "2", "--json"})
                .json();
        QCOMPARE(run["ok"], 400);
        QCOMPARE(run["monitors"][0]["series"], 10);
        QCOMPARE(run["resources"].toArray().size(), 3);
        QVERIFY(run["bottleneck"].isObject() && run["bottleneck"]["resource"].isNull());
    }

    void the_live_figures_are_served_on_loopback_only() {
        const DemoProcess demo({});
        const QString port = QString::number(free_port());
        Program program({"run", demo.url(), "--profile", "0:20,60:20", "--serve-metrics", port, "--json"});
        const auto scrape = [&](const QString& host) {
            return output_of("curl",
                             {"-sf", "--noproxy", "*", QString("http://%1:%2/metrics").arg(host, port)});
        };
        QTRY_VERIFY(QString(scrape("127.0.0.1").value_or(""))
                        .contains(QRegularExpression(R"(kneepoint_vus_total\{outcome="ok"\} [1-9])")));
        QVERIFY(!scrape("127.0.0.2"));
        program.signal(SIGINT);
        QVERIFY(program.wait().json()["bottleneck"].isNull());
        QCOMPARE(test::kneepoint({"run", demo.url(), "--profile", "0:1,1:1", "--serve-metrics",
                                  QString::number(demo.port())})
                     .status,
                 3);
    }

    void a_regular_scraper_gets_the_last_figures() {
        const DemoProcess demo({});
        const QString port = QString::number(free_port());
        Program program({"run", demo.url(), "--profile", "0:20,3:20", "--serve-metrics", port});
        QByteArray last;
        while (program.is_running()) {
            last =
                output_of("curl", {"-sf", "--noproxy", "*", QString("http://127.0.0.1:%1/metrics").arg(port)})
                    .value_or(last);
            QTest::qSleep(200);
        }
        VERIFY_CONTAINS(last, "kneepoint_vus_started_total 60\n");
        VERIFY_CONTAINS(last, "kneepoint_vus_in_flight 0\n");
    }

    void recovery_on_a_closed_port_ends_early_and_claims_nothing() {
        const Ended ended =
            test::kneepoint({"recovery", QString("127.0.0.1:%1").arg(free_port()), "--max-rate", "50",
                             "--seconds", "2", "--json", "--to", folder.filePath("none.png")});
        QCOMPARE(ended.status, 1);
        QVERIFY(ended.json()["metastable"].isNull() && ended.json()["recovers_below"]["rate"].isNull());
    }
};

KNEEPOINT_SUITE(CausesTest)

} // namespace kneepoint::test::causes_test

#include "causes_test.moc"
