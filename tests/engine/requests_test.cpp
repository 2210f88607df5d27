#include "core/engine/compiled_plan.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <QTemporaryDir>

namespace kneepoint::test::requests_test {

class RequestsTest : public QObject {
    Q_OBJECT

    /// The cookies of a request, sorted.
    static QByteArrayList cookies_of(const QByteArray& request) {
        QByteArrayList cookies;
        for (const QByteArray& line : request.split('\n')) {
            cookies << (line.startsWith("Cookie: ") ? line.mid(8).trimmed().replace("; ", ";").split(';')
                                                    : QByteArrayList());
        }
        std::ranges::sort(cookies);
        return cookies;
    }

    static QByteArray request_for(const QString& keys) {
        const RecordingServer server([](const QByteArray&) { return ok_response; });
        tried(plan_of("{'profile': {'points': '0:1,1:1'}, 'variables': {'x': 'y'}, 'requests': [{" + keys +
                          "}]}",
                      server.url()));
        return server.requests().value(0);
    }

private slots:
    void cookies_go_where_curl_sends_them_data() {
        QTest::addColumn<QString>("host");
        QTest::addColumn<QString>("path");
        for (const char* host : {"localhost", "127.0.0.1", "www.shop.test"}) {
            for (const char* path : {"/", "/app/next", "/application"}) {
                QTest::addRow("%s%s", host, path) << host << path;
            }
        }
    }

    void cookies_go_where_curl_sends_them() {
        QFETCH(QString, host);
        QFETCH(QString, path);
        QByteArray headers;
        for (const char* cookie :
             {"plain=1", "root=1; Path=/", "app=1; path=/app", "parent=1; Domain=.shop.test; Path=/",
              "foreign=1; Domain=other.test; Path=/", "secure=1; Secure; Path=/",
              "young=1; Max-Age=100; Expires=Thu, 01 Jan 1970 00:00:01 GMT; Path=/",
              "old=1; Max-Age=0; Expires=Fri, 01 Jan 2100 00:00:00 GMT; Path=/", "gone=1; Path=/",
              "gone=; Max-Age=-1; Path=/", "past=1; expires=Mon, 01-Jan-2001 00:00:00 GMT; Path=/",
              "twice=1; Path=/", "twice=2; Path=/", "quoted=\"a b,c\"; Path=/", "empty=; Path=/"}) {
            headers += QByteArray("Set-Cookie: ") + cookie + "\r\n";
        }
        const RecordingServer server([&](const QByteArray& request) {
            return respond_with("", request.contains("/app/in ") ? headers : "");
        });
        QVERIFY(output_of("curl", {"-s", "--noproxy", "*", "-b", "", "-H", "Host: " + host,
                                   server.url("/app/in"), server.url(path)}));
        const std::vector<Header> named{{"Host", host}};
        tried(plan_with(
            {{.url = server.url("/app/in"), .headers = named}, {.url = server.url(path), .headers = named}}));
        QVERIFY(cookies_of(server.requests()[1]).contains("young=1"));
        QCOMPARE(cookies_of(server.requests()[3]).join(' '), cookies_of(server.requests()[1]).join(' '));
    }

    void a_servers_cookie_replaces_a_preset_one() {
        const RecordingServer server([](const QByteArray& request) {
            return request.startsWith("GET /in")
                       ? respond_with(
                             "",
                             "Set-Cookie: sid=new\r\nSet-Cookie: flash=; Max-Age=0\r\nLocation: /home\r\n",
                             302)
                       : ok_response;
        });
        tried(plan_with({{.url = server.url("/in"),
                          .headers = {{"Cookie", "sid=old; theme=dark; flash=hi"}},
                          .follow_redirects = true}}));
        VERIFY_CONTAINS(server.requests()[0], "\r\nCookie: sid=old; theme=dark; flash=hi\r\n");
        VERIFY_CONTAINS(server.requests()[1], "\r\nCookie: theme=dark; sid=new\r\n");
    }

    void a_lone_percent_sign_leaves_the_other_escapes_alone() {
        VERIFY_CONTAINS(request_for("'url': '@/a%2Fb?like=50%&q=a%20b'"), "GET /a%2Fb?like=50%25&q=a%20b ");
        VERIFY_CONTAINS(request_for("'url': '@/100%/a%20b?n=${vu}'"), "GET /100%25/a%20b?n=1 ");
    }

    void a_list_repeats_its_field_and_order_is_kept() {
        const QByteArray request = request_for("'url': '@/', 'headers': {'Zeta': '1', 'Alpha': '2'}, 'form': "
                                               "{'z': 1, 'top': ['a', '${x}'], 'none': [], 'a': 2}");
        VERIFY_CONTAINS(request, "Zeta: 1\r\nAlpha: 2\r\n");
        QVERIFY2(request.endsWith("\r\nz=1&top=a&top=y&a=2"), request);
    }

    void a_file_is_in_memory_once_however_many_steps_and_vus_send_it() {
        const QTemporaryDir folder;
        put_file(folder.filePath("big"), QByteArray(100'000, 'x'));
        const Plan plan =
            plan_of(R"({'profile': {'points': '0:1,1:1'}, 'requests': [{'url': '@', 'body_file': 'big'},
            {'url': '@', 'multipart': [{'name': 'id', 'value': '${uuid}'}, {'name': 'f', 'file': './big'}]}]})",
                    "127.0.0.1:1", folder.path());
        const CompiledPlan compiled = compile_plan(plan, {}, StopFlag()).value();
        Random random;
        const Body whole = compiled.steps[0].message->body;
        const Body form = compiled.steps[1].request.fill({{}, {1, 1, &random}})->body;
        const qint64 file_at = form.start(1000).indexOf("xxxxxxxx");
        QCOMPARE(static_cast<const void*>(form.piece(file_at, form.size_for()).data()),
                 static_cast<const void*>(whole.piece(0, whole.size_for()).data()));
    }

    void a_text_that_variables_blow_up_is_refused() {
        Plan plan = plan_with(
            {{.method = "POST", .url = "127.0.0.1:1", .body = TextBody{QString("${a}").repeated(5000)}}});
        plan.variables = {{"a", QString(999'999, 'x')}};
        VERIFY_CONTAINS(fault_of(compile_plan(plan, {}, StopFlag())), "too long");
    }
};

KNEEPOINT_SUITE(RequestsTest)

} // namespace kneepoint::test::requests_test

#include "requests_test.moc"
