#include "core/plan/plan_file.h"
#include "core/plan/secrets.h"
#include "core/plan/unused_keys.h"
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
        QTest::newRow("thresholds.p95_ms") << "{ONE, 'profile': {RAMP}, 'thresholds': {'p95_ms': []}}";
        QTest::newRow("tls") << "{ONE, 'profile': {RAMP}, 'tls': {'insecure': true}}";
        QTest::newRow("requests[0].once")
            << "{'profile': {RAMP}, 'requests': [{'url': 'a', 'once': true}, {'url': 'a'}]}";
        QTest::newRow("requests[0].extract.id") << "{'profile': {RAMP}, 'requests': [{'url': 'a', 'extract': "
                                                   "{'id': {'json': '$.a', 'default': '${b}'}}}]}";
        QTest::newRow("variables.id") << "{ONE, 'profile': {RAMP}, 'variables': {'id': 1}, 'setup': "
                                         "{'requests': [{'url': 'a', 'extract': {'id': {'json': '$.a'}}}]}}";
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
        warnings << unused_keys(*plan);
        QCOMPARE(warnings.size(), 1);
        QCOMPARE(warnings.first().section(' ', 0, 0), QTest::currentDataTag());
    }

    void the_examples_have_no_key_without_effect() {
        const QFileInfoList files = QDir(source_file("resources/examples")).entryInfoList({"*.json"});
        QVERIFY(!files.isEmpty());
        for (const QFileInfo& file : files) {
            QStringList warnings;
            const Plan plan = load_plan(file.filePath(), &warnings).value();
            QCOMPARE(warnings + unused_keys(plan), QStringList());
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

    void one_shared_profile_is_random_only_if_all_profiles_were() {
        const QString random = "{ONE, 'profile': {RAMP, 'arrivals': 'poisson'}}";
        QCOMPARE(shared_arrivals_of(read("{'scenarios': [" + random + ", {ONE, 'profile': {RAMP}}]}").value())
                     .spacing,
                 Spacing::Even);
        QCOMPARE(shared_arrivals_of(read("{'scenarios': [" + random + ',' + random + "]}").value()).spacing,
                 Spacing::Poisson);
    }

    void users_among_rates_get_the_share_that_their_think_time_gives() {
        // Two users who pause for 0.1 s start 20 VU/s.
        Plan plan = read("{'scenarios': [{'profile': {'unit': 'users', 'points': '0:2,3:2'}, 'requests': "
                         "[{'url': 'a', 'think_s': 0.1}]}, "
                         "{ONE, 'profile': {'points': '0:20,3:20'}}]}")
                        .value();
        share_load(plan, RateLoad{profile("0:40,3:40")});
        QCOMPARE(weights_of(plan), (std::vector{0.5, 0.5}));
    }

    void a_long_id_keeps_its_digits() {
        const Plan plan = read("{'profile': {RAMP}, 'requests': [{'url': 'a', 'headers': {'A': "
                               "12345678901234567890, 'B': 1234567890123456789012345}}]}")
                              .value();
        QCOMPARE(request_at(plan, 0).headers.at(0).value, "12345678901234567890");
        QCOMPARE(request_at(plan, 0).headers.at(1).value, "1234567890123456789012345");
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
        const Plan plan = plan_with({{.url = "localhost/${ env: KEY }/$${env:OTHER}"}});
        QCOMPARE(environment_names(plan), QStringList{"KEY"});
        QCOMPARE(masked("got hunter2", secrets_of(plan, environment)), "got •••");
    }
};

KNEEPOINT_SUITE(PlanKeysTest)

} // namespace kneepoint::test::plan_keys_test

#include "plan_keys_test.moc"
