#include "core/engine/transcript.h"
#include "core/plan/plan_file.h"
#include "core/plan/secrets.h"
#include "core/report/summary_json.h"
#include "core/store/run_file.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace kneepoint::test::scenarios_test {

namespace {

QByteArray always_ok(const QByteArray& /*request*/) {
    return ok_response;
}

QByteArray header_of(const QByteArray& request, const QString& name) {
    return QRegularExpression("\r\n" + name + ": ([^\r]*)").match(request).captured(1).toUtf8();
}

QByteArray body_of(const QByteArray& request) {
    return request.mid(request.indexOf("\r\n\r\n") + 4);
}

} // namespace

class ScenariosTest : public QObject {
    Q_OBJECT

private slots:
    void each_vu_carries_its_own_token_and_cookie() {
        std::atomic<int> logins = 0;
        const RecordingServer server([&](const QByteArray& request) {
            if (request.startsWith("POST /login")) {
                const QByteArray id =
                    header_of(request, "Cookie").isEmpty() ? QByteArray::number(++logins) : "shared";
                return respond_with(QByteArray(R"({"auth": {"token": "t%"}})").replace('%', id),
                                    "Set-Cookie: id=" + id + "\r\n");
            }
            return respond_with("", {},
                                header_of(request, "Authorization") ==
                                        "Bearer t" + header_of(request, "Cookie").mid(3)
                                    ? 200
                                    : 401);
        });
        const SharedReport report = run(plan_of(R"({'profile': {'points': '0:50,1:50'}, 'requests': [
            {'url': '@/login', 'method': 'POST', 'think_s': 0.2, 'extract': {'token': {'json': '$.auth.token'}}},
            {'url': '@/orders', 'auth': {'bearer': '${token}'}}]})",
                                                server.url()));
        QCOMPARE(report->run.totals.completed_here.ok(), 50);
        QCOMPARE(logins, 50);
        QCOMPARE(outcomes_of(report->run, {false, 1}).ok(), 50);
        // The think time is no part of it.
        VERIFY_NEAR(report->run.totals.completed_here.ok_latency.mean_ms(),
                    outcomes_of(report->run, {false, 0}).ok_latency.mean_ms() +
                        outcomes_of(report->run, {false, 1}).ok_latency.mean_ms(),
                    0.01);
        QVERIFY(accounts_for_every_vu(report->run));
    }

    void scenarios_share_by_weight_or_follow_their_own_profiles() {
        const RecordingServer server(always_ok);
        const QJsonValue shared =
            summary_json(*run(plan_of(R"({'profile': {'points': '0:100,1:100'}, 'threads': 2, 'scenarios': [
            {'name': 'browse', 'weight': 3, 'requests': [{'url': '@/a'}, {'url': '@/b'}]},
            {'name': 'buy', 'requests': [{'url': '@/c'}]}]})",
                                      server.url())));
        QCOMPARE(shared["scenarios"][0]["ok"].toInt(), 75);
        QCOMPARE(shared["steps"][2]["ok"].toInt(), 25);
        QCOMPARE(shared["steps"][2]["requests_per_s"].toDouble() * 7, shared["requests_per_s"].toDouble());
        QCOMPARE(server.requests("GET /b").size(), 75);

        const SharedReport own = run(plan_of(R"({'scenarios': [
            {'profile': {'points': '0:10,1:10'}, 'loops': 2, 'requests': [{'url': '@/d', 'once': true}, {'url': '@/e'}]},
            {'profile': {'unit': 'users', 'points': '0:4,9:4'}, 'loops': 3,
             'requests': [{'url': '@/f', 'once': true}, {'url': '@/g'}]}]})",
                                             server.url()));
        for (const auto& [start, count] :
             {std::pair("GET /d", 10), {"GET /e", 20}, {"GET /f", 4}, {"GET /g", 12}}) {
            QCOMPARE(server.requests(start).size(), count);
        }
        QVERIFY(accounts_for_every_vu(own->run));
    }

    void loops_keep_the_total_of_users_data() {
        QTest::addColumn<int>("scenarios");
        // Rounding each share would give 9 users, and 12.
        QTest::newRow("three scenarios") << 3;
        QTest::newRow("four scenarios") << 4;
    }

    void loops_keep_the_total_of_users() {
        QFETCH(int, scenarios);
        const RecordingServer server(always_ok);
        const QStringList each(scenarios,
                               "{'loops': 2, 'requests': [{'url': '@/in', 'once': true}, {'url': '@/on'}]}");
        run(plan_of("{'profile': {'unit': 'users', 'points': '0:10,60:10'}, 'threads': 2, 'scenarios': [" +
                        each.join(',') + "]}",
                    server.url()));
        QCOMPARE(server.requests("GET /in").size(), 10);
        QCOMPARE(server.requests("GET /on").size(), 20);
    }

    void weighted_scenarios_share_the_plans_load_beside_one_with_its_own() {
        const RecordingServer server(always_ok);
        run(plan_of(R"({'profile': {'points': '0:40,1:40'}, 'scenarios': [
            {'profile': {'points': '0:7,1:7'}, 'requests': [{'url': '@/own'}]},
            {'weight': 3, 'loops': 2, 'requests': [{'url': '@/most'}]}, {'requests': [{'url': '@/few'}]}]})",
                    server.url()));
        for (const auto& [start, count] : {std::pair("GET /own", 7), {"GET /most", 60}, {"GET /few", 10}}) {
            QCOMPARE(server.requests(start).size(), count);
        }
    }

    void headers_and_fields_are_sent_in_the_plans_order() {
        const RecordingServer server(always_ok);
        tried(plan_of(R"({'profile': {'points': '0:1,1:1'}, 'requests': [
            {'url': '@/', 'headers': {'Zulu': '1', 'Accept': '2', 'Mike': '3'}, 'form': {'z': 1, 'a': 'b c'}}]})",
                      server.url()));
        VERIFY_CONTAINS(server.requests().at(0), "Zulu: 1\r\nAccept: 2\r\nMike: 3\r\n");
        QCOMPARE(body_of(server.requests().at(0)), "z=1&a=b%20c");
    }

    void a_value_stays_text_wherever_it_lands() {
        const QTemporaryDir folder;
        const QString value = "a&b=\"c\"/../?é\r\nX-Evil: 1";
        put_file(folder.filePath("rows.csv"), "Word\n\"" + value.toUtf8().replace('"', "\"\"") + "\"\n");
        put_file(folder.filePath("photo.png"), QByteArray("\x89P\0NG", 5));
        const RecordingServer server(always_ok);
        QCOMPARE(
            tried(
                plan_of(
                    R"({'profile': {'points': '0:1,1:1'}, 'data': {'file': 'rows.csv'}, 'variables': {'base': '@'}, 'requests': [
            {'url': '${base}/p/${word}?q=${word}', 'headers': {'X-Word': '${word}'}, 'auth': {'user': 'u', 'password': '${vu}'}},
            {'url': '@/json', 'method': 'POST', 'body': '{\'in\': \'${word}\', \'bare\': ${word}, \'n\': ${random:7-7}}'},
            {'url': '@/form', 'form': {'w': '${word}'}},
            {'url': '@/parts', 'multipart': [{'name': 'w', 'value': '${word}'}, {'name': 'f', 'file': 'photo.png'}]},
            {'url': '@/file', 'body_file': 'photo.png'}]})",
                    server.url(), folder.path()))
                .fault,
            "");
        const QByteArrayList got = server.requests();
        const QByteArray encoded = QUrl::toPercentEncoding(value);
        QVERIFY2(got[0].startsWith("GET /p/" + encoded + "?q=" + encoded + ' '), got[0]);
        QVERIFY(!got[0].contains("\nX-Evil"));
        QCOMPARE(header_of(got[0], "Authorization"), "Basic " + QByteArray("u:1").toBase64());
        QCOMPARE(QJsonDocument::fromJson(body_of(got[1])).object(),
                 (QJsonObject{{"in", value}, {"bare", value}, {"n", 7}}));
        QCOMPARE(body_of(got[2]), "w=" + encoded);
        QVERIFY(got[3].contains("\r\n\r\n" + value.toUtf8() + "\r\n--") &&
                got[3].contains("filename=\"photo.png\"\r\nContent-Type: image/png"));
        QCOMPARE(body_of(got[4]), read_file(folder.filePath("photo.png")));
    }

    void unknown_variables_and_varying_hosts_are_refused_before_the_run() {
        const RecordingServer server(always_ok);
        for (const auto& [url, cause] : {std::pair("@/${nope}", "${nope} is not known"),
                                         {"${next}/x", "scheme or host"},
                                         {"@${next}", "scheme or host"},
                                         {"@/${env:NOT_SET_ANYWHERE}", "NOT_SET_ANYWHERE"}}) {
            const auto outcome =
                execute_run(plan_of(QString(R"({'profile': {'points': '0:1,1:1'}, 'requests': [
                {'url': '@/', 'extract': {'next': {'header': 'Location'}}}, {'url': '%1'}]})")
                                        .arg(url),
                                    server.url()),
                            {}, StopFlag());
            VERIFY_CONTAINS(fault_of(outcome), cause);
            QCOMPARE(outcome.error().field, "requests[1].url");
        }
        QVERIFY(server.requests().isEmpty());
    }

    void a_redirect_keeps_credentials_from_another_origin() {
        const RecordingServer other(always_ok);
        const RecordingServer server([&](const QByteArray& request) {
            return respond_with(
                "",
                request.startsWith("POST")
                    ? "Location: /home\r\n"
                    : "Location: " + other.url("/away").replace("127.0.0.1", "other.test").toUtf8() +
                          "\r\nSet-Cookie: id=7\r\n",
                302);
        });
        Plan plan = plan_of(
            R"({'profile': {'points': '0:3,1:3'}, 'resolve': {'other.test': '127.0.0.1', '127.0.0.1': '127.0.0.1'}, 'requests': [
            {'url': '@/in', 'form': {'a': 'b'}, 'auth': {'bearer': 'secret'}, 'headers': {'X-Api-Key': 'secret'}}]})",
            server.url());
        QCOMPARE(tried(plan).status, 302);
        plan.follow_redirects = true;
        QCOMPARE(run(plan)->run.totals.completed_here.ok(), 3);
        QCOMPARE(header_of(server.requests("GET /home").at(0), "Authorization"), "Bearer secret");
        QCOMPARE(other.requests("GET /away").size(), 3);
        QVERIFY(!other.requests().join().contains("secret") && !other.requests().join().contains("id=7"));
    }

    void checks_read_a_gzipped_body_over_both_protocols() {
        const Nginx nginx;
        for (const HttpVersion version : {HttpVersion::Http1, HttpVersion::Http2}) {
            Plan plan = plan_for(
                version == HttpVersion::Http1 ? nginx.url("/packed") : nginx.http2_url("/packed"), "0:5,1:5");
            plan.http = version;
            request_at(plan, 0).headers = {{"Accept-Encoding", "gzip, br"}};
            request_at(plan, 0).expect = {.status = {200},
                                          .contains = {"paid"},
                                          .lacks = {"error"},
                                          .matches = {"p.id"},
                                          .json = {{"$['state']", "paid"}}};
            QCOMPARE(tried(plan).content.first_header("Content-Encoding"), "gzip");
            QCOMPARE(run(plan)->run.totals.completed_here.ok(), 5);
            request_at(plan, 0).expect.json[0].second = "due";
            const SharedReport failing = run(plan);
            QCOMPARE(failing->run.totals.completed_here.failures.of(Cause::Check), 5);
            VERIFY_CONTAINS(failing->run.info.examples.at(0).reason, "= due");
            VERIFY_CONTAINS(failing->run.info.examples.at(0).response, "paid");
        }
    }

    void the_set_up_logs_in_for_each_row_and_refreshes() {
        const QTemporaryDir folder;
        put_file(folder.filePath("users.csv"), "user\nann\nbob\ncy\n");
        std::atomic<int> issued = 0;
        const RecordingServer server([&](const QByteArray& request) {
            return respond_with("token=" + body_of(request) +
                                QByteArray::number(issued += request.startsWith("POST") ? 1 : 0));
        });
        const SharedReport report =
            run(plan_of(R"({'profile': {'points': '0:30,2:30'}, 'data': {'file': 'users.csv'},
            'setup': {'per': 'data_row', 'refresh_s': 0.5, 'requests': [
                {'url': '@/login', 'method': 'POST', 'body': '${user}', 'extract': {'token': {'regex': 'token=(\\w+)'}}}]},
            'requests': [{'url': '@/${user}/${token}'}]})",
                        server.url(), folder.path()));
        QCOMPARE(report->run.totals.sent, 60);
        const QByteArrayList bobs = server.requests("GET /bob/bob");
        QCOMPARE(bobs.size(), 20);
        QVERIFY(bobs.first() != bobs.last());
    }

    void a_refresh_reaches_users_who_keep_their_session() {
        std::atomic<int> issued = 0;
        const RecordingServer server([&](const QByteArray& request) {
            const QByteArray id = QByteArray::number(issued += request.startsWith("GET /login") ? 1 : 0);
            return request.startsWith("GET /login")
                       ? respond_with(id, "Set-Cookie: s=" + id + "\r\n")
                       : respond_with("", request.startsWith("GET /first") ? "Set-Cookie: own=1\r\n" : "");
        });
        run(plan_of(R"({'profile': {'unit': 'users', 'points': '0:1,2:1'},
            'setup': {'refresh_s': 0.3, 'requests': [{'url': '@/login', 'extract': {'token': {'regex': '.+'}}}]},
            'requests': [{'url': '@/first', 'once': true}, {'url': '@/use/${token}', 'think_s': 0.1}]})",
                    server.url()));
        const QByteArray last = server.requests("GET /use/").last();
        const QByteArray token = last.mid(9, last.indexOf(" HTTP") - 9);
        QVERIFY(token.toInt() > 1);
        QCOMPARE(header_of(last, "Cookie"), "s=" + token + "; own=1");
    }

    void another_profile_keeps_the_loops() {
        Plan plan = plan_of(
            "{'scenarios': [{'loops': 5, 'profile': {'points': '0:10,2:10'}, 'requests': [{'url': '@/'}]}]}",
            "localhost");
        share_load(plan, RateLoad{profile("0:0,9:90")});
        QCOMPARE(steps_per_vu(plan), 5);
        QCOMPARE(total_profile(plan).total_vus(), 405);
    }

    void secrets_are_hidden_however_they_are_named_or_escaped() {
        for (const char* body :
             {"{\"password\":20241102}", "user[password]=20241102&a=b", "user%5Bpassword%5D=20241102",
              "password_confirmation=20241102", "<w:Password a=\"b\">20241102</w:Password>"}) {
            const QString stored =
                body_text_of(request_at(without_secrets(plan_with({{.body = TextBody{body}}})), 0));
            QVERIFY2(!stored.contains("20241102"), body);
        }
        QCOMPARE(masked("a Sup3r&amp;Sec&#x27;ret b Sup3r\\\\u0026Sec%27ret c", {"Sup3r&Sec'ret"}),
                 "a ••• b ••• c");
    }

    void a_secret_is_hidden_wherever_it_stands_and_whatever_it_is_made_of() {
        const QString part =
            "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\nhunter2\r\n--b--";
        const auto with_chain = [](const Request& request, const QString& proxy = {}) {
            Plan plan = plan_with({request});
            plan.variables = {{"p", "hunter2"}, {"a", "${p}"}};
            plan.proxy = proxy;
            return plan;
        };
        const std::vector<Plan> plans{
            plan_with({{.body = TextBody{part}}}),
            plan_with({{.headers = {{"Referer", "/back?access_token=hunter2"}}}}),
            plan_with({{.body = MultipartBody{{{"meta", "{\"password\": \"hunter2\"}"}}}}}),
            with_chain({.url = "localhost/?token=${p}"}),
            with_chain({.body = TextBody{"{\"password\": \"${p}\"}"}}),
            with_chain({.body = FormBody{{{"password", "${ p }"}}}}),
            with_chain({.auth = {Auth::Kind::Bearer, "", "${a}"}}),
            with_chain({}, "u:${p}@localhost:3128")};
        for (const Plan& plan : plans) {
            const QByteArray stored = plan_to_json(without_secrets(plan), {});
            QVERIFY2(!stored.contains("hunter2"), stored);
            QVERIFY2(secrets_of(plan, {}).contains("hunter2"), stored);
        }
    }

    void a_long_request_is_masked_before_it_is_cut() {
        const QByteArray secret = "abcdefghijklmnop";
        MessageParts request;
        request.body.append(QByteArray(4090, '.') + secret + QByteArray(100, '.'));
        QVERIFY(!text_of(request, {secret}).contains("abc"));
    }

    void a_threshold_in_another_unit_is_refused() {
        for (const char* line : {"min_capacity >= 80%", "p99_ms < 5%", "error_rate < 0.5ms"}) {
            VERIFY_CONTAINS(fault_of(parse_threshold(line)), ", not in ");
        }
        QCOMPARE(parse_threshold("p99_ms < 5 MS").value().limit, 5);
        QCOMPARE(parse_threshold("error_rate < 5%").value().limit, 0.05);
    }

    void a_failed_set_up_sends_no_load() {
        const RecordingServer server(
            [](const QByteArray&) { return respond_with("wrong password", {}, 401); });
        const auto outcome =
            execute_run(plan_of("{'profile': {'points': '0:30,2:30'}, 'setup': {'requests': [{'name': 'Log "
                                "in', 'url': '@/in'}]}, 'requests': [{'url': '@/'}]}",
                                server.url()),
                        {}, StopFlag());
        VERIFY_CONTAINS(fault_of(outcome), "\"Log in\" failed");
        VERIFY_CONTAINS(fault_of(outcome), "401");
        QVERIFY(!fault_of(outcome).contains("wrong password"));
        QCOMPARE(server.requests().size(), 1);
    }

    void no_secret_reaches_the_run_file_even_where_the_server_echoes_it() {
        const QTemporaryDir folder;
        put_file(folder.filePath("users.csv"), "user\nSECRET-cell\n");
        const RecordingServer server([](const QByteArray& request) {
            return request.startsWith("POST /in")
                       ? respond_with(R"({"id": "SECRET-taken"})", "Set-Cookie: s=SECRET-cookie\r\n")
                       : respond_with(request, "Set-Cookie: t=SECRET-new\r\n", 500);
        });
        RunOptions options{.store_path = folder.filePath("run.kneepoint")};
        options.environment.insert("KEY", "SECRET env/+");
        run(plan_of(
                R"({'profile': {'points': '0:5,1:5'}, 'data': {'file': 'users.csv'}, 'variables': {'api_key': 'SECRET-variable'}, 'requests': [
            {'url': '@/in', 'form': {'password': 'SECRET-form'}, 'extract': {'id': {'json': '$.id'}}},
            {'url': '@/${id}?u=${user}&k=${env:KEY}&token=SECRET-query', 'method': 'PUT', 'auth': {'user': 'u', 'password': 'SECRET-basic'},
             'headers': {'X-A': '${api_key}'}, 'body': '{\'password\': \'SECRET-json\'}'}]})",
                server.url(), folder.path()),
            options);
        const Run stored = load_run(options.store_path).value();
        VERIFY_CONTAINS(stored.info.examples.at(0).response, "PUT /");
        QVERIFY2(!read_file(options.store_path).contains("SECRET"),
                 qPrintable(stored.info.examples.at(0).response));
        QVERIFY(!read_file(options.store_path).contains(QByteArray("u:SECRET-basic").toBase64()));
    }

    void a_proxy_gets_whole_urls_and_tunnels() {
        const RecordingServer proxy([](const QByteArray& request) {
            return request.startsWith("CONNECT") ? respond_with("", {}, 407) : ok_response;
        });
        Plan plan = plan_for("http://shop.test/cart?x=1", "0:4,1:4");
        plan.proxy = proxy.url().replace("//", "//me:pw@");
        QCOMPARE(run(plan)->run.totals.completed_here.ok(), 4);
        QCOMPARE(header_of(proxy.requests("GET http://shop.test/cart?x=1 ").at(3), "Proxy-Authorization"),
                 "Basic " + QByteArray("me:pw").toBase64());
        request_at(plan, 0).url = "https://shop.test/";
        const TriedRequest refused = tried(plan);
        VERIFY_CONTAINS(refused.fault, "HTTP 407");
        QCOMPARE(proxy.requests("CONNECT shop.test:443 ").size(), 1);
    }

    void every_key_survives_saving() {
        const Plan plan = plan_of(
            R"({'warmup_s': 1, 'proxy': 'p:1', 'follow_redirects': true, 'variables': {'b': '1', 'a': '2'}, 'data': {'file': 'd.csv', 'columns': ['x']},
            'setup': {'per': 'data_row', 'refresh_s': 5, 'requests': [{'url': '@/in', 'form': [['z', '1'], ['a', '2']]}]},
            'thresholds': {'p99_ms': [200, {'limit': 50, 'step': 'one', 'from_s': 1, 'to_s': 2, 'abort': true}], 'min_capacity': 4},
            'scenarios': [{'name': 's', 'loops': 2, 'profile': {'unit': 'users', 'points': '0:1,5:9'}, 'requests': [
                {'name': 'one', 'url': '@/', 'once': true, 'follow_redirects': false, 'extract': {'e': {'regex': 'a(b)', 'default': ''}}},
                {'url': '@/', 'multipart': [{'name': 'f', 'file': 'f.png'}], 'expect': {'status': [201], 'json': {'$.a': 1}}}]}]})",
            "http://localhost", "/plans");
        VERIFY_OK(check_plan(plan));
        QCOMPARE(plan_from_json(plan_to_json(plan, QDir("/plans")), QDir("/plans")).value(), plan);
    }
};

KNEEPOINT_SUITE(ScenariosTest)

} // namespace kneepoint::test::scenarios_test

#include "core/plan/mean_vu.h"
#include "scenarios_test.moc"
