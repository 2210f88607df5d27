#include "core/cluster/bus.h"
#include "tests/support/checks.h"
#include "tests/support/program.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <QJsonArray>

namespace kneepoint::test::agent_failures_test {

class AgentFailuresTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Nginx> nginx_;
    qsizetype logged_ = 0;

    qsizetype logged() { return logged_ += nginx_->take_log().size(); }
    bool wait_for_requests(int count) {
        return QTest::qWaitFor([&] { return logged() >= count; }, 30'000);
    }
    QStringList run_on(const NatsServer& nats, const QString& points) {
        return {"run", nginx_->url(), "--profile", points, "--nats", nats.url(), "--agents", "2", "--json"};
    }

private slots:
    void init() {
        nginx_ = std::make_unique<Nginx>();
        logged_ = 0;
    }

    void a_killed_agent_is_named_and_its_gap_is_no_knee() {
        const NatsServer nats;
        const Agents agents(nats.url(), 2);
        Program coordinator(run_on(nats, "0:0,10:560") << "--threshold"
                                                       << "p99_ms < 5000");
        QVERIFY(wait_for_requests(100));
        agents.at(1).signal(SIGKILL);
        const Ended ended = coordinator.wait();
        const QJsonValue summary = ended.json();
        QCOMPARE(ended.status, 4);
        QCOMPARE(summary["planned"], 2800);
        QCOMPARE(summary["sent"].toInt() + summary["dropped"].toInt(), 2800);
        QCOMPARE(summary["agents"][1]["sent"].toInt() + summary["agents"][1]["dropped"].toInt(), 1400);
        QCOMPARE(summary["breaking_point"]["verdict"], "generator_limited");
        QCOMPARE(summary["generator_limit"]["cause"], "agent_lost");
        VERIFY_CONTAINS(summary["notes"][0].toString(), "agent-2");
        VERIFY_CONTAINS(summary["notes"][1].toString(), "may have had more requests than count as sent");
    }

    void an_agent_that_is_told_to_end_hands_in_its_results() {
        const NatsServer nats;
        const Agents agents(nats.url(), 2);
        Program coordinator(run_on(nats, "0:200,5:200"));
        QVERIFY(wait_for_requests(200));
        agents.at(0).signal(SIGTERM);
        const QJsonValue summary = coordinator.wait().json();
        QCOMPARE(summary["planned"], 1000);
        QCOMPARE(summary["sent"].toInt(), logged());
        QVERIFY(summary["agents"][0]["lost_from_s"].isDouble());
    }

    void a_lost_agent_does_not_prolong_a_run_whose_users_have_left() {
        const NatsServer nats;
        const Agents agents(nats.url(), 2);
        const QTemporaryDir folder;
        put_file(folder.filePath("loops.json"), R"({"profile": {"unit": "users", "points": "0:10,600:10"},
            "scenarios": [{"loops": 30, "requests": [{"url": "${base}", "think_s": 0.1}]}]})");
        Program coordinator({"run", folder.filePath("loops.json"), "--var", "base=" + nginx_->url(), "--nats",
                             nats.url(), "--agents", "2", "--json"});
        QVERIFY(wait_for_requests(50));
        agents.at(0).signal(SIGTERM);
        const QJsonValue summary = coordinator.wait().json();
        QCOMPARE(summary["sent"].toInt(), logged());
        QVERIFY(summary["duration_s"].toDouble(600) < 600);
    }

    void a_run_that_loses_every_agent_is_not_called_done() {
        const NatsServer nats;
        const Agents agents(nats.url(), 2);
        Program coordinator(run_on(nats, "0:100,600:100"));
        QVERIFY(wait_for_requests(50));
        agents.at(0).signal(SIGTERM);
        agents.at(1).signal(SIGTERM);
        const Ended ended = coordinator.wait();
        QCOMPARE(ended.status, 3);
        QCOMPARE(ended.json()["sent"].toInt() + ended.json()["dropped"].toInt(), 60'000);
    }

    void agents_stop_when_their_coordinator_is_killed_and_serve_the_next() {
        const NatsServer nats;
        const Agents agents(nats.url(), 2);
        Program coordinator(run_on(nats, "0:100,600:100"));
        QVERIFY(wait_for_requests(100));
        coordinator.signal(SIGKILL);
        QVERIFY(QTest::qWaitFor(
            [&] {
                return test::kneepoint({"agents", "--nats", nats.url()}).output.count("idle") == 2;
            },
            30'000));
        const qsizetype when_idle = logged();
        QCOMPARE(test::kneepoint(run_on(nats, "0:50,1:50")).json()["ok"], 50);
        QCOMPARE(logged(), when_idle + 50);
    }

    void a_nats_server_that_returns_empty_loses_nothing() {
        NatsServer nats;
        const Agents agents(nats.url(), 2);
        Program coordinator(run_on(nats, "0:200,6:200"));
        QVERIFY(wait_for_requests(200));
        // While paused, NATS takes results and delivers none.
        kill(static_cast<pid_t>(nats.pid()), SIGSTOP);
        QVERIFY(wait_for_requests(350));
        nats.stop();
        QVERIFY(wait_for_requests(500));
        nats.start();
        const QJsonValue summary = coordinator.wait().json();
        QCOMPARE(summary["ok"], 1200);
        QCOMPARE(logged(), 1200);
        QCOMPARE(test::kneepoint({"agents", "--nats", nats.url()}).output.count("idle"), 2);
    }

    void agents_keep_the_last_results_until_nats_is_back() {
        NatsServer nats;
        Agents agents(nats.url(), 2);
        Program coordinator(run_on(nats, "0:100,2:100"));
        QVERIFY(wait_for_requests(50));
        nats.stop();
        QVERIFY(agents.at(0).wait_for_error_text("Done") && agents.at(1).wait_for_error_text("Done"));
        nats.start();
        QCOMPARE(coordinator.wait().json()["ok"], 200);
        QCOMPARE(logged(), 200);
    }

    void a_plan_arrives_whole_though_nats_returns_empty_on_its_way() {
        const QTemporaryDir folder;
        put_file(folder.filePath("nats.conf"), "max_payload: 2048");
        NatsServer nats({"-c", folder.filePath("nats.conf")});
        const Agents agents(nats.url(), 2);
        QByteArray body;
        for (int i = 0; i < 300'000; ++i) {
            body += QByteArray::number(i) + ' ';
        }
        put_file(folder.filePath("body.txt"), body);
        const RecordingServer server([](const QByteArray&) { return ok_response; });
        put_file(
            folder.filePath("plan.json"),
            R"({"profile": {"points": "0:4,1:4"}, "requests": [{"url": "${base}", "body_file": "body.txt"}]})");
        const auto onlooker = Bus::connect({nats.url()}).value();
        VERIFY_OK(onlooker->listen("kneepoint.plan.*"));
        Program coordinator({"run", folder.filePath("plan.json"), "--var", "base=" + server.url(), "--nats",
                             nats.url(), "--agents", "2", "--json"});
        QVERIFY(!onlooker->receive(std::chrono::seconds(30)).empty());
        nats.stop();
        nats.start();
        const Ended ended = coordinator.wait();
        QVERIFY2(ended.json()["ok"] == 4, qPrintable(ended.errors));
        QCOMPARE(std::ranges::count_if(server.requests(),
                                       [&](const QByteArray& each) { return each.endsWith(body); }),
                 4);
    }

    void four_agents_in_namespaces_find_the_knee_through_a_partition() {
        if (QProcess::execute("unshare", {"-rmn", "true"}) != 0) {
            QSKIP("This user may make no namespace.");
        }
        const QTemporaryDir folder;
        const Ended ended =
            Program({folder.path()}, {"unshare", "-rmn", source_file("tests/e2e/four-agents")}).wait();
        const QJsonValue summary = ended.json();
        QVERIFY2(summary["planned"] == 4800, qPrintable(ended.errors));
        QCOMPARE(summary["sent"], 4800);
        const QByteArray log = read_file(folder.filePath("access.log"));
        for (const char* agent : {"10.71.0.11\n", "10.71.0.12\n", "10.71.0.13\n", "10.71.0.14\n"}) {
            QCOMPARE(log.count(agent), 1200);
        }
        // nginx lets no more through, and less whenever it is kept waiting for a core.
        QVERIFY2(summary["breaking_point"]["rate"].toDouble(INFINITY) <= 206,
                 qPrintable(summary["sentence"].toString()));
    }
};

KNEEPOINT_SUITE(AgentFailuresTest)

} // namespace kneepoint::test::agent_failures_test

#include "agent_failures_test.moc"
