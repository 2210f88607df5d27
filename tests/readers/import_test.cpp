#include "core/import/plan_import.h"
#include "core/plan/plan_file.h"
#include "core/protocols/http/message.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>

namespace kneepoint::test::import_test {

namespace {

QString header(const Request& request, const char* name) {
    const auto found =
        std::ranges::find_if(request.headers, [&](const Header& each) { return each.is(name); });
    return found == request.headers.end() ? "(none)" : found->value;
}

ImportedPlan curl(const QString& command) {
    auto imported = import_curl(command, QDir("/plans"));
    if (!imported) {
        qFatal("%s", qPrintable(imported.error().message));
    }
    return *imported;
}

Request only_request(const QString& command) {
    return request_at(curl(command).plan, 0);
}

QStringList urls_of(const Plan& plan) {
    QStringList urls;
    std::ranges::transform(requests_of(plan), std::back_inserter(urls), &Request::url);
    return urls;
}

Profile profile_in(const QJsonValue& points) {
    std::vector<Point> list;
    for (const QJsonValue point : points.toArray()) {
        list.push_back({point[0].toDouble(), point[1].toDouble()});
    }
    return Profile(list);
}

/// With the plan's variables filled in, and no slash after a bare host.
QString plain_url(QString url, const Value::Object& variables = {}) {
    url.replace("${raw:", "${");
    for (const Value::Member& variable : variables) {
        url.replace("${" + variable.name + '}', variable.value.text());
    }
    return url.endsWith('/') ? url.chopped(1) : url;
}

} // namespace

class ImportTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    Result<ImportedPlan> imported(const QByteArray& content, const ImportOptions& options = {}) {
        put_file(folder_.filePath("input"), content);
        return import_plan(folder_.filePath("input"), options);
    }

    static QJsonValue expected(const QString& name) {
        return QJsonDocument::fromJson(read_file(shared_file("files/expected.json")))[name];
    }

    static void add_shared_files(const QString& kind) {
        QTest::addColumn<QString>("name");
        const QStringList names = QDir(shared_file("files/" + kind)).entryList(QDir::Files);
        if (names.isEmpty()) {
            QSKIP("There is no ../shared/files beside the source tree.");
        }
        for (const QString& name : names) {
            QTest::newRow(qPrintable(name)) << kind + '/' + name;
        }
    }

    static void verify_load(const Scenario& scenario, const QJsonValue& load) {
        const Profile shape = profile_in(load["points"]);
        const Profile& curve = curve_of(*scenario.own_load());
        const bool is_one_pass = load["loops"] == 1 && load["ends"] == "loops";
        QCOMPARE(unit_of(*scenario.own_load()) == Unit::Users, load["unit"] == "users" && !is_one_pass);
        if (is_one_pass) {
            QCOMPARE(curve.total_vus(), std::llround(shape.peak()));
            QCOMPARE(curve.duration_s(), shape.duration_s());
            return;
        }
        QCOMPARE(scenario.loops.value_or(-1), load["loops"].toInt(-1));
        for (int sample = 0; sample < 997; ++sample) {
            const double time_s = shape.duration_s() * (sample + 0.37) / 997;
            VERIFY_NEAR(curve.level_at(time_s), shape.level_at(time_s), 0.001);
        }
        if (load["ends"] != "loops") {
            QCOMPARE(curve.duration_s(), shape.duration_s());
        }
    }

private slots:
    void each_browser_and_shell_gives_the_same_request_data() {
        QTest::addColumn<QString>("command");
        for (const char* name : {"chrome-bash", "firefox-bash", "chrome-cmd", "firefox-cmd"}) {
            QTest::newRow(name) << QString(
                read_file(QFINDTESTDATA(QString("../data/curl-%1.txt").arg(name))));
        }
    }

    void each_browser_and_shell_gives_the_same_request() {
        QFETCH(QString, command);
        for (const QString& text : {command, QString(command).replace("\n", "\r\n")}) {
            QVERIFY(is_curl_command(text));
            const ImportedPlan result = curl(text);
            QCOMPARE(result.unsupported, QStringList());
            QCOMPARE(urls_of(result.plan), QStringList{"https://shop.test/a?b[0]=%20&c=1"});
            const Request& request = request_at(result.plan, 0);
            QCOMPARE(request.method, "POST");
            QCOMPARE(body_text_of(request), "{\"it's\":\"100% \\\"é\\\"!\",\n\"p\":\"$${x}^\"}");
            QCOMPARE(request.headers.size(), 2U);
            QCOMPARE(header(request, "Cookie"), "id=7; to=x");
            QVERIFY(check_plan(result.plan) && !result.has_load);
        }
    }

    void data_options_make_the_body_that_curl_sends() {
        Request request = only_request("curl a.test -d a=1 --data-urlencode 'b=x y&z' --data-raw @c");
        QCOMPARE(body_text_of(request), "a=1&b=x+y%26z&@c");
        QCOMPARE(header(request, "Content-Type"), "application/x-www-form-urlencoded");
        request = only_request("curl -G 'a.test/?z=0' -d a=1 -db=2");
        QCOMPARE(request.method + ' ' + request.url + body_text_of(request), "GET a.test/?z=0&a=1&b=2");
        QVERIFY(request.headers.empty());
        request = only_request("curl a.test --json '{}' -H 'accept: text/plain'");
        QCOMPARE(header(request, "Content-Type") + header(request, "Accept"), "application/jsontext/plain");
        request = only_request("curl a.test -XPUT --data-binary @order.bin");
        QCOMPARE(request.method + std::get<FileBody>(request.body).path, "PUT/plans/order.bin");
        request = only_request("curl a.test -F 'note=\"a b\"' -F 'photo=@me.png;type=image/png'");
        QVERIFY(std::get<MultipartBody>(request.body).parts ==
                (std::vector<FormPart>{{"note", "a b"}, {"photo", {}, "/plans/me.png", "image/png"}}));
    }

    void bundled_flags_and_logins_are_read() {
        const ImportedPlan result = curl(
            "$ curl -sSLkIu ann:a:b -A bot -e /from -x proxy.test:3128 --compressed -m 3 https://a.test");
        const Request& request = request_at(result.plan, 0);
        QCOMPARE(result.unsupported, QStringList());
        QVERIFY(request.follow_redirects == true && result.plan.tls.insecure && result.plan.timeout_s == 3);
        QVERIFY(request.auth == (Auth{Auth::Kind::Basic, "ann", "a:b"}));
        QCOMPARE(request.method + ' ' + result.plan.proxy, "HEAD proxy.test:3128");
        QCOMPARE(header(request, "User-Agent") + header(request, "Referer") +
                     header(request, "Accept-Encoding"),
                 "bot/fromgzip, deflate");
        const Request with_login = only_request("curl http://ann:p%40ss@a.test/x@y");
        QCOMPARE(with_login.url + ' ' + with_login.auth.secret, "http://a.test/x@y p@ss");
    }

    void several_commands_become_steps() {
        QCOMPARE(urls_of(curl("curl 'http://a.test/1' ;\ncurl 'http://a.test/2' > out 2>&1 && curl "
                              "http://a.test/3?a&b --next a.test/4")
                             .plan),
                 (QStringList{"http://a.test/1", "http://a.test/2", "http://a.test/3?a&b", "a.test/4"}));
        QCOMPARE(step_count(curl("curl ^\"http://a.test/1^\" &\r\ncurl ^\"http://a.test/2^\"").plan), 2U);
        QCOMPARE(only_request("curl 'http://a.test' \\   -H 'A: 1' \\   -H 'a: 2'").headers.at(0).value,
                 "1, 2");
    }

    void what_curl_would_do_besides_is_listed() {
        const ImportedPlan result =
            curl("curl --new-option five --retry 3 -Z \"http://a.test/$(date +%s)\" -b jar.txt | jq .");
        QCOMPARE(urls_of(result.plan), QStringList{"http://a.test/$(date +%s)"});
        for (const char* name : {"--new-option", "--retry", "-Z", "-b", "jq", "Shell commands"}) {
            VERIFY_CONTAINS(result.unsupported.join('\n'), name);
        }
    }

    void no_curl_option_is_lost_in_silence() {
        QCOMPARE(header(only_request("curl a.test -H 'Connection: close'"), "Connection"), "close");
        for (const char* command : {"curl a.test -H 'User-Agent:'", "curl a.test -A ''"}) {
            QCOMPARE(
                make_message(
                    {.method = "GET", .url = QUrl("http://a.test"), .headers = only_request(command).headers})
                    .bytes.c_str(),
                "GET / HTTP/1.1\r\nHost: a.test\r\nAccept: */*\r\n\r\n");
        }
        QVERIFY(only_request("curl a.test -u a:b -H 'Authorization:'").auth == Auth());
        QCOMPARE(curl("curl --http2 http://a.test").plan.http, Plan().http);
        QCOMPARE(curl("curl --http2 --http1.1 https://a.test").plan.http, Plan().http);
        QCOMPARE(curl("curl --http2 https://a.test").plan.http, HttpVersion::Http2);
        const NamedTexts listed{{"-H 'Transfer-Encoding: chunked'", "Transfer-Encoding"},
                                {"-H 'Expect: 100-continue'", "Expect"},
                                {"-H 'Host:'", "Host"},
                                {"-T a.json -H 'Content-Type:'", "Content-Type"},
                                {"-e ';auto'", ";auto"},
                                {"-d @form.txt", "line breaks"},
                                {"-m 1 --next b.test", "--max-time"}};
        for (const auto& [options, name] : listed) {
            VERIFY_CONTAINS(curl("curl a.test " + options).unsupported.join('\n'), name);
        }
    }

    void a_script_sends_what_bash_and_curl_send_data() {
        QTest::addColumn<QString>("script");
        QTest::newRow("here-document")
            << "N=7\ncurl @/a -H 'Content-Type: application/json' -d @- <<EOF\n{\"a\":\n\"$N \\$x\"}\nEOF\n";
        QTest::newRow("quoted one") << "cat <<-'END' | curl @/a --data-binary @-\n\t$N\n\tb\n\tEND\n";
        QTest::newRow("echo") << "echo '{\"a\":1}' |\n curl @/a -d @-";
        QTest::newRow("printf") << "printf 'a=%s\\n' 1 | curl @/a --data-binary @-";
        QTest::newRow("here-string") << "curl @/a --json @- <<< '{}'";
        QTest::newRow("export")
            << "#!/bin/bash\nset -e\nexport T=abc B=@\ncurl $B/a -H \"Authorization: Bearer ${T}\" -d '$T'";
        QTest::newRow("environment") << "curl \"@/a?w=$WORD\" -d '{\"k\":\"'\"$WORD\"'\"}'";
        QTest::newRow("whole body") << "curl @/a -d \"$PAIRS\"";
        QTest::newRow("lone percent") << "curl '@/a?like=50%&q=a%20b'";
        QTest::newRow("trusted") << "curl --location-trusted -u a:b -H 'X-Tag: 1' @/away";
        QTest::newRow("not trusted") << "curl -L -u a:b @/away";
    }

    void a_script_sends_what_bash_and_curl_send() {
        QFETCH(QString, script);
        const RecordingServer other([](const QByteArray&) { return ok_response; });
        const RecordingServer server([&](const QByteArray& request) {
            return request.contains("/away")
                       ? respond_with({}, "Location: " + other.url("/b").toUtf8() + "\r\n", 302)
                       : ok_response;
        });
        script.replace(QRegularExpression("@(?!-)"), server.url());
        qputenv("WORD", "sesame");
        qputenv("PAIRS", "a=1&b=2");
        qputenv("no_proxy", "*");
        QVERIFY(is_curl_command(script) && output_of("bash", {"-c", script}));
        const ImportedPlan result = curl(script);
        QCOMPARE(result.unsupported, QStringList());
        QVERIFY(!plan_to_json(result.plan, {}).contains("sesame"));
        QCOMPARE(fault_of(try_once(result.plan, {0}, QProcessEnvironment::systemEnvironment(), StopFlag())),
                 "");
        const auto essence = [](const QByteArray& request) {
            QStringList lines = QString(request).replace("%25&", "%&").split("\r\n");
            lines.removeIf([](const QString& each) { return each.startsWith("User-Agent"); });
            lines.sort();
            return lines;
        };
        for (const QByteArrayList& sent : {server.requests(), other.requests()}) {
            QCOMPARE(essence(sent.value(1)), essence(sent.value(0)));
        }
        QCOMPARE(server.requests().size(), 2);
    }

    void a_base_takes_the_tested_site_and_no_other() {
        const auto result = imported("curl https://www.shop.test/a?b=1 -H 'Origin: https://www.shop.test' "
                                     "--resolve www.shop.test:443:10.0.0.1\n"
                                     "curl api.shop.test:81/c\ncurl https://pay.example/d",
                                     {.base = "localhost:3000/"});
        QCOMPARE(urls_of(result->plan), (QStringList{"${base}/a?b=1", "${base}/c", "https://pay.example/d"}));
        QCOMPARE(header(request_at(result->plan, 0), "Origin"), "${base}");
        QCOMPARE(Value(result->plan.variables)["base"].text(), "http://localhost:3000");
        VERIFY_CONTAINS(result->notes.join(' '), "pay.example still go there");
        VERIFY_OK(check_plan(result->plan));
    }

    void a_certificates_passphrase_stays_out_of_the_plan() {
        const ImportedPlan result = curl("curl --cert /keys/me.pem:sesame https://a.test/");
        QCOMPARE(result.plan.tls.cert_file, "/keys/me.pem");
        VERIFY_CONTAINS(result.unsupported.join('\n'), "passphrase");
        QVERIFY(!(result.unsupported + result.notes).join('\n').contains("sesame"));
    }

    void a_broken_command_is_refused_with_its_cause() {
        QVERIFY(!is_curl_command("curl.example.org/a") && !is_curl_command("http://curl.test"));
        VERIFY_CONTAINS(fault_of(import_curl("curl a.test \\\n -H 'A: 1", {})), "line 2 is never closed");
        VERIFY_CONTAINS(fault_of(import_curl("curl a.test -H", {})), "-H has no value");
        VERIFY_CONTAINS(
            fault_of(import_curl("A=xx\n" + QString("A=$A$A\n").repeated(60) + "curl a.test", {})),
            "longer than 16 MB");
        VERIFY_CONTAINS(fault_of(import_curl("curl -v", {})), "no URL");
        VERIFY_CONTAINS(fault_of(import_curl("curl ftp://a.test", {})), "not an HTTP URL");
        VERIFY_CONTAINS(fault_of(import_curl(QString("curl a.test\n").repeated(1001), {})), "more than 1000");
    }

    void a_file_of_another_kind_is_refused_by_name() {
        VERIFY_CONTAINS(fault_of(imported("a,b\n1,2")), "/input: This is not a JMeter plan");
        VERIFY_CONTAINS(fault_of(imported(R"({"log": {}})")), "not a HAR file");
        VERIFY_CONTAINS(fault_of(imported("<testResults/>")), "results, not its plan");
        VERIFY_OK(imported("\xef\xbb\xbf#!/bin/sh\r\ncurl a.test\r\n"));
    }

    void real_recordings_give_their_facts_data() { add_shared_files("har"); }

    void real_recordings_give_their_facts() {
        QFETCH(QString, name);
        const auto result = import_plan(shared_file("files/" + name));
        VERIFY_OK(result);
        VERIFY_OK(check_plan(result->plan));
        QCOMPARE(plan_from_json(plan_to_json(result->plan, {}), {}).value(), result->plan);
        QJsonArray requests;
        QJsonArray bodies;
        for (const Request& request : requests_of(result->plan)) {
            requests << QJsonArray{request.method, plain_url(request.url, result->plan.variables)};
            if (!body_text_of(request).isEmpty()) {
                bodies << QJsonObject{
                    {"mime", header(request, "Content-Type")},
                    {"chars", body_text_of(request).replace("${now:ms}", "1700000000000").size()}};
            }
        }
        QCOMPARE(requests, expected(name)["first_three_by_time"].toArray());
        QCOMPARE(bodies, expected(name)["post_bodies"].toArray());
        QCOMPARE(result->unsupported.size(), name.contains("multipart") ? 1 : 0);
    }

    void real_jmeter_plans_give_their_facts_data() { add_shared_files("jmx"); }

    void real_jmeter_plans_give_their_facts() {
        QFETCH(QString, name);
        const QJsonValue facts = expected(name);
        const auto result = import_plan(shared_file("files/" + name));
        VERIFY_OK(result);
        const Plan& plan = result->plan;
        QVERIFY(plan_from_json(plan_to_json(plan, folder_.path()), folder_.path()) == plan);

        // A variable that a step gives starts as its own reference, and is none of the file's.
        Value::Object variables = plan.variables;
        std::erase_if(variables,
                      [](const Value::Member& each) { return each.value.text() == "$${" + each.name + '}'; });

        const QJsonArray requests = facts["requests"].toArray();
        QCOMPARE(check_plan(plan).has_value(), !requests.isEmpty());
        QCOMPARE(std::ssize(requests_of(plan)) -
                     std::ranges::count(requests_of(plan), QString(), &Request::url),
                 requests.size());
        for (qsizetype i = 0; i < requests.size(); ++i) {
            const Request& request = request_at(plan, i);
            const QJsonValue wanted = requests[i];
            QVERIFY(scenario_of(plan, i).name.startsWith(wanted["group"].toString()));
            QCOMPARE(step_at(plan, i).name + request.method + body_text_of(request),
                     wanted["name"].toString() + wanted["method"].toString() + wanted["body"].toString());
            QCOMPARE(plain_url(request.url, variables), plain_url(wanted["url"].toString()));
            QCOMPARE(std::holds_alternative<MultipartBody>(request.body), wanted["file_upload"].toBool());
        }
        QCOMPARE(Value(variables).to_qt().toObject(), facts["variables"].toObject());

        // A group that only follows a timer has no points, and one with no sampler comes last.
        QJsonArray loads;
        for (const QJsonValue load : facts["load"].toArray()) {
            if (!load["points"].isNull()) {
                loads << load;
            }
        }
        QCOMPARE(std::ssize(plan.scenarios), name.contains("stepping") ? 1 : loads.size());
        for (qsizetype i = 0; i < std::ssize(plan.scenarios); ++i) {
            verify_load(plan.scenarios[i].scenario(), loads[i]);
        }

        // Only elements that are not valid, and samplers that send nothing, are left out.
        QCOMPARE(result->unsupported.size(), name.contains("extractors") ? 2
                                             : name.contains("ultimate") ? 1
                                                                         : 0);
    }
};

KNEEPOINT_SUITE(ImportTest)

} // namespace kneepoint::test::import_test

#include "import_test.moc"
