#include "core/plan/plan_file.h"
#include "tests/support/checks.h"
#include "tests/support/gitea.h"
#include "tests/support/protocol_servers.h"
#include "tests/support/scripted_browser.h"
#include "tests/support/scripted_server.h"

#include <QJsonArray>

namespace kneepoint::test::recording_test {

class RecordingTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    QString plan_ = folder_.filePath("plan.json");

private slots:
    void a_page_that_moves_on_at_once_still_gives_its_value() {
        std::atomic<int> tokens = 0;
        const RecordingServer server([&](const QByteArray& request) {
            const QByteArray html = "Content-Type: text/html\r\n";
            const auto token = [](int number) { return "k7Zq" + QByteArray::number(number) + "xW91mB"; };
            if (request.startsWith("GET /start")) {
                return respond_with({}, "Location: /form\r\nSet-Cookie: sid=1\r\n", 302);
            }
            if (request.startsWith("GET /form")) {
                return respond_with(
                    "<form method=post action=/in><input type=hidden name=t value=" + token(++tokens) +
                        "></form><script>document.forms[0].submit()</script>",
                    html);
            }
            return request.contains(token(tokens)) && request.contains("sid=1") ? respond_with("<p>In", html)
                                                                                : respond_with({}, {}, 403);
        });
        const ScriptedBrowser browser("if (location.pathname == '/in') leave();");
        const Ended recorded = kneepoint({"record", server.url("/start"), "--to", plan_, "--json"});
        QVERIFY2(recorded.status == 0, qPrintable(recorded.errors));
        VERIFY_CONTAINS(recorded.errors, "POST " + server.url("/in"));
        QCOMPARE(recorded.json()["requests"], 3);
        QCOMPARE(recorded.json()["correlations"][0]["from"], "GET /form");
        QVERIFY(!browser.profile().isEmpty() && !QFileInfo::exists(browser.profile()));
        QCOMPARE(kneepoint({"try", plan_}).status, 0);
        QCOMPARE(tokens, 2);
    }

    void a_page_s_websocket_replays_with_its_replies() {
        const PythonServer server("sockets.py");
        const ScriptedBrowser browser(R"(
            const socket = new WebSocket('ws://' + location.host + '/chatty');
            socket.onopen = () => socket.send('7');
            socket.onmessage = event => event.data.includes('reply') && leave();)");
        const Ended recorded = kneepoint({"record", server.url("/login"), "--to", plan_, "--force"});
        QVERIFY2(recorded.status == 0, qPrintable(recorded.errors));
        VERIFY_CONTAINS(read_file(plan_), "\"$.type\": \"reply\"");
        const QJsonValue replayed = kneepoint({"run", plan_, "--profile", "0:5,1:5", "--json"}).json();
        QCOMPARE(replayed["ok"], 5);
        QVERIFY(replayed["steps"][2]["latency_ms"]["min"].toDouble() >= 50);
    }

    void a_visit_to_gitea_replays_as_other_users() {
        if (!Gitea::is_installed()) {
            QSKIP("Gitea is not installed.");
        }
        const Gitea gitea;
        const ScriptedBrowser browser(QByteArray(R"(
            const type = (field, text) => { document.querySelector(field).value = text; };
            const click = (what) => document.querySelector(what).click();
            const pages = {
                '/user/login': () => { type('#user_name', 'ann'); type('#password', 'PASSWORD'); click('form button.primary'); },
                '/': () => { location = '/ann/rocket'; },
                '/ann/rocket': () => click('a[href="/ann/rocket/issues"]'),
                '/ann/rocket/issues': () => click('a[href="/ann/rocket/issues/new"]'),
                '/ann/rocket/issues/new': () => { type('#issue_title', 'It wobbles'); click('#new-issue button.primary'); }};
            (pages[location.pathname] || leave)();)")
                                          .replace("PASSWORD", Gitea::password));
        const Ended recorded =
            kneepoint({"record", gitea.url("/user/login"), "--to", plan_, "--force", "--json"});
        QVERIFY2(recorded.status == 0 && gitea.issues() == 5, qPrintable(recorded.errors));
        QVERIFY(!read_file(plan_).contains(Gitea::password));
        // Each VU goes on to the issue that it made.
        QCOMPARE(recorded.json()["correlations"].toArray().last()["from"],
                 "POST /{recorded_user}/rocket/issues/new");
        VERIFY_CONTAINS(read_file(plan_), "/rocket/issues/${issue_id}");

        const QString users = recorded.json()["data_files"][0].toString();
        gitea.add_user("bob", "Bob-1 & more");
        gitea.add_user("cy", "Cy-2-password");
        put_file(users, "user_name,password\nbob,Bob-1 & more\ncy,Cy-2-password\n");
        const QStringList run{"run", plan_, "--profile", "0:2,3:2", "--timeout", "60", "--json"};
        const Ended replayed = kneepoint(run);
        QVERIFY2(replayed.json()["ok"] == 6, qPrintable(replayed.output));
        QVERIFY(gitea.issues_by("bob") == 3 && gitea.issues_by("cy") == 3);

        put_file(users, "user_name,password\nbob,wrong\n");
        QCOMPARE(kneepoint(run).json()["failed"], 6);
    }

    void gitea_s_own_openapi_file_gives_a_plan_that_runs() {
        if (!Gitea::is_installed()) {
            QSKIP("Gitea is not installed.");
        }
        const Gitea gitea;
        const QString file = folder_.filePath("swagger.json");
        put_file(file,
                 output_of("curl", {"--silent", "--noproxy", "*", gitea.url("/swagger.v1.json")}).value());
        const QStringList import{"import", file, "--to", plan_, "--force", "--json", "--base", gitea.url("")};
        const QJsonValue all = kneepoint(import).json();
        QVERIFY(all["requests"].toInt() > 200 && all["missing"].toArray().contains("owner"));
        QCOMPARE(kneepoint({"run", plan_}).status, 2);

        const int count = kneepoint(import +
                                    QString("--var owner=ann --var repo=rocket --var index=1 --var user=ann "
                                            "--skip-missing --only /issues --var")
                                        .split(' ') +
                                    QStringList(QString("password=") + Gitea::password))
                              .json()["requests"]
                              .toInt();
        QVERIFY(count > 10);
        const Ended ran = kneepoint({"run", plan_, "--profile", QString("0:10,%1:10").arg(count / 10.0),
                                     "--timeout", "60", "--json"});
        QVERIFY2(ran.json()["sent"] == count && ran.json()["ok"].toInt() >= count - 2,
                 qPrintable(ran.output + ran.errors));
    }
};

KNEEPOINT_SUITE(RecordingTest)

} // namespace kneepoint::test::recording_test

#include "recording_test.moc"
