#include "tests/support/checks.h"
#include "tests/support/program.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <QJsonArray>

namespace kneepoint::test::agents_test {

class AgentsTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    QString plan_file(QString json) {
        put_file(folder_.filePath("plan.json"), json.replace('\'', '"').toUtf8());
        return folder_.filePath("plan.json");
    }

private slots:
    void agents_send_what_one_machine_would_each_with_its_own_rows() {
        const NatsServer nats;
        const Agents agents(nats.url(), 3);
        const RecordingServer server([](const QByteArray&) { return ok_response; });
        QByteArray rows = "user\n";
        for (int i = 1; i <= 90; ++i) {
            rows += "u" + QByteArray::number(i) + '\n';
        }
        put_file(folder_.filePath("users.csv"), rows);
        put_file(folder_.filePath("large.bin"), QByteArray(1'500'000, 'x'));
        const QString plan =
            plan_file(R"({'profile': {'points': '0:0,2:90'}, 'threads': 2, 'data': {'file': 'users.csv'},
            'setup': {'per': 'data_row', 'requests': [{'url': '${base}/login/${user}'}]},
            'scenarios': [{'weight': 29, 'requests': [{'url': '${base}/vu/${vu}/${user}'}]},
                          {'requests': [{'url': '${base}/vu/${vu}/${user}', 'body_file': 'large.bin'}]}]})");
        const Ended alone = test::kneepoint({"run", plan, "--var", "base=" + server.url()});
        QByteArrayList by_one = server.requests();
        const Ended shared = test::kneepoint(
            {"run", plan, "--var", "base=" + server.url(), "--nats", nats.url(), "--agents", "3", "--json"});
        QByteArrayList by_three = server.requests().mid(by_one.size());
        QCOMPARE(alone.status + shared.status, 0);
        QCOMPARE(by_one.size(), 180);
        std::ranges::sort(by_one);
        std::ranges::sort(by_three);
        QVERIFY(by_one == by_three);
        QCOMPARE(shared.json()["agents"][2]["sent"], 30);
    }

    void stop_reaches_all_and_a_busy_agent_is_refused() {
        const NatsServer nats;
        const Agents agents(nats.url(), 2);
        Nginx nginx;
        Program first({"run", nginx.url(), "--profile", "0:100,60:100", "--nats", nats.url(), "--json"});
        qsizetype logged = 0;
        QVERIFY(QTest::qWaitFor([&] { return (logged += nginx.take_log().size()) > 0; }, 20'000));
        const Ended second = test::kneepoint(
            {"run", nginx.url(), "--profile", "0:9,1:9", "--nats", nats.url(), "--agents", "1"});
        QCOMPARE(second.status, 3);
        VERIFY_CONTAINS(second.errors, "agent-2 is busy");
        first.signal(SIGINT);
        const Ended stopped = first.wait();
        QCOMPARE(stopped.status, 130);
        QCOMPARE(stopped.json()["state"], "stopped");
        QCOMPARE(stopped.json()["sent"].toInt(), logged + nginx.take_log().size());
        QCOMPARE(test::kneepoint({"run", nginx.url(), "--profile", "0:4,1:4", "--unit", "users", "--think",
                                  "0.1", "--nats", nats.url(), "--agents", "2"})
                     .status,
                 0);
    }

    void two_coordinators_that_start_together_each_get_an_agent() {
        const NatsServer nats;
        const Agents agents(nats.url(), 2);
        const Nginx nginx;
        const QStringList command{"run",    nginx.url(), "--profile", "0:10,4:10",
                                  "--nats", nats.url(),  "--agents",  "1"};
        Program first(command);
        for (const Ended& ended : {test::kneepoint(command), first.wait()}) {
            QVERIFY2(ended.status == 0, qPrintable(ended.errors));
        }
    }

    void an_agent_keeps_to_its_hosts_and_its_variables() {
        const NatsServer nats;
        const Agents agents(
            nats.url(), 1,
            {"--allow-host", "127.0.0.1", "--allow-host", "shop.test", "--allow-env", "OFFERED"},
            {"env", "OFFERED=yes", "PRIVATE=no"});
        Nginx nginx;
        const QString elsewhere = nginx.url().replace("127.0.0.1", "127.0.0.2");
        const auto run_on = [&](const QString& url, const QStringList& more = {}) {
            return test::kneepoint(
                QStringList{"run", url, "--profile", "0:2,1:2", "--nats", nats.url(), "--json"} + more);
        };
        VERIFY_CONTAINS(run_on(elsewhere).errors, "may send only to");
        VERIFY_CONTAINS(run_on(nginx.url(), {"--proxy", elsewhere}).errors, "may send only to");
        VERIFY_CONTAINS(
            run_on(nginx.url().replace("127.0.0.1", "shop.test"), {"--resolve", "shop.test=127.0.0.2"})
                .errors,
            "may send only to");
        VERIFY_CONTAINS(run_on(nginx.url("/${env:PRIVATE}")).errors, "environment variable PRIVATE");
        const ScriptedServer redirector(respond_with("", "Location: " + elsewhere.toUtf8() + "\r\n", 302));
        QCOMPARE(run_on(redirector.url(), {"--follow-redirects"}).json()["errors"]["check"], 2);
        QVERIFY(nginx.take_log().isEmpty());
        QCOMPARE(run_on(nginx.url("/${env:OFFERED}")).status, 0);
        VERIFY_CONTAINS(nginx.take_log().join(), "/yes");
    }

    void nats_may_ask_for_a_password_and_tls() {
        const Nginx nginx;
        const NatsServer nats({"--user", "load", "--pass", "hunter2", "--tlsverify", "--tlscert",
                               nginx.certificate(), "--tlskey", nginx.key(), "--tlscacert",
                               nginx.certificate()});
        const QString url = QString("tls://load:hunter2@localhost:%1").arg(nats.port());
        const QStringList tls{"--nats-ca",         nginx.certificate(), "--nats-cert",
                              nginx.certificate(), "--nats-key",        nginx.key()};
        const Agents agents(url, 1, tls);
        QCOMPARE(test::kneepoint(QStringList{"run", nginx.url(), "--profile", "0:9,1:9", "--nats", url} + tls)
                     .status,
                 0);
        for (const QStringList& wrong : {QStringList{QString(url).replace("hunter2", "hunter22")} + tls,
                                         QStringList{QString(url).replace("localhost", "127.0.0.1")} + tls,
                                         QStringList{url} + tls.mid(2), QStringList{url} + tls.mid(0, 2)}) {
            const Ended refused = test::kneepoint(QStringList{"agents", "--nats"} + wrong);
            QCOMPARE(refused.status, 3);
            QVERIFY2(!refused.errors.contains("hunter2"), qPrintable(refused.errors));
        }
    }
};

KNEEPOINT_SUITE(AgentsTest)

} // namespace kneepoint::test::agents_test

#include "agents_test.moc"
