#include "core/base/json_parser.h"
#include "core/base/json_path.h"
#include "tests/support/checks.h"

#include <QFileInfo>

namespace kneepoint::test::json_path_test {

/// The selected values as a JSON list, "gave up", or the error's message.
QString selected(const Result<JsonPath>& path, const Value& root) {
    if (!path) {
        return path.error().message;
    }
    const auto nodes = path->select(root);
    if (!nodes) {
        return "gave up";
    }
    Value::List values;
    for (const Value* node : *nodes) {
        values.push_back(*node);
    }
    return to_json(values);
}

QString selected(const QString& path, const QByteArray& json) {
    return selected(JsonPath::parse(path), parse_json_value(json).value());
}

Value field(const Value& object, const QString& name) {
    const auto found = std::ranges::find(object.members(), name, &Value::Member::name);
    return found == object.members().end() ? Value() : found->value;
}

class JsonPathTest : public QObject {
    Q_OBJECT

private slots:
    void every_case_of_the_compliance_suite_passes() {
        const QString file = shared_file("files/jsonpath/cts.json");
        if (!QFileInfo::exists(file)) {
            QSKIP("The JSONPath compliance suite is not in ../shared/files/jsonpath.");
        }
        const Value cases = field(parse_json_value(read_file(file)).value(), "tests");
        QVERIFY(cases.items().size() >= 703);
        QStringList failed;
        for (const Value& each : cases.items()) {
            const auto path = JsonPath::parse_strict(field(each, "selector").text());
            const QString actual = selected(path, field(each, "document"));
            const auto is_actual = [&](const Value& result) { return to_json(result) == actual; };
            if (field(each, "invalid_selector") == Value(true)
                    ? path.has_value()
                    : !is_actual(field(each, "result")) &&
                          std::ranges::none_of(field(each, "results").items(), is_actual)) {
                failed << field(each, "name").text() + ": " + actual;
            }
        }
        QVERIFY2(failed.isEmpty(), qPrintable(failed.join('\n')));
    }

    void paths_of_stored_plans_keep_their_meaning() {
        const QByteArray json = R"({"a": [{"b": 1}], "content-type": 2, "a b": 3, "c\\n": 4, "0": 5})";
        for (const auto& [path, expected] :
             std::vector<std::pair<QString, QString>>{{"a[0].b", "[1]"},
                                                      {" $.a.[-1].b ", "[1]"},
                                                      {"$.a[00].b", "[1]"},
                                                      {"$.content-type", "[2]"},
                                                      {"$.a b", "[3]"},
                                                      {R"($['c\n'])", "[4]"},
                                                      {"$.0", "[5]"},
                                                      {"a[*].b", "[1]"}}) {
            QCOMPARE(selected(path, json), expected);
        }
        QCOMPARE(selected("$.[?(@.x-y > 1)].x-y", R"([{"x-y": 1}, {"x-y": 2}])"), "[2]");
        QVERIFY(!JsonPath::parse_strict("$.content-type"));
        QVERIFY(!JsonPath::parse(""));
    }

    void only_names_and_indices_are_singular() {
        QCOMPARE(selected(JsonPath(), 1), "[1]");
        QVERIFY(JsonPath().is_singular());
        QVERIFY(JsonPath::parse_strict("$.a[0]['b']")->is_singular());
        for (const char* path : {"$.*", "$..a", "$[0,1]", "$[0:1]", "$[?@]"}) {
            QVERIFY2(!JsonPath::parse(path)->is_singular(), path);
        }
    }

    void the_last_member_of_a_name_counts() {
        for (const char* path : {"$.a", "$.*", "$..a", "$[?@ > 0]"}) {
            QCOMPARE(selected(path, R"({"a": 1, "a": 2})"), "[2]");
            QCOMPARE(selected(path, '{' + QByteArray(R"("a": 1,)").repeated(40) + R"("a": 2})"), "[2]");
        }
    }

    void long_ids_are_compared_exactly() {
        QCOMPARE(selected("$[?@ > 9007199254740992]", "[9007199254740992, 9007199254740993]"),
                 "[9007199254740993]");
    }

    void a_fault_is_placed_and_explained() {
        VERIFY_CONTAINS(selected("$[?@.a = 1]", "1"), "At character 8, write ==");
        VERIFY_CONTAINS(selected("$[?size(@) > 1]", "1"), "At character 4, use one of the functions");
        VERIFY_CONTAINS(selected("$.a[0", "1"), "At character 6, write \"]\"");
        VERIFY_CONTAINS(selected("$[?" + QString(100'000, '('), "1"), "at most 32 deep");
        VERIFY_CONTAINS(selected('$' + QString("[?@").repeated(100'000), "1"), "at most 32 deep");
    }

    void a_search_that_would_hang_gives_up() {
        QCOMPARE(selected("$..*..*..*..*..*", QByteArray("[1,").repeated(150) + '1' + QByteArray(150, ']')),
                 "gave up");
        QCOMPARE(selected("$[?match(@, '(a|aa)+')]", "[\"" + QByteArray(80, 'a') + "ba\"]"), "gave up");
        QCOMPARE(selected("$[?search(@.t, 'a[bc]')].n",
                          R"([{"n": 1, "t": ")" + QByteArray(200'000, 'a') + "b\"}]"),
                 "[1]");
    }
};

KNEEPOINT_SUITE(JsonPathTest)

} // namespace kneepoint::test::json_path_test

#include "json_path_test.moc"
