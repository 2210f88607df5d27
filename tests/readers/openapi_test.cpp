#include "core/import/yaml_reader.h"
#include "tests/support/checks.h"
#include "tests/support/imports.h"
#include "tests/support/scripted_server.h"

namespace kneepoint::test::openapi_test {

class OpenapiTest : public QObject {
    Q_OBJECT

    Importing files_;
    QByteArray shop_ = read_file(source_file("tests/fuzz/inputs/openapi/shop.yaml"));

private slots:
    void only_reading_operations_are_kept_and_no_value_is_made_up() {
        const ImportedPlan result = files_.imported({shop_});
        QCOMPARE(result.plan.scenarios.size(), 3U);
        QCOMPARE(Value(result.plan.variables)["base"].text(), "https://api.shop.test");
        QCOMPARE(request_at(result.plan, 0).url, "${base}/v1/orders?country=no&tag=a%20b&tag=c&ids=1,2");
        QCOMPARE(result.missing, (QStringList{"token", "orders_id", "items_id", "uuid_value"}));
        for (const char* words :
             {"other.yaml#/Id is to another file", "circle", "may change things are left out: 3"}) {
            VERIFY_CONTAINS(told(result), words);
        }
        const RecordingServer server([](const QByteArray&) { return ok_response; });
        VERIFY_CONTAINS(fault_in_trying(files_.imported({shop_}, {.base = server.url()}).plan),
                        "${token} is not known");
        QCOMPARE(server.requests().size(), 0);
    }

    void given_values_choose_the_login_and_fill_the_requests() {
        const RecordingServer server([](const QByteArray&) { return ok_response; });
        const ImportedPlan result = files_.imported(
            {shop_}, {.values = {{"api_key", "k"}, {"orders_id", "a/b"}, {"count", "2"}, {"page", "9"}},
                      .base = server.url(),
                      .also = {"^POST"},
                      .skips_missing = true});
        QCOMPARE(result.missing, QStringList());
        QCOMPARE(fault_in_trying(result.plan), "");
        const QByteArrayList sent = server.requests();
        QCOMPARE(sent.size(), 3);
        VERIFY_CONTAINS(sent[0], "ids=1,2&page=9&api-key=k ");
        VERIFY_CONTAINS(sent[1], "POST /v1/orders?country=de&api-key=k ");
        VERIFY_CONTAINS(sent[1], R"({"$ref": "${x}", "count": 2, "price": 19.90, "parts": []})");
        VERIFY_CONTAINS(sent[2], "GET /v1/orders/a%2Fb?");
    }

    void json_gives_the_same_plan_as_yaml() {
        const Plan plan = files_.imported({shop_}).plan;
        QVERIFY(files_.imported({to_json(parse_yaml(shop_).value()).toUtf8()}).plan == plan);
        QVERIFY(files_.imported({"\xef\xbb\xbf---\r\n" + QByteArray(shop_).replace("\n", "\r\n")}).plan ==
                plan);
    }

    void version_2_has_its_own_words() {
        const QByteArray file = with_quotes(
            R"({`basePath`: `/api`, `securityDefinitions`: {`b`: {`type`: `basic`}}, `security`: [{`b`: []}], `paths`: {`/a`: {
            `get`: {`parameters`: [{`name`: `n`, `in`: `query`, `required`: true, `type`: `array`, `default`: [1, 2]},
                                   {`name`: `X-Id`, `in`: `header`, `required`: true, `type`: `array`, `items`: {`enum`: [`x`]}}]},
            `put`: {`parameters`: [{`name`: `b`, `in`: `body`, `schema`: {`properties`: {`name`: {`type`: `string`}}}}]},
            `post`: {`parameters`: [{`name`: `f`, `in`: `formData`, `required`: true, `default`: 1}]}}}, `swagger`: `2.0`})");
        const ImportedPlan result = files_.imported({file}, {.also = {"."}});
        QCOMPARE(result.missing, (QStringList{"base", "user", "password", "name"}));
        QCOMPARE(request_at(result.plan, 0).url + request_at(result.plan, 0).headers.at(0).value,
                 "${base}/api/a?n=1,2x");
        QCOMPARE(body_text_of(request_at(result.plan, 1)), R"({"name": "${name}"})");
        QVERIFY(std::get<FormBody>(request_at(result.plan, 2).body).fields == (NamedTexts{{"f", "1"}}));
        QCOMPARE(request_at(files_.imported({file}, {.base = "localhost/v2"}).plan, 0).url,
                 "${base}/a?n=1,2");
    }

    void aliases_and_references_that_explode_are_refused() {
        QByteArray aliases = "openapi: 3.0.0\na0: &a0 [x, x]\n";
        QByteArray references = "openapi: 3.0.0\npaths: {/a: {post: {requestBody: {content: "
                                "{application/json: {schema: {$ref: '#/s0'}}}}}}}\n";
        for (int level = 0; level < 40; ++level) {
            aliases += QString("a%2: &a%2 [*a%1, *a%1, *a%1]\n").arg(level).arg(level + 1).toUtf8();
            references += QString("s%1: {allOf: [$ref: '#/s%2', $ref: '#/s%2', $ref: '#/s%2']}\n")
                              .arg(level)
                              .arg(level + 1)
                              .toUtf8();
        }
        VERIFY_CONTAINS(fault_of(files_.attempt({aliases})), "aliases make over a million values");
        VERIFY_CONTAINS(fault_of(files_.attempt({references})), "references make over a million values");
        VERIFY_CONTAINS(fault_of(files_.attempt({"openapi: &a [*a]"})), "refers to itself");
        VERIFY_CONTAINS(fault_of(files_.attempt({"openapi: " + QByteArray(5000, '[')})),
                        "more than 200 deep");
        VERIFY_CONTAINS(fault_of(files_.attempt({"openapi: 3.0.0\npaths:\n\t/a: {}"})), "Line 3");
    }
};

KNEEPOINT_SUITE(OpenapiTest)

} // namespace kneepoint::test::openapi_test

#include "openapi_test.moc"
