#include "core/plan/reach.h"
#include "tests/support/checks.h"
#include "tests/support/imports.h"
#include "tests/support/scripted_server.h"

namespace kneepoint::test::postman_test {

namespace {

QByteArray environment(const QString& name, const QString& user) {
    return with_quotes(
        QString("{`name`: `%1`, `values`: [{`key`: `user`, `value`: `%2`}, {`key`: `version`, `value`: "
                "`v2`}, {`key`: `kind`, `value`: `x`},"
                "{`key`: `version_x`, `value`: `[1]`}, {`key`: `root`, `value`: `off`, `enabled`: false}]}")
            .arg(name, user)
            .toUtf8());
}

} // namespace

class PostmanTest : public QObject {
    Q_OBJECT

    Importing files_;
    QByteArray shop_ = read_file(source_file("tests/fuzz/inputs/postman/shop.json"));

    ImportedPlan with_test_script(const QString& script) {
        return files_.imported(
            {with_quotes("{`item`: [{`request`: `a.test`, `event`: [{`listen`: `test`, `script`: {`exec`: ") +
             to_json(script).toUtf8() + "}}]}]}"});
    }

private slots:
    void a_collection_sends_what_postman_would() {
        const RecordingServer server([](const QByteArray&) {
            return respond_with(R"({"state": "in", "auth": {"token": "T1"}, "items": [{"id": 5}]})");
        });
        ImportedPlan result = files_.imported(
            {environment("Local", "a&b"), shop_, environment("Staging", "cy")}, {.base = server.url()});
        QCOMPARE(result.missing, QStringList());
        QCOMPARE(result.unsupported, QStringList("Log in: left out of its test script: setNextRequest."));
        QCOMPARE(fault_in_trying(result.plan), "");
        const QByteArrayList sent = server.requests();
        QCOMPARE(sent.size(), 3);
        QVERIFY2(sent[0].startsWith("POST /v2/login ") && sent[0].endsWith("\r\nuser=a%26b") &&
                     !sent[0].contains("Authorization"),
                 sent[0]);
        for (const char* part :
             {"PUT /v2/orders/n5?q=a", "Authorization: Bearer T1", "X-Tag: t-",
              "Content-Type: application/json", "{\"a\": {\"b\": [1]}, \n\"c\": \"n5n5\"}"}) {
            VERIFY_CONTAINS(sent[1], part);
        }
        QVERIFY(!sent[1].toLower().contains("off"));
        QVERIFY2(sent[2].contains("X-Key: k") && !sent[2].contains("Bearer") &&
                     sent[2].endsWith(R"({"query": "{ a(b: \"c\") { d }}", "variables": {"e": 1} })"),
                 sent[2]);
        QCOMPARE(request_at(result.plan, 2).expect.max_ms, 50'000);

        result.plan.environment = "Staging";
        QCOMPARE(fault_in_trying(result.plan), "");
        QVERIFY(server.requests("POST /v2/login").last().endsWith("user=cy"));
    }

    void its_checks_can_fail() {
        const RecordingServer server(
            [](const QByteArray&) { return respond_with(R"({"state": "out", "items": [{"id": 5}]})"); });
        VERIFY_CONTAINS(
            fault_in_trying(files_.imported({shop_, environment("Local", "a")}, {.base = server.url()}).plan),
            "$.state");
    }

    void values_of_an_absent_environment_must_be_given() {
        const ImportedPlan result = files_.imported({shop_}, {.except = {"Log in"}});
        QVERIFY2(result.missing.contains("user") && result.missing.contains("token"),
                 qPrintable(result.missing.join(' ')));
        QCOMPARE(reach_of(result.plan).hosts, QStringList("shop.test"));
        VERIFY_CONTAINS(fault_of(files_.attempt({environment("Local", "a")})),
                        "together with its collection");
        VERIFY_CONTAINS(fault_of(files_.attempt({R"({"order": [], "requests": []})"})), "version 1");
    }

    void the_usual_scripts_become_checks_and_extractors() {
        for (const char* script :
             {"pm.response.to.have.status(201);", "pm.expect(pm.response.code).to.be.oneOf([201]);",
              "tests['Made'] = responseCode.code === 201",
              "pm.test('a, b', () => {\n pm.response.to.have.status('Created')\n})"}) {
            QCOMPARE(request_at(with_test_script(script).plan, 0).expect.status, std::vector{201});
        }
        for (const char* script :
             {"const { a } = pm.response.json(); pm.collectionVariables.set('t', a.b)",
              "let r = pm.response.json()\nlet t = r?.a\n  .b\nconsole.log(t)\npm.globals.set(`t`, t)",
              "if (pm.response.code === 200) {\n pm.environment.set('t', pm.response.json().a.b);\n} else { "
              "console.error('no'); }"}) {
            const ImportedPlan result = with_test_script(script);
            QCOMPARE(result.unsupported, QStringList());
            QCOMPARE(request_at(result.plan, 0).extract.at(0).expression, "$.a.b");
        }
    }

    void other_scripts_are_named_and_not_quoted() {
        const ImportedPlan result = with_test_script(
            "pm.sendRequest('http://b.test/?key=CANARY');\npm.environment.set('s', CryptoJS.MD5('CANARY'))\n"
            "if (other) { pm.response.to.have.status(404) }");
        VERIFY_CONTAINS(told(result), "sendRequest; CryptoJS; if");
        QVERIFY(!told(result).contains("CANARY") && request_at(result.plan, 0).expect == Expect());
    }

    void the_environment_wins_over_what_a_script_gives_the_collection() {
        const QByteArray collection = with_quotes(R"re({`item`: [{`request`: `a.test/{{user}}`}],
            `event`: [{`listen`: `prerequest`, `script`: {`exec`: `pm.collectionVariables.set('user', 'nobody')`}}]})re");
        QCOMPARE(files_.imported({collection}).plan.scenarios[0].children.size(), 2U);
        const Plan plan = files_.imported({collection, environment("Local", "ann")}).plan;
        QCOMPARE(plan.scenarios[0].children.size(), 1U);
        QCOMPARE(Value(variables_of(plan))["user"].text(), "ann");
    }

    void variables_in_a_circle_end() {
        const ImportedPlan result =
            files_.imported({with_quotes("{`item`: [{`request`: `a.test/{{a}}`}], `variable`: [{`key`: `a`, "
                                         "`value`: `{{b}}{{b}}`}, {`key`: `b`, `value`: `{{a}}{{a}}`}]}")});
        VERIFY_CONTAINS(fault_in_trying(result.plan), "is not known");
    }
};

KNEEPOINT_SUITE(PostmanTest)

} // namespace kneepoint::test::postman_test

#include "postman_test.moc"
