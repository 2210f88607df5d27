#include "core/cluster/bundle.h"
#include "core/engine/grpc_schemas.h"
#include "core/plan/plan_file.h"
#include "core/protocols/grpc/framing.h"
#include "core/report/summary_json.h"
#include "tests/support/checks.h"
#include "tests/support/imports.h"
#include "tests/support/protocol_servers.h"

#include <QJsonArray>

namespace kneepoint::test::grpc_test {

namespace {

QString protos() {
    return source_file("tests/data/servers/protos");
}

Plan call_plan(const QString& origin, const QString& steps, const QString& more = {}) {
    return plan_of("{'profile': {'points': '0:40,1:40'}, " + more + "'requests': [" + steps + "]}", origin,
                   protos());
}

} // namespace

class GrpcTest : public QObject {
    Q_OBJECT

    PythonServer server_{"grpc_shop.py"};

    Plan shop_plan(const QString& steps, const QString& more = {}) const {
        return call_plan(server_.url("/shop.v1.Shop"), steps, more);
    }

private slots:
    void a_call_is_judged_by_what_the_server_did_data() {
        QTest::addColumn<QString>("step");
        QTest::addColumn<QString>("fault");
        const auto row = [](const char* name, const QString& method, const QString& keys,
                            const QString& fault = {}) {
            QTest::newRow(name) << "{'grpc': '@/" + method + "', " + keys + '}' << fault;
        };
        row("both spellings, defaults and 64 bits", "Get",
            "'message': {'item_id': 9007199254740993}, 'expect': {'json': {'$.itemId': '9007199254740993', "
            "'$.in_baskets': 0, '$.state': 'IN_STOCK'}}");
        row("metadata, the deadline and a trailer", "Get",
            "'metadata': {'X-Title': 'Mug ${vu}'}, 'timeout_s': 700, 'expect': {'json': {'$.title': 'Mug 1', "
            "'$.tags[0]': 'deadline 7'}, 'headers': {'x-cost': '7'}}");
        row("a value", "Get", "'message': {'itemId': '${vu}'}, 'expect': {'json': {'$.item_id': 1}}");
        row("a value of another type", "Get", "'message': {'itemId': '${uuid}'}",
            "A request was not sent. The message is no shop.v1.Query");
        row("a mistyped field", "Get", "'message': {'item': '${vu}'}", "item");
        row("a list for one", "Get", "'message': [{}]", "not a list");
        row("no such method", "Got", "'message': {}", "There are: shop.v1.Shop/Add");
        row("an error", "Get", "'message': {'fail': 8}", "gRPC 8 RESOURCE_EXHAUSTED. 100% full");
        row("an expected error", "Get", "'message': {'fail': 5}, 'expect': {'status': [0, 5]}");
        row("an unexpected success", "Get", "'expect': {'status': 5}", "status 0 is not");
        row("a reply in many frames", "Get",
            "'message': {'titleBytes': 300000}, 'expect': {'matches': 'x{60000}'}");
        row("a reply past the limit", "Get", "'message': {'titleBytes': 17000000}", "larger than 16 MB");
        row("a stream", "List",
            "'message': {'count': 3, 'itemId': 4}, 'expect': {'json': {'$[2].item_id': 4}}");
        row("an empty stream", "List", "'expect': {'matches': '^..$'}");
        row("an error after messages", "List", "'message': {'count': 2, 'fail': 14}", "gRPC 14 UNAVAILABLE");
        row("an endless stream", "List", "'message': {'count': -1, 'waitS': 0.01}, 'stream': {'events': 3}");
        row("an end that never comes", "List", "'message': {'count': 2}, 'stream': {'until': 'SOLD_OUT'}",
            "ended early");
        row("a stream that stalls", "List",
            "'message': {'count': 1, 'waitS': 2}, 'stream': {'silence_s': 0.2}", "did not begin within 200");
        row("a stream of ours", "Add",
            "'message': [{'inBaskets': 2}, {'inBaskets': 5}], 'expect': {'json': {'$.total': 7}}");
        row("both ways", "Echo",
            "'message': [{'added': '2020-01-02T03:04:05Z'}, {'state': 'SOLD_OUT'}], 'stream': {'until': "
            "'SOLD_OUT'}, 'expect': {'json': {'$[0].added': '2020-01-02T03:04:05Z'}}");
    }

    void a_call_is_judged_by_what_the_server_did() {
        QFETCH(QString, step);
        QFETCH(QString, fault);
        for (const QString& source : {step, "{'proto': 'shop/v1/shop.proto', " + step.mid(1)}) {
            const Plan plan = shop_plan(source);
            QVERIFY(plan_from_json(plan_to_json(plan, protos()), protos()) == plan);
            const QString found = fault_in_trying(plan);
            QVERIFY2(fault.isEmpty() ? found.isEmpty() : found.contains(fault), qPrintable(found));
        }
    }

    void failures_have_their_codes_and_streams_their_figures_over_tls() {
        Plan plan = call_plan("https://" + server_.tls_address() + "/shop.v1.Shop",
                              "{'grpc': '@/List', 'message': {'count': 3, 'waitS': 0.02}}, {'grpc': '@/Get', "
                              "'message': {'fail': 14}, 'retry': {'times': 1}}",
                              "'thresholds': {'p50_ms': {'limit': 5, 'of': 'event_gap_ms'}}, ");
        plan.tls.ca_file = server_.certificate();
        const SharedReport report = run(plan);
        const QJsonValue summary = summary_json(*report);
        QVERIFY(accounts_for_every_vu(report->run));
        QCOMPARE(summary["steps"][0]["ok"], 40);
        QCOMPARE(summary["steps"][0]["metrics"]["events"], 120);
        QVERIFY(summary["steps"][0]["metrics"]["first_event_ms"]["min"].toDouble() >= 20);
        QCOMPARE(outcomes_of(report->run, {false, 1}).failures.of(grpc_cause(14)), 80);
        QVERIFY(QJsonDocument(summary.toObject()).toJson().contains("\"grpc_14\": 40"));
    }

    void etcd_counts_the_same_calls() {
        const Etcd etcd;
        const Run ran =
            run(call_plan(etcd.url("/etcdserverpb"),
                          "{'grpc': '@.KV/Put', 'proto': 'etcd.proto', 'message': {'key': 'a2V5', 'value': "
                          "'dmFsdWU='}},"
                          "{'grpc': '@.KV/Range', 'proto': 'etcd.proto', 'message': {'key': 'a2V5'}, "
                          "'extract': {'v': {'json': '$.kvs[0].value'}}},"
                          "{'grpc': '@.KV/Range', 'proto': 'etcd.proto', 'message': {'key': '${v}'}, "
                          "'expect': {'json': {'$.count': 0}}},"
                          "{'grpc': '@.Watch/Watch', 'proto': 'etcd.proto', 'message': {'create_request': "
                          "{'key': 'a2V5'}}, 'stream': {'until': 'created.:true'}}"))
                ->run;
        QCOMPARE(ran.totals.completed_here.ok(), 40);
        QCOMPARE(etcd.calls_handled("Put"), 40);
        QCOMPARE(etcd.calls_handled("Range"), 80);
        VERIFY_CONTAINS(fault_in_trying(call_plan(etcd.url(), "{'grpc': '@etcdserverpb.KV/Put'}")),
                        "does not offer reflection");
    }

    void a_page_is_no_reply() {
        const Nginx nginx;
        const auto fault_at = [](const QString& origin) {
            return fault_in_trying(
                call_plan(origin, "{'grpc': '@shop.v1.Shop/Get', 'proto': 'shop/v1/shop.proto'}"));
        };
        VERIFY_CONTAINS(fault_at(nginx.http2_url()), "The response is not gRPC.");
        VERIFY_CONTAINS(fault_at(nginx.url()), "did not respond in gRPC");
    }

    void a_schema_may_be_a_descriptor_set_and_travels_to_agents_as_one() {
        const QTemporaryDir folder;
        const QString set = folder.filePath("shop.pb");
        QVERIFY(
            output_of("protoc", {"-I" + protos(), "--include_imports", "-o" + set, "shop/v1/shop.proto"}));
        QCOMPARE(fault_in_trying(shop_plan("{'grpc': '@/Get', 'proto': '" + set + "'}")), "");
        QProcessEnvironment environment;
        const auto unpacked = cluster::unpack(
            cluster::pack(shop_plan("{'grpc': '@/Get', 'proto': 'shop/v1/shop.proto'}"), {}).value(),
            folder.path(), environment);
        VERIFY_OK(unpacked);
        QCOMPARE(fault_in_trying(*unpacked), "");
    }

    void a_faulty_file_gets_a_message_that_names_the_cause() {
        const QTemporaryDir folder;
        const auto fault_with = [&](const QString& name, const QByteArray& content,
                                    const QString& more = {}) {
            put_file(folder.filePath(name), content);
            return fault_in_trying(
                shop_plan("{'grpc': '@/Get', 'proto': '" + folder.filePath(name) + "'" + more + '}'));
        };
        const QByteArray shop = read_file(protos() + "/shop/v1/shop.proto");
        VERIFY_CONTAINS(fault_with("a.proto", shop), "These imports were not found: shop/v1/item.proto");
        QCOMPARE(fault_with("a.proto", "\xef\xbb\xbf" + QByteArray(shop).replace("\n", "\r\n"),
                            ", 'import_paths': '.'"),
                 "");
        VERIFY_CONTAINS(fault_with("a.proto", "syntax = \"proto3\";\nmessage A { int32 a }"),
                        "a.proto, line 2");
        VERIFY_CONTAINS(fault_with("a.proto", "import \"a.proto\";"), "imports itself");
        VERIFY_CONTAINS(fault_with("a.txt", shop), "no descriptor set");
    }

    void the_editor_gets_methods_and_messages_that_the_server_takes() {
        Plan plan = shop_plan("{'grpc': '@/'}");
        const auto schema = schema_of_step(plan, step_at(plan, 0).id, {}, StopFlag());
        VERIFY_OK(schema);
        QCOMPARE(schema->methods().size(), 5);
        VERIFY_CONTAINS(schema->method("shop.v1.Shop/Add")->example(), "\"state\": \"IN_STOCK\"");
        for (const QString& method : schema->methods()) {
            request_at(plan, 0).url = server_.url('/' + method);
            request_at(plan, 0).body = TextBody{schema->method(method)->example()};
            QCOMPARE(fault_in_trying(plan), "");
        }
    }

    void messages_are_found_wherever_their_bytes_are_split() {
        const std::string bytes =
            QByteArray::fromHex("0000000002 6162 0000000000 0000000001 63 0000").toStdString();
        for (std::size_t size = 1; size <= bytes.size(); ++size) {
            GrpcFrames frames;
            std::string found;
            for (std::size_t at = 0; at < bytes.size(); at += size) {
                frames.feed(bytes.substr(at, size), [&](std::string_view message) {
                    found.append(message).append("|");
                    return true;
                });
            }
            QCOMPARE(found, "ab||c|");
            QVERIFY(frames.is_within_message());
        }
    }
};

KNEEPOINT_SUITE(GrpcTest)

} // namespace kneepoint::test::grpc_test

#include "grpc_test.moc"
