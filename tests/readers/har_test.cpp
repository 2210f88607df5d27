#include "core/plan/checks_json.h"
#include "core/plan/reach.h"
#include "tests/support/checks.h"
#include "tests/support/imports.h"
#include "tests/support/scripted_server.h"

#include <QJsonArray>
#include <QJsonObject>

namespace kneepoint::test::har_test {

namespace {

struct Visit {
    QString url;
    double start_s = 0;
    QString type = "application/json";
    int status = 200;
    NamedTexts headers;
    /// Makes it a POST.
    QString body;
    NamedTexts response_headers;
    QString response;
    double time_s = 0.02;
    QJsonObject more;
};

QByteArray har_of(const std::vector<Visit>& visits) {
    const auto listed = [](const NamedTexts& headers) {
        QJsonArray list;
        for (const auto& [name, value] : headers) {
            list << QJsonObject{{"name", name}, {"value", value}};
        }
        return list;
    };
    QJsonArray entries;
    for (const Visit& visit : visits) {
        QJsonObject request{{"method", visit.body.isEmpty() ? "GET" : "POST"},
                            {"url", visit.url},
                            {"headers", listed(visit.headers)}};
        if (!visit.body.isEmpty()) {
            request["postData"] =
                QJsonObject{{"mimeType", visit.body.startsWith('{') ? "application/json"
                                                                    : "application/x-www-form-urlencoded"},
                            {"text", visit.body}};
        }
        QJsonObject entry = visit.more;
        entry["startedDateTime"] =
            QDateTime::fromMSecsSinceEpoch(1'700'000'000'000 + std::llround(visit.start_s * 1e3), Qt::UTC)
                .toString(Qt::ISODateWithMs);
        entry["time"] = 1e3 * visit.time_s;
        entry["request"] = request;
        entry["response"] =
            QJsonObject{{"status", visit.status},
                        {"headers", listed(visit.response_headers)},
                        {"content", QJsonObject{{"mimeType", visit.type}, {"text", visit.response}}}};
        entries << entry;
    }
    return QJsonDocument(QJsonObject{{"log", QJsonObject{{"entries", entries}}}}).toJson();
}

/// Groups in braces, and steps in parallel in brackets.
QString outline_of(const std::vector<Node>& steps) {
    QStringList parts;
    for (const Node& step : steps) {
        parts << (step.is_request()
                      ? step.request().url +
                            (step.children.empty() ? "" : " <" + outline_of(step.children) + '>') +
                            (step.request().think.max_s > 0 ? " +" + text_of(step.request().think) : "")
                  : step.as<Pause>() != nullptr ? '+' + text_of(step.as<Pause>()->length)
                  : step.as<Group>() != nullptr ? '{' + outline_of(step.children) + '}'
                                                : '[' + outline_of(step.children) + ']');
    }
    return parts.join(' ').remove("${base}");
}

QString outline_of(const Plan& plan) {
    return outline_of(plan.scenarios.front().children);
}

/// An application at `app`, whose users sign in at `provider`.
std::vector<Visit> single_sign_on(const QString& app, const QString& provider) {
    const QString authorize = provider + "/authorize?response_type=code&state=s7Kq92LmX&redirect_uri=" +
                              QUrl::toPercentEncoding(app + "/cb");
    const QString callback = app + "/cb?code=c81JdP0w3&state=s7Kq92LmX";
    return {{app + "/", 0, "", 302, {}, {}, {{"Location", authorize}}},
            {authorize, 0.03, "text/html"},
            {provider + "/login", 3, "", 302, {}, "user=ann&password=Sesame-1", {{"Location", callback}}},
            {callback,
             3.03,
             "",
             302,
             {},
             {},
             {{"Location", "/home"}, {"Set-Cookie", "sid=a1b2c3d4e5f6; Path=/"}}},
            {app + "/home", 3.06, "text/html", 200, {{"Cookie", "sid=a1b2c3d4e5f6; theme=dark"}}}};
}

} // namespace

class HarTest : public QObject {
    Q_OBJECT

    Importing files_;

    ImportedPlan imported(const std::vector<Visit>& visits, const ImportOptions& options = {}) {
        return files_.imported({har_of(visits)}, options);
    }

private slots:
    void a_recorded_message_awaits_its_reply_and_no_pushed_message_data() {
        QTest::addColumn<QByteArrayList>("frames");
        QTest::addColumn<QByteArray>("awaited");
        const auto row = [](const char* name, const QByteArrayList& frames, const QByteArray& awaited) {
            QTest::newRow(name) << frames << with_quotes(awaited);
        };
        row("ticks before", {"<{`type`:`tick`}", ">{`type`:`find`}", "<{`type`:`tick`}", "<{`type`:`found`}"},
            "{`json`:{`$.type`:`found`}}");
        row("ticks after", {">find a", "<tick 1", "<found a", "<tick 2"}, R"({`matches`:[`^found\\b`]})");
        row("Socket.IO", {">421[`order`]", "<42[`news`]", "<431[1]"},
            R"({`matches`:[`^431(?!\\d)`,`^431\\[`]})");
        row("Phoenix",
            {">[`3`,`4`,`a`,`join`,{}]", "<[null,null,`a`,`diff`,{}]", "<[`3`,`4`,`a`,`phx_reply`,{}]"},
            "{`json`:{`$[3]`:`phx_reply`,`$[1]`:`4`}}");
        row("SignalR",
            {">{`type`:1,`invocationId`:`0`}\x1e", "<{`type`:1}\x1e", "<{`type`:3,`invocationId`:`0`}\x1e"},
            R"({`contains`:[`\`type\`:3`,`\`invocationId\`:\`0\``]})");
        row("no kind", {"<{`type`:`tick`}", ">[1]", "<{`type`:`tick`}", "<[2]"}, R"({`lacks`:[`\`tick\``]})");
        row("only ticks", {"<tick", ">find", "<tick"}, "null");
    }

    void a_recorded_message_awaits_its_reply_and_no_pushed_message() {
        QFETCH(QByteArrayList, frames);
        QFETCH(QByteArray, awaited);
        QJsonArray messages;
        for (const QByteArray& frame : frames) {
            messages << QJsonObject{{"type", frame[0] == '>' ? "send" : "receive"},
                                    {"data", QString(with_quotes(frame.mid(1)))}};
        }
        const Plan plan =
            Importing()
                .imported({har_of(
                    {{.url = "ws://a.test/", .status = 101, .more = {{"_webSocketMessages", messages}}}})})
                .plan;
        const std::optional<Expect> await = load_requests(plan).back()->request().message.await;
        QCOMPARE(to_json(await ? write_expect(*await) : Value()), awaited);
    }

    void a_websocket_brings_its_messages_with_their_replies_and_values() {
        QJsonArray frames;
        for (const auto& [time_s, type, text] : std::vector<std::tuple<double, QString, QByteArray>>{
                 {0.11, "receive", "{`type`:`welcome`,`session`:`Zx81kQ72mPa0`}"},
                 {0.12, "send", "{`type`:`join`,`id`:1,`session`:`Zx81kQ72mPa0`,`ticket`:`Tk93Hd71Ls0w`}"},
                 {0.13, "receive", "{`type`:`price`}"},
                 {0.14, "receive", "{`type`:`joined`,`id`:1}"},
                 {1, "receive", "ping"},
                 {1, "send", "pong"},
                 {3, "receive", "{`type`:`price`}"},
                 {4.14, "send", "{`type`:`buy`,`note`:`${x}`}"},
                 {4.15, "receive", "{`type`:`price`}"},
                 {4.16, "receive", "{`type`:`bought`}"}}) {
            frames << QJsonObject{{"type", type},
                                  {"time", 1'700'000'000 + time_s},
                                  {"opcode", 1},
                                  {"data", QString(with_quotes(text))}};
        }
        const ImportedPlan imported = Importing().imported(
            {har_of({{.url = "https://app.test/ticket", .response = R"({"ticket": "Tk93Hd71Ls0w"})"},
                     {.url = "wss://app.test/live",
                      .start_s = 0.1,
                      .status = 101,
                      .headers = {{"Upgrade", "websocket"},
                                  {"Sec-WebSocket-Key", "a2V5"},
                                  {"Sec-WebSocket-Protocol", "shop"}},
                      .time_s = 9,
                      .more = {{"_webSocketMessages", frames}}},
                     {"https://app.test/basket", 2.14},
                     {.url = "https://app.test/next", .start_s = 6.16, .type = "text/html"}})});
        const Plan& plan = imported.plan;
        const Node& socket = step_at(plan, 1);
        QCOMPARE(socket.request().url, "${base}/live");
        QVERIFY(socket.request().headers == std::vector<Header>({{"Sec-WebSocket-Protocol", "shop"}}));
        QVERIFY(socket.request().socket.replies == NamedTexts({{"ping", "pong"}}));
        QCOMPARE(socket.children.size(), 4);
        QCOMPARE(request_at(plan, 2).extract.at(0).expression, "$.session");
        QCOMPARE(body_text_of(request_at(plan, 3)),
                 with_quotes("{`type`:`join`,`id`:1,`session`:`${session}`,`ticket`:`${ticket}`}"));
        QVERIFY(request_at(plan, 3).message.await.value().json ==
                NamedTexts({{"$.type", "joined"}, {"$.id", "1"}}));
        QCOMPARE(request_at(plan, 4).url, "${base}/basket");
        VERIFY_CONTAINS(body_text_of(request_at(plan, 5)), "$${x}");
        QVERIFY(request_at(plan, 5).message.await.value().json == NamedTexts({{"$.type", "bought"}}));
        QCOMPARE(request_at(plan, 5).think.max_s, 2);
        QCOMPARE(socket_around(plan, step_at(plan, 6).id), nullptr);
    }

    void a_recording_gives_its_site_in_pages_with_pauses_and_overlaps() {
        const std::vector<Visit> visits{{"https://api.shop.co.uk/cart", 3},
                                        {"https://www.shop.co.uk/old", 0, "", 302},
                                        {"https://www.shop.co.uk/", 0.03, "text/html"},
                                        {"https://www.shop.co.uk/app.js?v=1", 0.06, "", 304},
                                        {"https://www.shop.co.uk/logo", 0.06, "image/png"},
                                        {"https://ads.co.uk/track", 0.5},
                                        {"wss://api.shop.co.uk/live", 1, "", 101},
                                        {"https://api.shop.co.uk/me", 3.01, "", 401},
                                        {"https://www.shop.co.uk/help", 5.03, "text/html", 304}};
        const ImportedPlan result = imported(visits);
        QCOMPARE(outline_of(result.plan),
                 "{/old / +0.95 ${base_2}/live <+2 [${base_2}/cart ${base_2}/me] +2>} {/help}");
        QCOMPARE(Value(result.plan.variables).text(),
                 R"({"base":"https://www.shop.co.uk","base_2":"https://api.shop.co.uk"})");
        for (const auto& [step, status] : {std::pair(0, 302), {1, 200}, {3, 200}, {4, 401}, {5, 200}}) {
            QCOMPARE(request_at(result.plan, step).expect.status, std::vector{status});
        }
        VERIFY_CONTAINS(told(result), "WebSocket /live has no messages");
        VERIFY_CONTAINS(told(result), "https://api.shop.co.uk. That is the variable base_2");
        QVERIFY(result.hosts.size() == 3 && result.hosts[0].requests == 3 && result.hosts[0].chosen &&
                !result.hosts[1].chosen);

        QCOMPARE(step_count(imported(visits, {.keep_assets = true}).plan), 8U);
        QCOMPARE(reach_of(imported(visits, {.hosts = {"ADS.co.uk"}}).plan).hosts, QStringList{"ads.co.uk"});
        QCOMPARE(reach_of(imported(visits, {.base = "localhost:1"}).plan).hosts, QStringList{"localhost:1"});
        QCOMPARE(outline_of(imported(visits, {.only = {"/(me|cart|help)"}, .except = {"CART"}}).plan),
                 "${base_2}/me +2 {/help}");
        VERIFY_CONTAINS(fault_of(files_.attempt({har_of(visits)}, {.hosts = {"shop.test"}})),
                        "Choose among: www.shop.co.uk");
    }

    void recorded_headers_are_those_of_the_request_alone() {
        const std::vector<Visit> visits{{.url = "http://a.test/${x}",
                                         .headers = {{":path", "/"},
                                                     {"Host", "a.test"},
                                                     {"Connection", "close"},
                                                     {"cookie", "a=1"},
                                                     {"cookie", "b=2"},
                                                     {"X-Tag", "${y}"},
                                                     {"x-tag", "z"},
                                                     {"Origin", "http://a.test"}}}};
        const Request request = request_at(imported(visits).plan, 0);
        QCOMPARE(request.url, "${base}/$${x}");
        QVERIFY(request.headers == (std::vector<Header>{{"X-Tag", "$${y}, z"}, {"Origin", "${base}"}}));
        QCOMPARE(request_at(imported(visits, {.keep_cookies = true}).plan, 0).headers.back().value,
                 "a=1; b=2");
        VERIFY_CONTAINS(fault_of(files_.attempt({har_of(std::vector<Visit>(1001, {"http://a.test/"}))})),
                        "at most 1,000");
    }

    void streams_long_polls_and_cached_responses_hold_nothing_up() {
        const ImportedPlan result = imported(
            {{"http://a.test/", 0, "text/html"},
             {.url = "http://a.test/events", .start_s = 0.03, .type = "text/event-stream", .time_s = 30},
             {.url = "http://a.test/poll", .start_s = 0.03, .time_s = 9},
             {.url = "http://a.test/old", .start_s = 0.04, .more = {{"_fetchType", "Disk Cache"}}},
             {.url = "http://a.test/report", .start_s = 5.02, .time_s = 8}});
        QCOMPARE(outline_of(result.plan), "{/ +5 /report}");
        QCOMPARE(request_at(result.plan, 1).timeout_s, 24);
        VERIFY_CONTAINS(told(result), "GET /poll is left out");
    }

    // The second server gives other values in the same places. OLD stands for one as the response has
    // it, and the second request must carry the new one.
    void a_value_is_taken_from_where_the_browser_took_it_data() {
        for (const char* column : {"head", "body", "old", "fresh", "recorded", "replayed"}) {
            QTest::addColumn<QString>(column);
        }
        const auto row = [](const char* name, const QStringList& cells) {
            QTestData& data = QTest::newRow(name);
            for (const QString& cell : cells) {
                data << cell;
            }
        };
        row("hidden field", {"", R"(<form><input type=hidden name="_csrf" value="OLD"></form>)",
                             "Zm9v&#x2B;Y1mFy/w==", "a&#x2B;b&amp;", "_csrf=Zm9v%2BY1mFy%2Fw%3D%3D&a=1",
                             "_csrf=a%2Bb%26&a=1"});
        row("meta tag", {"", R"(<head><meta name="csrf-token" content="OLD">)", "q8Zr4TnB1x", "fresh",
                         "X-CSRF-Token: q8Zr4TnB1x", "X-CSRF-Token: fresh"});
        row("bearer",
            {"", R"({"auth": {"access token": "OLD"}})", "eyJhbGciOiJIUzI1.eyJzdWIiOiIx.c2ln", "a.b.c",
             "Authorization: Bearer eyJhbGciOiJIUzI1.eyJzdWIiOiIx.c2ln", "Authorization: Bearer a.b.c"});
        row("cookie", {"Set-Cookie: XSRF-TOKEN=OLD; Path=/", "", "ab12Cd34ef%3D", "x%2By%3D",
                       "X-XSRF-TOKEN: ab12Cd34ef=", "X-XSRF-TOKEN: x+y="});
        row("header", {"ETag: OLD", "", "\"5d8c72a5edda\"", "W/\"1\"", "If-Match: \"5d8c72a5edda\"",
                       "If-Match: W/\"1\""});
        row("location", {"Location: /next?a=1&state=OLD", "", "k3Jd92hXa1", "b%2Bc",
                         "/next?a=1&state=k3Jd92hXa1", "/next?a=1&state=b%2Bc"});
        row("location's path", {"Location: /orders/OLD", "", "7", "812", "/orders/7/pay", "/orders/812/pay"});
        row("script", {"", "<script>app = {a: 'x', csrfToken: 'OLD'};</script>", "Ab3dE6gH9k", "Z-9_z",
                       "X-Csrf: Ab3dE6gH9k", "X-Csrf: Z-9_z"});
        row("escaped script", {"", R"(<script>go("key", "OLD")</script>)", R"(Ab3\/dE6gH9k)", R"(a\u002Bb)",
                               R"({"k":"Ab3/dE6gH9k"})", R"({"k":"a+b"})"});
        row("small id", {"", R"({"id": OLD, "count": 2})", "2", "31", R"({"orderId":2,"quantity":2})",
                         R"({"orderId":31,"quantity":2})"});
        row("id in a list", {"", R"({"items": [{"id": 4}, {"id": OLD}]})", "5", "66", "/orders/5?page=5",
                             "/orders/66?page=5"});
        row("link", {"", R"(<a href="/orders/4">a</a><a href="/orders/OLD">b</a>)", "5", "66",
                     "/orders/5.json", "/orders/66.json"});
        row("within a query", {"", R"({"cart": "OLD"})", "3f2a9c1e-77b0-4e0a-9d55-0c1b2a3d4e5f", "n",
                               R"({"query":"{ cart(id: \"3f2a9c1e-77b0-4e0a-9d55-0c1b2a3d4e5f\") }"})",
                               R"({"query":"{ cart(id: \"n\") }"})"});
        row("within a URL", {"", R"({"redirect": "/a/issues/OLD"})", "31", "7",
                             "to=%2Fa%2Fissues%2F31%3Fpage%3D31", "to=%2Fa%2Fissues%2F7%3Fpage%3D31"});
        row("a GraphQL variable",
            {"", R"({"data": {"createOrder": {"order": {"id": "OLD"}}}})", "1", "22",
             R"({"query":"mutation PayOrder","variables":{"id":"1"}})", R"("variables":{"id":"22"})"});
        row("a GraphQL argument", {"", R"({"data": {"add": {"id": OLD}}})", "19", "22",
                                   R"({"query":"{ note(id: 19) { text } }"})", "note(id: 22)"});
        row("a list of ids", {"", R"({"id": OLD})", "17", "22", "/orders?ids=17,17", "/orders?ids=22,22"});
        row("a person", {"", R"({"user": {"id": OLD}})", "1", "22", R"({"owner":1})", R"({"owner":22})"});
        row("a radio button",
            {"", "<input type=radio name=card value=OLD>", "707", "9", "card=707&a=b", "card=9&a=b"});
        row("a filled field",
            {"", R"(<input name=display value="OLD"><input type=submit name=do value=save>)", "Ann A",
             "Bob B", "display=Ann+A&do=save", "display=Bob%20B&do=save"});
        row("xml", {"", "<s><ticket>OLD</ticket></s>", "T9x81Kd02", "u1", "ticket=T9x81Kd02", "ticket=u1"});
        row("only by chance", {"", R"({"user": {"id": OLD}, "state": "open"})", "1", "9",
                               "/items/1?page=1&state=open", "/items/1?page=1&state=open"});
    }

    void a_value_is_taken_from_where_the_browser_took_it() {
        QFETCH(QString, head);
        QFETCH(QString, body);
        QFETCH(QString, old);
        QFETCH(QString, fresh);
        QFETCH(QString, recorded);
        QFETCH(QString, replayed);
        const auto header_in = [](const QString& line) {
            return NamedTexts{{line.section(": ", 0, 0), line.section(": ", 1)}};
        };
        const bool is_header = recorded.contains(QRegularExpression("^[\\w-]+: "));
        const bool is_path = recorded.startsWith('/');
        const RecordingServer server([&](const QByteArray&) {
            return respond_with(QString(body).replace("OLD", fresh).toUtf8(),
                                head.isEmpty() ? "" : QString(head).replace("OLD", fresh).toUtf8() + "\r\n");
        });
        const ImportedPlan result =
            imported({{"http://a.test/orders",
                       0,
                       "",
                       200,
                       {},
                       {},
                       head.isEmpty() ? NamedTexts() : header_in(QString(head).replace("OLD", old)),
                       QString(body).replace("OLD", old)},
                      {"http://a.test" + (is_path ? recorded : "/next"), 0.01, "", 200,
                       is_header ? header_in(recorded) : NamedTexts(), is_header || is_path ? "" : recorded}},
                     {.base = server.url()});
        QCOMPARE(fault_in_trying(result.plan), "");
        VERIFY_CONTAINS(server.requests().join(), replayed);
        QCOMPARE(result.correlations.size(), recorded == replayed ? 0U : 1U);
        QCOMPARE(result.unresolved.size(), recorded == replayed ? 1 : 0);
    }

    void a_failure_with_the_recorded_status_still_fails_data() {
        for (const char* column : {"sent", "good", "bad"}) {
            QTest::addColumn<QString>(column);
        }
        QTest::newRow("another page") << "a=1"
                                      << "/thanks/7"
                                      << "/checkout?error=db";
        QTest::newRow("another query") << "a=1"
                                       << "/checkout?done=1"
                                       << "/checkout?error=db";
        QTest::newRow("GraphQL") << R"({"query": "mutation { pay }"})"
                                 << R"({"data": {"pay": 1}})"
                                 << R"({"data": null, "errors": [{}]})";
        QTest::newRow("a flag") << R"({"user": "ann", "password": "a"})"
                                << R"({"success": true})"
                                << R"({"success": false})";
    }

    void a_failure_with_the_recorded_status_still_fails() {
        QFETCH(QString, sent);
        QFETCH(QString, good);
        QFETCH(QString, bad);
        const int status = good.startsWith('/') ? 302 : 200;
        for (const QString& response : {good, bad}) {
            const ScriptedServer server(
                respond_with(response.toUtf8(), "Location: " + response.toUtf8() + "\r\n", status));
            const Plan plan =
                imported({{"http://a.test/checkout", 0, "", status, {}, sent, {{"Location", good}}, good}},
                         {.base = server.url("")})
                    .plan;
            QCOMPARE(fault_in_trying(plan).isEmpty(), response == good);
        }
    }

    void a_login_within_graphql_leaves_the_plan_too() {
        const Plan plan =
            imported(
                {{.url = "http://a.test/graphql",
                  .body = R"({"query":"mutation{login(email:\"ann@x.test\",password:\"Sesame-1\"){ok}}"})"}})
                .plan;
        QCOMPARE(read_file(plan.data.at(0).file), "email,password\nann@x.test,Sesame-1\n");
        QVERIFY(!read_file(files_.path("plan.json")).contains("Sesame"));
        QCOMPARE(step_at(plan, 0).name, "POST /graphql login");
    }

    void a_new_thing_is_taken_from_where_it_was_made_and_not_from_a_list() {
        const ImportedPlan result =
            imported({{"http://a.test/carts", 0, "", 201, {}, R"({"productId": 1})", {}, R"({"id": 1})"},
                      {"http://a.test/carts", 0.03, "", 200, {}, {}, {}, R"([{"id": 1}])"},
                      {"http://a.test/carts/1", 0.06}});
        QCOMPARE(result.correlations.size(), 1U);
        QCOMPARE(result.correlations[0].from, "POST /carts");
        QCOMPARE(step_at(result.plan, 2).name, "GET /carts/{cart_id}");
    }

    void what_has_no_source_is_listed_and_no_credential_is_in_the_plan() {
        const QString uuid = "3f2a9c1e-77b0-4e0a-9d55-0c1b2a3d4e5f";
        const ImportedPlan result =
            imported({{"http://a.test/me?_=1700000000005&sig2=9f8e7d6c5b4a",
                       0,
                       "",
                       401,
                       {{"Authorization", "Bearer CANARY"}, {"Idempotency-Key", uuid}}},
                      {"http://a.test/pay?device=0b1d2f3a4c5e",
                       0.03,
                       "",
                       200,
                       {{"Authorization", "Basic " + QByteArray("ann:CANARY2").toBase64()}}}});
        const QByteArray file = read_file(files_.path("plan.json"));
        QVERIFY(!file.contains("CANARY") && !file.contains(uuid.toUtf8()) &&
                !told(result).contains("CANARY"));
        QVERIFY(file.contains("_=${now:ms}") && file.contains("${uuid}"));
        VERIFY_CONTAINS(told(result), "GET /pay: the field device. It is sent as recorded.");
        QVERIFY(request_at(result.plan, 0).expect.status.empty());
        VERIFY_CONTAINS(read_file(result.plan.data.at(0).file), "ann,CANARY2");
        QVERIFY(!(QFile::permissions(result.plan.data[0].file) & (QFile::ReadGroup | QFile::ReadOther)));
    }

    void another_user_signs_in_from_the_data_file_and_a_wrong_password_fails() {
        const RecordingServer server([](const QByteArray& request) {
            return respond_with({},
                                request.contains("login=bob&password=a%26b") ? "Set-Cookie: sid=1\r\n" : "");
        });
        const std::vector<Visit> visits{{"http://a.test/login",
                                         0,
                                         "",
                                         200,
                                         {},
                                         "login=ann&password=p%40ss",
                                         {{"Set-Cookie", "sid=a1b2c3d4e5"}}},
                                        {"http://a.test/users/ann", 0.03},
                                        {"http://a.test/ann/rocket", 0.06}};
        const Plan plan = imported(visits, {.base = server.url()}).plan;
        const QString users = plan.data.at(0).file;
        QCOMPARE(read_file(users), "login,password\nann,p@ss\n");
        VERIFY_CONTAINS(fault_in_trying(plan), "Set-Cookie");
        put_file(users, "login,password\nbob,a&b\n");
        QCOMPARE(fault_in_trying(plan), "");
        QVERIFY(server.requests("GET /users/bob ").size() == 1 &&
                server.requests("GET /ann/rocket ").size() == 1);
        // Importing again leaves the edited file alone.
        QVERIFY(imported(visits).plan.data.at(0).file != users && read_file(users).contains("bob"));
    }

    void single_sign_on_aims_no_load_at_the_provider_data() {
        QTest::addColumn<QString>("app");
        QTest::addColumn<QString>("provider");
        QTest::newRow("another site") << "app.mine.test"
                                      << "login.idp.test";
        QTest::newRow("the same site") << "app.mine.test"
                                       << "auth.mine.test";
        QTest::newRow("another port") << "localhost:3000"
                                      << "localhost:8080";
    }

    void single_sign_on_aims_no_load_at_the_provider() {
        QFETCH(QString, app);
        QFETCH(QString, provider);
        std::vector<Visit> visits = single_sign_on("http://" + app, "http://" + provider);
        const ImportedPlan result = imported(visits);
        QCOMPARE(reach_of(result.plan).hosts, QStringList(app));
        QCOMPARE(outline_of(result.plan), "{/home}");
        QCOMPARE(request_at(result.plan, 0).headers.at(0).value, "sid=${sid}");
        VERIFY_CONTAINS(told(result), "Single sign-on at " + provider);

        const Plan both = imported(visits, {.hosts = {app, provider}}).plan;
        QCOMPARE(outline_of(both), "{/home}");
        QVERIFY(requests_in(both.setup).size() == 4 && both.setup.setup().per_data_row);
        QCOMPARE(requests_in(both.setup).back()->request().url,
                 "${base}/cb?code=${raw:code}&state=${raw:state}");

        visits.erase(visits.begin());
        QCOMPARE(reach_of(imported(visits).plan).hosts, QStringList(app));
        visits.resize(2);
        VERIFY_CONTAINS(fault_of(files_.attempt({har_of(visits)})), "never leaves the identity provider");
    }

    void the_first_site_is_the_tested_one_even_if_it_redirects_at_once() {
        const std::vector<Visit> visits{{"https://short.test/x", 0, "", 301},
                                        {"https://app.test/", 0.03, "text/html", 302},
                                        {"https://other.test/in", 0.06, "text/html"},
                                        {"https://app.test/home", 3, "text/html"}};
        QCOMPARE(reach_of(imported(visits).plan).hosts, QStringList("app.test"));
    }
};

KNEEPOINT_SUITE(HarTest)

} // namespace kneepoint::test::har_test

#include "har_test.moc"
