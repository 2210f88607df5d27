#include "core/plan/plan_file.h"
#include "core/plan/secrets.h"
#include "tests/support/checks.h"

namespace kneepoint::test::plan_keys_test {

class PlanKeysTest : public QObject {
    Q_OBJECT

    /// Single quotes stand for double ones. `ONE` is a list of one request, and `RAMP` a profile's points.
    static Result<Plan> read(QString json, QStringList* warnings = nullptr) {
        json.replace("ONE", "'requests': [{'url': 'localhost'}]").replace("RAMP", "'points': '0:0,9:90'");
        return plan_from_json(json.replace('\'', '"'), QDir::root(), warnings);
    }

private slots:
    void a_repeated_key_is_refused_by_name_and_line_data() {
        QTest::addColumn<QString>("json");
        QTest::addColumn<QString>("key");
        QTest::newRow("threshold") << "{ONE, 'profile': {RAMP},\n'thresholds': {'p95_ms': 1,\n'p95_ms': 900}}"
                                   << "p95_ms";
        QTest::newRow("letter case") << "{ONE, 'profile': {RAMP},\n'timeout_s': 1,\n'Timeout_S': 2}"
                                     << "Timeout_S";
        QTest::newRow("escaped") << "{ONE, 'profile': {RAMP},\n'threads': 1,\n'thread\\u0073': 2}"
                                 << "threads";
        QTest::newRow("header")
            << "{'profile': {RAMP},\n'requests': [{'url': 'a', 'headers': {'A': '1',\n'A': '2'}}]}"
            << "A";
    }

    void a_repeated_key_is_refused_by_name_and_line() {
        QFETCH(QString, json);
        QFETCH(QString, key);
        VERIFY_CONTAINS(fault_of(read(json)),
                        "Line 3: the key \"" + key + "\" is given twice, first on line 2");
    }

    void a_key_with_no_effect_is_named_data() {
        QTest::addColumn<QString>("json");
        QTest::newRow("profile") << "{'scenarios': [{ONE, 'profile': {RAMP}}], 'profile': {RAMP}}";
        QTest::newRow("profile.seed") << "{ONE, 'profile': {RAMP, 'seed': 4}}";
        QTest::newRow("profile.arrivals")
            << "{ONE, 'profile': {RAMP, 'unit': 'users', 'arrivals': 'poisson'}}";
        QTest::newRow("setup.refresh_s") << "{ONE, 'profile': {RAMP}, 'setup': {'refresh_s': 5}}";
        QTest::newRow("setup.requests[0].think_s")
            << "{ONE, 'profile': {RAMP}, 'setup': {'requests': [{'url': 'a', 'think_s': 1}]}}";
        QTest::newRow("data.columns") << "{ONE, 'profile': {RAMP}, 'data': {'columns': ['a']}}";
        QTest::newRow("requests[0].multipart[0].value")
            << "{'profile': {RAMP}, 'requests': [{'url': 'a', 'multipart': [{'value': 'b', 'file': 'c'}]}]}";
        QTest::newRow("requests[0].headers.Authorization")
            << "{'profile': {RAMP}, 'requests': [{'url': 'a', 'auth': {'bearer': 'b'}, 'headers': "
               "{'authorization': 'c'}}]}";
    }

    void a_key_with_no_effect_is_named() {
        QFETCH(QString, json);
        QStringList warnings;
        const auto plan = read(json, &warnings);
        VERIFY_OK(plan);
        QCOMPARE(warnings.size(), 1);
        QCOMPARE(warnings.first().section(" has no effect", 0, 0), QTest::currentDataTag());
    }

    void the_examples_have_no_key_without_effect() {
        const QFileInfoList files = QDir(source_file("resources/examples")).entryInfoList({"*.json"});
        QVERIFY(!files.isEmpty());
        for (const QFileInfo& file : files) {
            QStringList warnings;
            QVERIFY(load_plan(file.filePath(), &warnings));
            QCOMPARE(warnings, QStringList());
        }
    }

    void saving_keeps_the_order_of_headers_and_fields() {
        const QByteArray saved = plan_to_json(
            read("{'profile': {RAMP}, 'variables': {'v2': 1, 'v1': 2}, 'requests': [{'url': 'a', "
                 "'headers': {'Zulu': '', 'Alpha': ''}, 'form': {'yes': '', 'no': ''}}]}")
                .value(),
            QDir::root());
        for (const auto& [first, second] : {std::pair("v2", "v1"), {"Zulu", "Alpha"}, {"\"yes", "\"no"}}) {
            QVERIFY2(saved.contains(first) && saved.indexOf(first) < saved.indexOf(second), saved);
        }
    }

    void a_scenarios_spacing_and_seed_stay_its_own() {
        const Plan plan = read("{'scenarios': [{ONE, 'profile': {RAMP}}, {ONE, 'profile': {RAMP, 'arrivals': "
                               "'poisson', 'seed': 77}}, "
                               "{ONE}], 'profile': {RAMP}}")
                              .value();
        for (const Plan& each : {plan, plan_from_json(plan_to_json(plan, {}), {}).value()}) {
            const std::vector<LoadStream> streams = load_streams(each);
            QCOMPARE(streams.size(), 3U);
            QVERIFY(streams[0].spacing == Spacing::Even && streams[2].spacing == Spacing::Even);
            QVERIFY(streams[1].spacing == Spacing::Poisson && streams[1].seed == 77);
        }
    }

    void a_variable_keeps_its_type() {
        const Plan plan =
            read(
                "{ONE, 'profile': {RAMP}, 'variables': {'id': 9007199254740993, 'on': true, 'zip': '01234'}}")
                .value();
        const QByteArray saved = plan_to_json(plan, {});
        for (const char* member : {"\"id\": 9007199254740993", "\"on\": true", "\"zip\": \"01234\""}) {
            VERIFY_CONTAINS(saved, member);
        }
    }

    void an_environment_value_is_a_secret_with_or_without_spaces() {
        QProcessEnvironment environment;
        environment.insert("KEY", "hunter2");
        const Plan plan = plan_with({{.url = "localhost/${ env:KEY }/$${env:OTHER}"}});
        QCOMPARE(environment_names(plan), QStringList{"KEY"});
        QCOMPARE(masked("got hunter2", secrets_of(plan, environment)), "got •••");
    }
};

KNEEPOINT_SUITE(PlanKeysTest)

} // namespace kneepoint::test::plan_keys_test

#include "plan_keys_test.moc"
