#include "core/plan/plan_file.h"
#include "core/plan/secrets.h"
#include "core/plan/shapes.h"
#include "core/plan/stroke.h"
#include "tests/support/checks.h"

#include <QStringEncoder>
#include <QTemporaryDir>

namespace kneepoint::test::plan_test {

class PlanTest : public QObject {
    Q_OBJECT

    const QString smallest =
        R"({"requests": [{"url": "localhost:8080/é"}], "profile": {"points": [[0, 0], [60, 500]]}})";
    QTemporaryDir folder;

    Result<Plan> load(const QByteArray& bytes) {
        put_file(folder.filePath("plan.json"), bytes);
        return load_plan(folder.filePath("plan.json"));
    }

private slots:
    void profiles_read_as_people_type_them() {
        for (const char* text : {"0:0,60:500", " 0:0, 60:500 ", "0:0 60:500", "0 : 0; 60 : 500;",
                                 "0s:0,1m:500", "0ms:0,0.5min30S:500"}) {
            QCOMPARE(profile(text), Profile({{0, 0}, {60, 500}}));
        }
    }

    void a_bad_profile_names_its_point() {
        for (const char* text :
             {"0:0,60:-5", "10:0,5:100", "0:0,inf:5", "0:0,60:nan", "0:0,1e9:5", "0:0,60:1e12", "0:0,60"}) {
            VERIFY_CONTAINS(fault_of(parse_profile(text)), "Point 2");
        }
        VERIFY_CONTAINS(fault_of(parse_profile("60:500")), "two points");
        VERIFY_CONTAINS(fault_of(check_has_load(profile("0:0,60:0"))), "no VU");
    }

    void urls_read_as_in_a_browser() {
        QCOMPARE(parse_url("localhost:8080").value(), QUrl("http://localhost:8080"));
        QCOMPARE(parse_url(" HTTP://LocalHost/a#part ").value(), QUrl("http://localhost/a"));
        QCOMPARE(parse_url("[::1]:81/x").value().host(), "::1");
        for (const char* text : {"", "ftp://localhost/", "http:/localhost", "http://", "localhost:99999",
                                 "8080", "http://a b/", "http://a/\r\nX: 1"}) {
            QVERIFY2(!parse_url(text), text);
        }
    }

    void a_line_break_cannot_add_a_header() {
        VERIFY_CONTAINS(fault_of(parse_header("A: b\r\nC: d")), "line break");
        QProcessEnvironment environment;
        environment.insert("TOKEN", "a\nC: d");
        QCOMPARE(TextTemplate::compile("${env:TOKEN}", Syntax::Header, {&environment}).value().start(),
                 "a C: d");
    }

    void a_plan_saved_by_notepad_reads_the_same() {
        const Plan clean = load(smallest.toUtf8()).value();
        const QString with_crlf = QString(smallest).replace(", ", ",\r\n");
        for (const auto encoding :
             {QStringConverter::Utf8, QStringConverter::Utf16LE, QStringConverter::Utf16BE}) {
            const auto loaded = load(QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(with_crlf));
            VERIFY_OK(loaded);
            QCOMPARE(*loaded, clean);
        }
        VERIFY_CONTAINS(fault_of(load(smallest.toLatin1())), "UTF-8");
    }

    void a_broken_plan_names_the_place() {
        VERIFY_CONTAINS(fault_of(load("{\n\"requests\": [\n{\"url\" 1}]}")).toLower(), "line 3");
        VERIFY_CONTAINS(fault_of(load(QString(smallest).replace("\"url\"", "\"ulr\"").toUtf8())), "\"url\"");
        VERIFY_CONTAINS(fault_of(load(QString(smallest).replace("500", "\"x\"").toUtf8())),
                        "profile.points: Point 2");
        VERIFY_CONTAINS(fault_of(load(R"({"version": 99, "hologram": true})")), "newer Kneepoint");
        VERIFY_CONTAINS(fault_of(load(R"({"name": "some package"})")), "not a Kneepoint plan");
        VERIFY_CONTAINS(fault_of(load("")), "not a Kneepoint plan");
    }

    void a_saved_plan_opens_whole() {
        Plan plan{.load = RateLoad{profile("0:0.1,1.25:7,1.25:3"), {Spacing::Poisson, 9}},
                  .expected_rate = 4,
                  .timeout_s = 2.5,
                  .threads = 2,
                  .max_connections = 30,
                  .keep_alive = false,
                  .tls = {folder.filePath("ca.pem"), true}};
        plan.scenarios.front().children = {
            {Request{"POST", "https://localhost/x", {{"A", "b"}}, TextBody{"[\n 1,\n 2\n ]"}}, "Order"},
            {Request{.url = "localhost"}}};
        link_nodes(plan);
        QVERIFY(save_plan(plan, folder.filePath("whole.json")));
        QCOMPARE(load_plan(folder.filePath("whole.json")).value(), plan);
    }

    void credentials_become_placeholders() {
        Plan plan = plan_for("localhost", "0:1,1:1");
        request_at(plan, 0).headers = {{"authorization", "Bearer hunter2"},
                                       {"Cookie", "a=${env:A}; b=hunter2"},
                                       {"Accept", "text/plain"}};
        QProcessEnvironment removed;
        const Plan stored = without_secrets(plan, &removed);
        QVERIFY(!plan_to_json(stored, {}).contains("hunter2"));
        QCOMPARE(request_at(stored, 0).headers[1].value, "a=${env:A}${env:KNEEPOINT_COOKIE}");
        QCOMPARE(TextTemplate::compile(request_at(stored, 0).headers[0].value, Syntax::Header, {&removed})
                     .value()
                     .start(),
                 request_at(plan, 0).headers[0].value);
        QCOMPARE(request_at(stored, 0).headers[2].value, "text/plain");
    }

    void a_stroke_keeps_only_its_corners() {
        std::vector<Point> stroke;
        for (int time = 10; time <= 30; ++time) {
            stroke.push_back({1.0 * time, std::min(10.0 * time, 200.0)});
        }
        QCOMPARE(splice_stroke(profile("0:5,15:5,40:5"), simplify_stroke(stroke, 1)),
                 profile("0:5,10:100,20:200,30:200,40:5"));
    }
};

KNEEPOINT_SUITE(PlanTest)

} // namespace kneepoint::test::plan_test

#include "plan_test.moc"
