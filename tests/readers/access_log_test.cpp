#include "core/import/access_log/log_line.h"
#include "tests/support/checks.h"
#include "tests/support/imports.h"
#include "tests/support/servers.h"

namespace kneepoint::test::access_log_test {

namespace {

/// 30 December 2026, 09:00 UTC.
constexpr qint64 start_s = 1'798'621'200;

QByteArray line(qint64 second, const QByteArray& request, int status = 200) {
    const QDateTime time = QDateTime::fromSecsSinceEpoch(start_s + second, Qt::UTC);
    return "192.0.2.7 - - [" + QLocale::c().toString(time, "dd/MMM/yyyy:HH:mm:ss +0000").toLatin1() + "] \"" +
           request + " HTTP/1.1\" " + QByteArray::number(status) + " 5 \"-\" \"curl/8\"\n";
}

QString mix_of(const Plan& plan) {
    QStringList parts;
    for (const Node& scenario : plan.scenarios) {
        parts << scenario.name + ' ' + QString::number(scenario.scenario().weight());
    }
    return parts.join(", ");
}

} // namespace

class AccessLogTest : public QObject {
    Q_OBJECT

    Importing files_;

private slots:
    void each_format_gives_the_same_request_data() {
        QTest::addColumn<QByteArray>("text");
        const auto row = [](const char* name, const char* text) { QTest::newRow(name) << with_quotes(text); };
        row("common", R"(::1 - ann [30/Dec/2026:10:00:00 +0100] `GET /a?q=\`\xc3\xa9 HTTP/1.0` 200 -)");
        row("nginx",
            R"(192.0.2.7 - - [30/Dec/2026:04:00:02 -0500] `GET /a?q=\x22\xC3\xA9 HTTP/2.0` 200 5 `-` `a \x22b\x22 1.000` `-` 2.100 2.099)");
        row("named time",
            R"(192.0.2.7 - - [2026-12-30T09:00:03+00:00] `GET /a?q=%22%C3%A9 HTTP/1.1` 200 5 `-` `-` uct=`0.001` rt=3.000)");
        row("virtual host",
            R"(shop.test:80 192.0.2.7 - - [30/dec/2026:09:00:00 +0000] `GET /a?q=%22%C3%A9 HTTP/1.1` 200 5 `-` `-` 2100000)");
        row("container",
            R"(web-1  | 192.0.2.7 - - [30/Dec/2026:09:00:00 +0000] `GET http://shop.test/a?q=%22%C3%A9 HTTP/1.1` 200 5)");
        row("json",
            R"({`time_local`:`30/Dec/2026:09:00:00 +0000`,`request`:`GET /a?q=\`\u00e9 HTTP/1.1`,`status`:`200`})");
        row("json in parts",
            R"({ `msec`: 1798621201.100, `request_time`: 0.5, `method`: `GET`, `uri`: `/a`, `args`: `q=\x22%C3%A9`, `status`: 200 })");
        row("json with both",
            R"({`@timestamp`: `2026-12-30T09:00:00Z`, `uri`: `/index.php`, `request`: {`request_uri`: `/a?q=%22%C3%A9`, `method`: `GET`}, `status`: 200})");
    }

    void each_format_gives_the_same_request() {
        QFETCH(QByteArray, text);
        access_log::LineParser parser;
        const auto read = parser.parse(text.constData());
        QVERIFY(read && read->method == "GET" && read->status == 200);
        QCOMPARE(read->time_s, start_s);
        QCOMPARE(QByteArrayView(read->target).toByteArray(), "/a?q=%22%C3%A9");
    }

    void urls_are_grouped_and_what_is_left_out_is_stated() {
        QByteArray log = "A title\n\n";
        for (int i = 0; i < 100; ++i) {
            const QByteArray number = QByteArray::number(i);
            log += line(0, "GET /items/" + number + "?a=1") + line(0, "GET /items/7", 304) +
                   line(0, "GET /v2/blog/post-" + QByteArray(1 + i, 'x')) + line(0, "POST /orders") +
                   (i < 50 ? line(0, "GET /") : line(0, "GET /s/" + number + ".css")) +
                   line(0,
                        std::array{"GET /healthz", "GET /logout", "GET /in?access_token=CANARY", "GET /.env",
                                   "\\x16\\x03"}
                            .at(i % 5),
                        i % 5 > 2 ? 404 : 200);
        }
        const ImportedPlan result = files_.imported({log + line(0, "HEAD /")});
        QCOMPARE(mix_of(result.plan),
                 "GET /items/{id} 200, GET /v2/blog/{name} 100, GET static files 50, GET / 50, HEAD / 1");
        QCOMPARE(request_at(result.plan, 0).expect.status, std::vector{200});
        QCOMPARE(read_file(result.plan.data.at(0).file).count("/items/7\n"), 100);
        for (const char* words :
             {"16.6% of the requests (100): methods other than GET", "(20): health checks",
              "(20): requests that were not proper", "1 of its 602 lines", "401 of the log's 601 requests",
              "33.3% are left out"}) {
            VERIFY_CONTAINS(told(result), words);
        }
        QCOMPARE(result.missing, QStringList("base"));
        QVERIFY(std::ranges::none_of(result.files,
                                     [](const MadeFile& each) { return each.content.contains("CANARY"); }));
        QCOMPARE(files_.imported({log}, {.only = {"blog"}, .also = {"health"}}).plan.expected_rate, 120);
    }

    void rotated_parts_give_the_shape_and_the_busiest_second() {
        QByteArray earlier = line(-start_s + 5, "GET /");
        QByteArray later;
        for (int second = 0; second < 20; ++second) {
            (second < 10 ? earlier : later)
                .prepend(line(second, "GET /")
                             .repeated(second == 12  ? 9
                                       : second == 5 ? 0
                                                     : 2));
        }
        const QByteArrayList parts{
            later.replace("\n", "\r\n").chopped(2), output_of("gzip", {}, earlier).value(), {}};
        const ImportedPlan result = files_.imported(parts);
        QCOMPARE(curve_of(result.plan.load), profile("0:2,5:2,5:0,6:0,6:2,12:2,12:9,13:9,13:2,20:2"));
        QCOMPARE(result.plan.expected_rate, 9);
        QCOMPARE(result.plan.expected_name(), "the peak of 30 Dec 2026");
        VERIFY_CONTAINS(told(result), "far from all others: 1");

        const Plan shorter = files_.imported(parts, {.seconds = 2, .scale = 10}).plan;
        QCOMPARE(curve_of(shorter.load), profile("0:18,1:18,1:27,2:27"));
        QCOMPARE(shorter.expected_rate, 9);
        VERIFY_CONTAINS(told(files_.imported({parts[0], parts[1].chopped(9)})), "cut short");
    }

    void what_is_risky_is_left_out_and_the_peak_says_so() {
        QByteArray log =
            line(0, "GET /cancelled-flights?q=delete").repeated(3) + line(0, "GET /cancelled-flights", 301);
        for (const char* target :
             {"/p;jsessionid=CANARY123", "/reset-password/9f8e7d6c5b4a39281706",
              "/n?next=%2Fa%3Ftoken%3DCANARY", "/orders/5/cancel", "/u?action=deleteUser", "/logout.php"}) {
            log += line(0, QByteArray("GET ") + target);
        }
        const Plan plan = files_.imported({log}).plan;
        QCOMPARE(mix_of(plan), "GET /cancelled-flights 3, Redirects 1");
        QCOMPARE(request_at(plan, 0).expect.status, std::vector{200});
        QCOMPARE(plan.expected_name(), "the replayed 40% of the peak of 30 Dec 2026");
        VERIFY_CONTAINS(fault_of(files_.attempt({log, output_of("gzip", {}, log).value()})),
                        "the same lines");
    }

    void the_templates_of_a_long_log_come_from_all_of_it() {
        const QByteArray log = line(0, "GET /early").repeated(51'000) + line(1, "GET /late").repeated(2000);
        QCOMPARE(mix_of(files_.imported({log}).plan), "GET /early 51000, GET /late 2000");
    }

    void only_one_host_of_a_shared_log_is_replayed() {
        const QByteArray log = ("www.shop.test:80 " + line(0, "GET /a")).repeated(2) + "shop.test:443 " +
                               line(0, "GET /a") + "wiki.test:80 " + line(0, "GET /b");
        QCOMPARE(mix_of(files_.imported({log}).plan), "GET /a 3");
        QCOMPARE(mix_of(files_.imported({log}, {.hosts = {"wiki.test"}}).plan), "GET /b 1");
        VERIFY_CONTAINS(fault_of(files_.attempt({line(0, "POST /a")})), "no GET or HEAD");
    }

    void a_replay_of_nginx_s_log_gives_nginx_the_same_traffic() {
        Nginx nginx;
        const QStringList odd{"/shop/1?q=a%20b,c", "/shop/2?x=%2F&y=$%7Bz%7D", "/shop/3;v=1?e=%C3%A9+"};
        for (const QString& target : odd + QStringList(6, "/home")) {
            output_of("curl", {"--silent", "--noproxy", "*", nginx.url(target)});
        }
        nginx.take_log();
        Plan plan = files_.imported({read_file(nginx.combined_log())}, {.base = nginx.url("")}).plan;
        plan.load = RateLoad{profile("0:300,1:300")};
        QCOMPARE(run(plan)->run.totals.completed_here.ok(), 300);
        QMap<QString, int> counts;
        for (const QByteArray& logged : nginx.take_log()) {
            ++counts[logged.split(' ')[Nginx::Target]];
        }
        QCOMPARE(counts.take("/home"), 200);
        QCOMPARE(counts.keys(), odd);
    }
};

KNEEPOINT_SUITE(AccessLogTest)

} // namespace kneepoint::test::access_log_test

#include "access_log_test.moc"
