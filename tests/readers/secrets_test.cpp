#include "core/engine/compiled_plan.h"
#include "core/plan/plan_file.h"
#include "core/plan/reach.h"
#include "core/plan/secrets.h"
#include "tests/support/checks.h"

#include <QTemporaryDir>

namespace kneepoint::test::secrets_test {

class SecretsTest : public QObject {
    Q_OBJECT

    /// The bytes that the plan's first step sends.
    static QByteArray sent_by(const Plan& plan, const QProcessEnvironment& environment) {
        const auto compiled = compile_plan(plan, environment, StopFlag());
        return compiled ? QByteArray::fromStdString(compiled->steps[0].message->bytes)
                        : compiled.error().message.toUtf8();
    }

    static Plan posting(const QString& body, const QString& type = "application/json") {
        return plan_with({{.method = "POST",
                           .url = "127.0.0.1:1",
                           .headers = {{"Content-Type", type}},
                           .body = TextBody{body}}});
    }

private slots:
    void a_stored_plan_holds_no_secret_and_still_sends_the_same() {
        const QString random = "q7Zr2LmX9vTb4KpW8sYd3NcF";
        std::vector<Plan> plans;
        for (const char* query : {"?key=", "?a=1&sig=", "?X-Amz-Signature=", "?code=", "#access_token=",
                                  ";jsessionid=", "?next=%2Fcb%3Ftoken%3D", "/services/T01/B02/"}) {
            plans.push_back(plan_with({{.url = QString("127.0.0.1:1/a") + query + "opensesame"}}));
        }
        for (const char* name : {"X-Auth", "Ocp-Apim-Subscription-Key", "X-Functions-Key", "X-Session-Id",
                                 "Authentication", "X-CSRFToken"}) {
            plans.push_back(plan_with({{.url = "127.0.0.1:1", .headers = {{name, "opensesame"}}}}));
        }
        for (const char* body :
             {R"({"a": [{"b": {"secretAccessKey": "opensesame"}}]})",
              R"({"tokens": ["x\"opensesame"], "n": 1})", R"({"credentials": {"id": "opensesame"}})",
              R"({"query": "mutation{login(password:\"opensesame\"){id}}"})",
              R"({"payload": "{\"inner\":\"{\\\"pin\\\":\\\"opensesame\\\"}\"}"})",
              R"([{"name": "password", "value": "opensesame"}])", R"({"h": "Bearer opensesame"})",
              R"({"k": "-----BEGIN RSA PRIVATE KEY-----\nopensesame\n-----END RSA PRIVATE KEY-----"})"}) {
            plans.push_back(posting(body));
        }
        plans.push_back(posting(
            R"(<a password="opensesame"><Secret><![CDATA[opensesame]]></Secret><pw>a&amp;opensesame</pw></a>)",
            "text/xml"));
        plans.push_back(posting("{'dsn': 'postgres://ann:opensesame@db/shop'}"));
        plans.push_back(posting("user: ann\napi_key: opensesame now\n", "application/yaml"));
        for (const QString& shape : {random, "eyJhbGciOiJIUzI1NiJ9." + random, "ghp_" + random,
                                     QString("9f86d081884c7d659a2feaa0c55ad015")}) {
            plans.push_back(posting(R"({"x": ")" + shape + "\"}"));
            plans.push_back(plan_with({{.url = "127.0.0.1:1/hook/" + shape}}));
        }
        for (const Plan& plan : plans) {
            QProcessEnvironment removed;
            const Plan stored = without_secrets(plan, &removed);
            const QString json = plan_to_json(stored, {});
            QVERIFY2(!json.contains(QRegularExpression("opensesame|q7Zr|9f86d")), qPrintable(json));
            QCOMPARE(sent_by(stored, removed), sent_by(plan, {}));
            QCOMPARE(without_secrets(stored), stored);
        }
    }

    void what_is_no_secret_stays_in_a_stored_plan() {
        for (
            const char* body :
            {R"({"max_tokens": 100, "token_type": "bearer", "country_code": "GB", "code": "GB", "key": "name", "author": "Ann"})",
             R"({"id": "550e8400-e29b-41d4-a716-446655440000", "_id": "507f1f77bcf86cd799439011", "sort_key": "created_at"})",
             "https://shop.test/assets/main.3f2a9c81d07b4e65a1c9f0e2.js",
             R"({"class": "AbstractSingletonProxyFactoryBean"})",
             R"({"password": "${password}", "text": "Basic information on shipping", "auth": true, "at": "2026-12-30T10:00:00Z"})"}) {
            QCOMPARE(body_text_of(request_at(without_secrets(posting(body)), 0)), body);
        }
    }

    void a_command_keeps_no_password() {
        Plan plan = posting("");
        const QStringList command{"db", "--password=opensesame", "--token", "letmein",
                                  "-u", "ann:hunter2",           "flush"};
        plan.events = {{1, command.join(' '), command}};
        QProcessEnvironment removed;
        const Plan stored = without_secrets(plan, &removed);
        QVERIFY2(
            !QString(plan_to_json(stored, {})).contains(QRegularExpression("opensesame|letmein|hunter2")),
            plan_to_json(stored, {}));
        QCOMPARE(filled_command(stored.events[0], removed).value(), command);
        QCOMPARE(label_of(Event{1, "mysql -phunter2 shop", {"mysql"}}), "mysql …");
        QCOMPARE(label_of(Event{1, "kill -9 4242", {"kill"}}), "kill -9 4242");
    }

    void a_label_shows_only_harmless_query_values() {
        const Plan plan = plan_of(
            R"({'profile': {'points': '0:1,1:1'}, 'thresholds': {'p95_ms': {'limit': 1, 'step': 'GET a/find?q=red shoes&page=2&u=${vu}'}},
            'requests': [{'url': 'a/find?q=hat&page=2&u=${vu}'}, {'url': 'a/find?q=red shoes&page=2&u=${vu}'}, {'url': 'a/?wsdl'}, {'name': 'Is it there? Yes', 'url': 'a'}]})",
            "");
        QCOMPARE(label_of(plan, {false, 1}), "GET a/find?q=•••&page=2&u=${vu} (step 2)");
        QCOMPARE(label_of(plan, {false, 2}), "GET a/?wsdl");
        QCOMPARE(label_of(plan, {false, 3}), "Is it there? Yes");
        QCOMPARE(parts_of(plan, plan.thresholds[0]), (std::vector<Part>{{false, 1}}));
    }

    void a_response_keeps_what_explains_a_failure() {
        const QString shown = shareable_response(
            "HTTP/1.1 302 Found\nContent-Type: text/html\nX-Trace: 7\nSet-Cookie: sid=abcdef; Path=/\n"
            "Location: https://shop.test/reset/x7Kq?step=1&c=abcd#t=efgh\n\n"
            "No stock for ann@shop.test. Go to /reset/x7Kq. Bad key OPENSESAME12…",
            {"opensesame1234567890"});
        QCOMPARE(shown, "HTTP/1.1 302 Found\nContent-Type: text/html\nX-Trace: •••\nSet-Cookie: sid=•••\n"
                        "Location: https://shop.test/reset/•••?step=1&c=•••#t=•••\n\nNo stock for ••• Go to "
                        "/reset/•••. Bad key •••…");
        QCOMPARE(shareable_response(shown, {}), shown);
        QVERIFY(!masked(QString("password=opensesame 😀").chopped(1), {}).contains("opensesame"));
    }

    void an_echo_is_hidden_however_it_is_escaped() {
        QCOMPARE(without(R"(bad:\nhunter2\r\n &#104;&#x75;nter2 %68unter2)", {"hunter2"}),
                 R"(bad:\n•••\r\n ••• •••)");
        for (const QByteArray& before : QByteArrayList{"", "a:", "ann:"}) {
            VERIFY_CONTAINS(without((before + "opensesame").toBase64(), {"opensesame"}), mask);
        }
    }

    void a_credential_is_not_kept_where_a_check_repeats_it() {
        const Plan plan = plan_of(
            R"({'profile': {'points': '0:1,1:1'}, 'requests': [{'url': 'a', 'auth': {'bearer': 'opensesame'},
            'headers': {'X-Key': 'opens1'}, 'form': {'mfa_code': 'opens2', 'card_number': 'opens3'},
            'extract': {'token': {'json': '$.t', 'default': 'opens4'}}, 'expect': {'contains': 'is opensesame', 'matches': '^opensesame'}}],
            'events': [{'time_s': 0, 'command': ['mysql', '-popens5']}]})",
            "");
        QVERIFY2(!plan_to_json(without_secrets(plan), {}).contains("opens"),
                 plan_to_json(without_secrets(plan), {}));
    }

    void files_from_outside_the_project_need_consent() {
        const QTemporaryDir folder;
        const QDir top(QDir(folder.path()).canonicalPath());
        for (const char* name : {"home/key", "repo/.git/config", "repo/.env", "repo/data/a.csv",
                                 "repo/plans/b.bin", "inbox/c.bin"}) {
            top.mkpath(QFileInfo(top.filePath(name)).path());
            put_file(top.filePath(name), "x");
        }
        QFile::link(top.filePath("home/key"), top.filePath("repo/plans/link"));
        const auto needs_consent = [&](const char* file, const char* plan) {
            return !files_needing_consent(plan_with({{.body = FileBody{top.filePath(file)}}}),
                                          top.filePath(plan))
                        .isEmpty();
        };
        for (const char* file : {"repo/plans/b.bin", "repo/plans/../data/a.csv"}) {
            QVERIFY2(!needs_consent(file, "repo/plans/p.json") && needs_consent(file, "inbox/p.json"), file);
        }
        for (const char* file :
             {"home/key", "repo/plans/link", "repo/.env", "repo/.git/config", "inbox/c.bin"}) {
            QVERIFY2(needs_consent(file, "repo/plans/p.json"), file);
        }
    }
};

KNEEPOINT_SUITE(SecretsTest)

} // namespace kneepoint::test::secrets_test

#include "secrets_test.moc"
