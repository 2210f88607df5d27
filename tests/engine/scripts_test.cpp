#include "core/plan/plan_file.h"
#include "core/plan/secrets.h"
#include "tests/support/journey_server.h"

namespace kneepoint::test::scripts_test {

class ScriptsTest : public QObject {
    Q_OBJECT

    JourneyServer server;

    /// What the expression gives after a request for /list, or why it cannot.
    QString value_of(const QString& expression, const QString& script = {}) const {
        Plan plan = server.plan(
            "{'url': '@/list', 'extract': {'big': {'json': '$.big'}}}, {'script': ''}, {'set': {'x': ''}}, "
            "{'method': 'POST', 'url': '@/', 'body': '=${x}'}");
        plan.scenarios[0].children[1].content = Script{script};
        plan.scenarios[0].children[2].content = SetValues{{{"x", expression}}};
        const auto responses = try_once(plan, {0}, {}, StopFlag());
        return !responses                             ? responses.error().message
               : first_failure(*responses) != nullptr ? first_failure(*responses)->fault
                                                      : server.last_body().mid(1);
    }

private slots:
    void helpers_agree_with_the_standards() {
        // RFC 4231's second case, FIPS 180's "abc", and RFC 4648.
        QCOMPARE(value_of("hmac('sha256', 'Jefe', 'what do ya want for nothing?')"),
                 "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
        QCOMPARE(value_of("hash('SHA-1', 'abc', 'base64')"), "qZk+NkcGgWq6PiVxeFDCbJzQ2J0=");
        QCOMPARE(value_of("[btoa('fooba'), atob('Zm9v'), base64url('ü?>'), fromBase64('w7w_Pg')].join()"),
                 "Zm9vYmE=,foo,w7w_Pg,ü?>");
        QCOMPARE(value_of("[[1, [2]].flat().at(-1), 'a.a'.replaceAll('.', '-'), "
                          "[...'a1b2'.matchAll(/\\d/g)].length].join()"),
                 "2,a-a,2");
        VERIFY_CONTAINS(value_of("hash('sha256', vars.nothing)"), "undefined");
    }

    void a_script_sees_the_response_and_writes_values() {
        QCOMPARE(value_of("total",
                          "vars.total = response.json().items.reduce((sum, item) => sum + item.price, 0)"),
                 "34.5");
        QCOMPARE(value_of("`${response.status} ${response.headers['X-Next']} ${vu} ${user_number}`"),
                 "200 page=2; size=10 1 1");
        QCOMPARE(value_of("vars['k' + 2]", "for (let i = 0; i < 3; i++) vars['k' + i] = [i]"), "[2]");
    }

    void what_the_engine_would_get_wrong_is_mended_or_refused() {
        for (const char* expression :
             {"big", "response.json().big", "JSON.parse('[12345678901234567890]')[0]"}) {
            QCOMPARE(value_of(expression), "12345678901234567890");
        }
        VERIFY_CONTAINS(value_of("Number(big)"), "too large to be exact");
        VERIFY_CONTAINS(value_of("big == 12345678901234567891"), "would round");
        VERIFY_CONTAINS(value_of("'a' * 2"), "NaN");
        for (const char* expression :
             {"/(?<=a)b/.test('ab')", "new RegExp('(?<n>a)').exec('a')", "'ab'.match('(?<=a)b')"}) {
            VERIFY_CONTAINS(value_of(expression), "lookbehind");
        }
        QCOMPARE(value_of("6 / 2 + '(?<' + 4 / 2 + /[(?<]/.test('<')"), "3(?<2true");
        VERIFY_CONTAINS(value_of("big = 1"), "write ==");
        VERIFY_CONTAINS(value_of("1", "const a = []; a.push(a); vars.a = a"), "holds itself");
    }

    void scripts_share_nothing_and_reach_nothing() {
        VERIFY_CONTAINS(value_of("1", "\nleft = 1"), "Line 2: ReferenceError");
        QCOMPARE(value_of("typeof left", "Function('left = 1')()"), "undefined");
        QCOMPARE(value_of("[typeof require, typeof XMLHttpRequest, typeof Qt, typeof fetch].join()"),
                 "undefined,undefined,undefined,undefined");
    }

    void a_fault_names_its_step_and_line() {
        const auto refused = compile_plan(
            server.plan("{'url': '@/'}, {'if': 'true', 'else': [{'script': ['let a;', 'let 1']}]}"), {},
            StopFlag());
        QCOMPARE(refused.error().field, "scenarios[0].requests[1].else[0].script");
        VERIFY_CONTAINS(refused.error().message, "Line 2");
        VERIFY_CONTAINS(value_of("1", "throw 'up'"), "up");
        const QJsonValue summary = server.summary(
            "{'url': '@/'}, {'name': 'Sum', 'script': 'if (vu == 1) fail(`too low`); null.x'}", 2);
        QCOMPARE(summary["steps"][0]["errors"], QJsonObject({{"check", 1}, {"script", 1}}));
        QCOMPARE(summary["examples"][0]["reason"], "\"Sum\" failed: too low");
    }

    void an_endless_script_ends_the_run() {
        const QJsonValue summary = server.summary(R"({'url': '@/'}, {'name': 'Spin', 'on_failure': 'continue',
            'script': ['for (let i = 0; i < 3; i++) {}', 'try {', 'for (;;) {}', '} catch (e) {}']})",
                                                  1000);
        QCOMPARE(summary["errors"], QJsonObject({{"endless_script", 1}}));
        QCOMPARE(summary["state"], "stopped");
        VERIFY_CONTAINS(summary["notes"][0].toString(), "\"Spin\" was still at line 3");
    }

    void a_scripts_time_is_no_latency() {
        const QString busy = "{'script': 'for (const end = Date.now() + 600; Date.now() < end;) {}'}";
        const QJsonValue summary = server.summary(busy + ", {'url': '@/'}, " + busy + ", {'url': '@/'}");
        QVERIFY(summary["latency_ms"]["max"].toDouble(INFINITY) < 600);
    }

    void a_stored_plan_keeps_no_secret_of_a_script() {
        const Plan plan = server.plan(
            R"({'script': ['const password = `opensesame1`; // token: opensesame2', 'vars.s = hmac(`md5`, \'opensesame3\', password)']},
            {'set': {'api_key': '\'opensesame4\''}}, {'url': '@/${s}/${api_key}/${js:hmac(\'md5\', \'opensesame5\', 1)}'})",
            1, "'headers': {'X-Api-Key': 'opensesame6'}, 'environments': {'e': {'password': 'opensesame7'}}");
        QProcessEnvironment removed;
        const Plan stored = without_secrets(plan, &removed);
        QVERIFY2(!plan_to_json(stored, {}).contains("opensesame"), plan_to_json(stored, {}));
        tried(plan);
        const QByteArray sent = server.requests().last();
        QVERIFY(try_once(stored, {0}, removed, StopFlag()));
        QCOMPARE(server.requests().last(), sent);
    }
};

KNEEPOINT_SUITE(ScriptsTest)

} // namespace kneepoint::test::scripts_test

#include "scripts_test.moc"
