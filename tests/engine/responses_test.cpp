#include "core/protocols/http/http1_parser.h"
#include "core/report/summary_json.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <QThread>

namespace kneepoint::test::responses_test {

class ResponsesTest : public QObject {
    Q_OBJECT

    /// Why one request with these keys fails on this response. Empty if it does not.
    static QString fault_on(const QByteArray& response, const QString& keys) {
        const ScriptedServer server(response);
        return tried(plan_of("{'profile': {'points': '0:1,1:1'}, 'requests': [{'url': '@', " + keys + "}]}",
                             server.url()))
            .fault;
    }

    static QJsonObject errors_on(const ScriptedServer& server, const QString& keys = "'name': 'x'") {
        return summary_json(*run(
            plan_of("{'profile': {'points': '0:10,0.1:10'}, 'requests': [{'url': '@', " + keys + "}]}",
                    server.url())))["errors"]
            .toObject();
    }

private slots:
    void what_curl_accepts_is_accepted_data() {
        QTest::addColumn<QByteArray>("response");
        const auto add = [](const char* name, const QByteArray& response) {
            QTest::newRow(name) << response;
        };
        add("bare LF", "HTTP/1.1 200 OK\nContent-Length: 2\n\nok");
        add("mixed line ends", "HTTP/1.1 200 OK\r\nA: b\nContent-Length: 2\r\n\nok");
        add("nothing after the status", "HTTP/1.1 200\r\nContent-Length: 2\r\n\r\nok");
        add("a reason in Latin-1", "HTTP/1.1 200 Gr\xfc\xdf\r\nContent-Length: 2\r\n\r\nok");
        add("odd header names",
            "HTTP/1.1 200 OK\r\nX (y) : 1\r\nZ\xc3\xa9: \x01\r\nContent-Length:2  \r\n\r\nok");
        add("a folded header", "HTTP/1.1 200 OK\r\nA: b\r\n  c\r\nContent-Length: 2\r\n\r\nok");
        add("one length twice", "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 2\r\n\r\nok");
        add("chunks and a length",
            "HTTP/1.1 200 OK\r\nContent-Length: 9\r\nTransfer-Encoding: Chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n");
        add("chunks with LF and padding",
            "HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n01  \no\n1;a=b\nk\n0\n\n");
    }

    void what_curl_accepts_is_accepted() {
        QFETCH(QByteArray, response);
        const ScriptedServer server(response);
        QCOMPARE(output_of("curl", {"-sf", "--noproxy", "*", server.url()}), "ok");
        const TriedRequest ours = tried(plan_for(server.url(), "0:1,1:1"));
        QCOMPARE(ours.fault + ours.content.body, "ok");

        Response copy;
        Http1Parser parser;
        parser.expect_response(false, &copy);
        for (qsizetype i = 0; i < response.size(); ++i) {
            QCOMPARE(parser.feed({response.data() + i, 1}), i + 1 < response.size()
                                                                ? Http1Parser::Progress::NeedsMore
                                                                : Http1Parser::Progress::Complete);
        }
        QCOMPARE(copy.body, "ok");
    }

    void a_refused_response_says_what_was_wrong() {
        for (const auto& [response, reason] : std::vector<std::pair<QByteArray, QString>>{
                 {"SSH-2.0-OpenSSH\r\n", "starts with \"SSH-2.0-OpenSSH"},
                 {"HTTP/1.1 OK\r\n\r\n", "no status"},
                 {"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 3\r\n\r\nok", "both 2 and 3"},
                 {"HTTP/1.1 200 OK\r\nContent-Length: -2\r\n\r\nok", "not a number"},
                 {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n<html>\r\n",
                  "does not start with its size"},
                 {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nok\r\n0\r\n\r\n",
                  "longer than its stated size"},
                 {"HTTP/1.1 200 OK\r\nA: " + QByteArray(300000, 'x'), "larger than 256 KB"}}) {
            VERIFY_CONTAINS(fault_on(response, "'name': 'x'"), reason);
        }
    }

    void a_body_that_a_reset_cuts_short_is_not_ok() {
        const ScriptedServer server([](Peer& peer) {
            peer.read_request();
            peer.write("HTTP/1.1 200 OK\r\n\r\nhalf of it");
            peer.abort();
        });
        QVERIFY(!output_of("curl", {"-s", "--noproxy", "*", server.url()}));
        QCOMPARE(errors_on(server), QJsonObject({{"reset", 1}}));
    }

    void a_grpc_status_other_than_zero_is_a_failure() {
        QCOMPARE(errors_on(ScriptedServer(respond_with("", "grpc-status: 14\r\n"))),
                 QJsonObject({{"grpc_14", 1}}));
        QCOMPARE(errors_on(ScriptedServer(respond_with("", "grpc-status: 0\r\n"))), QJsonObject());
    }

    void every_content_encoding_is_unpacked() {
        const QByteArray start = R"({"a": ")" + QByteArray(100000, 'x') + "\", ";
        const QByteArray end = R"("state": "paid"})";
        const auto packed = [](const char* program, const QByteArray& text) {
            return output_of(program, {"-c"}, text).value();
        };
        const QByteArray zlib = qCompress(start + end).mid(4);
        for (const auto& [coding, body] : std::vector<std::pair<QByteArray, QByteArray>>{
                 {"gzip", packed("gzip", start + end)},
                 {"X-Gzip", packed("gzip", start) + packed("gzip", end)},
                 {"deflate", zlib},
                 {"deflate", zlib.mid(2).chopped(4)},
                 {"br", packed("brotli", start + end)},
                 {"zstd", packed("zstd", start) + packed("zstd", end)},
                 {"gzip, br", packed("brotli", packed("gzip", start + end))}}) {
            const QByteArray header = "Content-Encoding: " + coding + "\r\n";
            const QString check = "'expect': {'json': {'$.state': 'paid'}}";
            QCOMPARE(coding + fault_on(respond_with(body, header), check), coding);
            VERIFY_CONTAINS(fault_on(respond_with(body.chopped(3), header), check), "damaged");
        }
        const ScriptedServer bomb(
            respond_with(packed("zstd", QByteArray(20 << 20, 0)), "Content-Encoding: zstd\r\n"));
        QCOMPARE(errors_on(bomb, "'expect': {'lacks': 'x'}"), QJsonObject({{"unchecked", 1}}));
    }

    void text_is_read_in_its_declared_charset() {
        for (const auto& [type, body] : std::vector<std::pair<QByteArray, QByteArray>>{
                 {"text/plain; charset=ISO-8859-1", "St\xf6rung \x80"},
                 {"text/plain;charset=\"iso-8859-15\"", "St\xf6rung \xa4"},
                 {"text/html", "<meta charset=\"windows-1252\">St\xf6rung \x80"},
                 {"application/xml", "<?xml version=\"1.0\" encoding=\"ISO-8859-15\"?>St\xf6rung \xa4"},
                 {"text/plain; charset=utf-16",
                  QByteArray::fromHex("fffe53007400f600720075006e0067002000ac20")},
                 {"application/json", "{\"html\": \"<meta charset=koi8-r>Störung €\"}"}}) {
            const QByteArray response = respond_with(body, "Content-Type: " + type + "\r\n");
            QCOMPARE(type + fault_on(response, "'expect': {'contains': 'Störung €', 'matches': 'ö.+€'}"),
                     type);
            VERIFY_CONTAINS(fault_on(response, "'expect': {'lacks': 'Störung'}"), "contains");
        }
    }

    void a_pattern_that_is_given_up_on_is_no_mismatch() {
        const QByteArray page = "<p>" + QByteArray("word \n").repeated(20'000) + "</p>";
        QCOMPARE(fault_on(respond_with(page), R"('expect': {'matches': '<p>(.|\\n)*</p>'})"), "");
        const ScriptedServer server(respond_with(QByteArray(60, 'a') + "cb"));
        QCOMPARE(errors_on(server, "'expect': {'matches': '^(a|aa)+b'}"), QJsonObject({{"unchecked", 1}}));
        QCOMPARE(errors_on(server, "'extract': {'x': {'regex': '^(a|aa)+b', 'default': ''}}"),
                 QJsonObject({{"unchecked", 1}}));
    }

    void numbers_keep_their_text_and_are_checked_by_value() {
        const QByteArray numbers =
            "[19.90,12345678901234567890,0.12345678901234567891,1000000.0,1e21,0.00001]";
        const RecordingServer server([&](const QByteArray&) {
            return respond_with(R"({"all": )" + numbers + R"(, "o": {"b": 1, "a": 2.0}})");
        });
        const TriedRequest last =
            tried(plan_of(R"({'profile': {'points': '0:1,1:1'}, 'variables': {'price': 10.50}, 'requests': [
            {'url': '@/', 'extract': {'all': {'json': '$.all'}, 'first': {'json': '$.all[0]'}},
             'expect': {'json': {'$.all[0]': 19.9, '$.all[1]': 12345678901234567890, '$.all[3]': 1e6, '$.o': {'a': 2, 'b': 1}}}},
            {'method': 'POST', 'url': '@/', 'body': '${first} ${all} ${price}', 'expect': {'json': {'$.all[1]': 12345678901234567891}}}]})",
                          server.url()));
        QVERIFY2(server.requests("POST").value(0).endsWith("\r\n19.90 " + numbers + " 10.50"),
                 qPrintable(last.fault));
        VERIFY_CONTAINS(last.fault, "does not have $.all[1]");
    }

    void kept_responses_share_a_limit_on_memory() {
        const QByteArray megabyte(1 << 20, 'x');
        std::optional<ResponseMemory> others(std::in_place);
        QVERIFY(others->add(ResponseMemory::limit_bytes - megabyte.size() / 2));
        const ScriptedServer server(respond_with(megabyte));
        QCOMPARE(errors_on(server, "'expect': {'lacks': 'y'}"), QJsonObject({{"unchecked", 1}}));
        others.reset();
        QCOMPARE(errors_on(server, "'expect': {'lacks': 'y'}"), QJsonObject());
    }
};

KNEEPOINT_SUITE(ResponsesTest)

} // namespace kneepoint::test::responses_test

#include "responses_test.moc"
