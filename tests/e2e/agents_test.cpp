#include "core/cluster/bus.h"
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
        const auto sorted_paths = [](QByteArrayList requests) {
            for (QByteArray& request : requests) {
                request = request.left(200).split(' ').at(1);
            }
            std::ranges::sort(requests);
            return requests;
        };
        const Ended alone = test::kneepoint({"run", plan, "--var", "base=" + server.url()});
        const QByteArrayList by_one = server.requests();
        const Ended shared = test::kneepoint(
            {"run", plan, "--var", "base=" + server.url(), "--nats", nats.url(), "--agents", "3", "--json"});
        const QByteArrayList by_three = server.requests().mid(by_one.size());
        QCOMPARE(alone.status + shared.status, 0);
        QCOMPARE(by_one.size(), 180);
        QCOMPARE(sorted_paths(by_three), sorted_paths(by_one));
        QCOMPARE(server.requests("POST").size(), 6);
        QVERIFY(by_three.join().count('x') >= 4'500'000);
        QCOMPARE(shared.json()["agents"][2]["sent"], 30);
    }

    void agents_share_unique_rows_and_counters_and_add_up_their_groups() {
        const NatsServer nats;
        const Agents agents(nats.url(), 2);
        const RecordingServer server([](const QByteArray&) { return ok_response; });
        put_file(folder_.filePath("codes.csv"), "code\n1\n2\n3\n4\n5\n6\n7\n");
        const QString plan = plan_file(
            R"({'profile': {'points': '0:20,600:20'}, 'data': {'file': 'codes.csv', 'order': 'unique'},
            'requests': [{'group': 'Both', 'requests': [{'url': '${base}/code/${js:code * 2}'}, {'url': '${base}/count/${counter}'}]}]})");
        const QJsonValue summary = test::kneepoint({"run", plan, "--var", "base=" + server.url(), "--nats",
                                                    nats.url(), "--agents", "2", "--json"})
                                       .json();
        const QByteArrayList sent = server.requests();
        QCOMPARE(sent.size(), 14);
        QCOMPARE(QSet(sent.begin(), sent.end()).size(), 14);
        QCOMPARE(summary["planned"], 7);
        QCOMPARE(summary["groups"][0]["ok"], 7);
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

    void another_client_of_nats_hears_nothing_of_the_plan() {
        const NatsServer nats;
        const Agents agents(nats.url(), 1);
        const auto onlooker = Bus::connect({nats.url()}).value();
        VERIFY_OK(onlooker->listen(">"));
        const RecordingServer server(
            [](const QByteArray&) { return respond_with("canary-response", {}, 500); });
        put_file(folder_.filePath("users.csv"), "user\ncanary-cell\n");
        // As a set-up, the request fails the run, with a message that quotes the response.
        for (const QString setup : {"", "'setup': {'requests': [{'url': '${base}/login'}]},"}) {
            const QString plan =
                plan_file("{" + setup + R"('profile': {'points': '0:2,1:2'}, 'data': {'file': 'users.csv'},
                'requests': [{'url': '${base}/${env:KEY}/${user}?token=canary-literal'}]})");
            const Ended ended = Program({"run", plan, "--var", "base=" + server.url(), "--nats", nats.url()},
                                        {"env", "KEY=canary-value"})
                                    .wait();
            QCOMPARE(ended.errors.contains("The set-up step"), !setup.isEmpty());
        }
        QCOMPARE(server.requests("GET /canary-value/canary-cell?token=canary-literal").size(), 2);
        QByteArray heard;
        for (const BusMessage& message : onlooker->receive({})) {
            heard += message.subject + message.data;
        }
        QVERIFY(heard.contains("kneepoint.plan.") && heard.contains("kneepoint.results."));
        QVERIFY(!heard.contains("canary") && !heard.contains("set-up") &&
                !heard.contains(server.url().toUtf8()));
    }

    void a_refusal_quotes_no_environment_value() {
        const NatsServer nats;
        Agents agents(nats.url(), 1, {"--allow-host", "127.0.0.1", "--allow-env", "OWN"},
                      {"env", "OWN=Canary-Own"});
        for (const QString url :
             {"http://${env:OWN}.localhost/", "http://127.0.0.1:${env:OWN}/", "${env:OWN}://127.0.0.1/"}) {
            const QString plan =
                plan_file("{'profile': {'points': '0:2,1:2'}, 'requests': [{'url': '" + url + "'}]}");
            const Ended refused = test::kneepoint({"run", plan, "--nats", nats.url()});
            VERIFY_CONTAINS(refused.errors, "cannot run the plan");
            QVERIFY2(!refused.errors.contains("canary", Qt::CaseInsensitive), qPrintable(refused.errors));
        }
        agents.at(0).signal(SIGTERM);
        const QString log = agents.at(0).wait().errors;
        QVERIFY2(log.count("Refused") == 3 && !log.contains("canary", Qt::CaseInsensitive), qPrintable(log));
    }

    void the_token_comes_from_a_file_or_the_environment_and_no_plan_reads_it() {
        const QString token = "hun\"ter\\2:@,";
        const NatsServer nats({"--auth", token});
        const QString file = folder_.filePath("token");
        put_file(file, "\xef\xbb\xbf" + token.toUtf8() + "\r\n");
        const Agents agents(nats.url(), 1, {"--nats-token-file", file},
                            {"env", "KNEEPOINT_NATS_TOKEN=wrong"});
        const auto with_token = [&](const QStringList& arguments) {
            return Program(arguments + QStringList{"--nats", nats.url()},
                           {"env", "KNEEPOINT_NATS_TOKEN=" + token, "COPY=" + token})
                .wait();
        };
        VERIFY_CONTAINS(with_token({"agents"}).output, "its own machine");
        QCOMPARE(test::kneepoint({"agents", "--nats", nats.url()}).status, 3);
        Nginx nginx;
        for (const QString name : {"KNEEPOINT_NATS_TOKEN", "COPY"}) {
            VERIFY_CONTAINS(with_token({"agent", "--allow-env", name}).errors, "no plan may read");
            VERIFY_CONTAINS(
                with_token({"run", nginx.url("/${env:" + name + "}"), "--profile", "0:2,1:2"}).errors,
                "no plan may read");
        }
        QCOMPARE(with_token({"run", nginx.url(), "--profile", "0:2,1:2"}).status, 0);
        QCOMPARE(nginx.take_log().size(), 2);
    }

    void another_machine_needs_credentials_and_tls_for_secrets_and_is_not_loaded_by_default() {
        if (QProcess::execute("unshare", {"-rmn", "true"}) != 0) {
            QSKIP("This user may make no namespace.");
        }
        const QTemporaryDir folder;
        const Ended ended =
            Program({folder.path()}, {"unshare", "-rmn", source_file("tests/e2e/other-machine")}).wait();
        const auto left = [&](const char* name) { return read_file(folder.filePath(name)); };
        QVERIFY2(left("own_host").endsWith("status 0\n"), qPrintable(ended.errors + left("own_host")));
        for (const char* attempt : {"secret_from_here", "secret_to_there"}) {
            VERIFY_CONTAINS(left(attempt), "only over TLS");
        }
        for (const char* attempt : {"no_credentials", "guests", "secret_on_open_broker"}) {
            VERIFY_CONTAINS(left(attempt), "without credentials");
            VERIFY_CONTAINS(left(attempt), "status 3");
        }
        for (const char* attempt : {"no_tls", "secret_over_tls", "open_broker_here"}) {
            VERIFY_CONTAINS(left(attempt), "status 0");
        }
        VERIFY_CONTAINS(left("other_host"), "may send only to");
        QCOMPARE(left("access.log"), QByteArray("10.73.0.2 10.73.0.2\n").repeated(15));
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
