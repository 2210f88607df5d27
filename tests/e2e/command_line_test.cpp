#include "core/plan/plan_file.h"
#include "core/store/run_file.h"
#include "tests/support/checks.h"
#include "tests/support/program.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <QXmlStreamReader>

#include <csignal>
#include <span>

namespace kneepoint::test::command_line_test {

class CommandLineTest : public QObject {
    Q_OBJECT

    Nginx nginx;
    QTemporaryDir folder;

    QString file(const QString& name) { return folder.filePath(name); }

    static bool has_stored(const QString& path, double seconds) {
        return QTest::qWaitFor(
            [&] {
                QTest::qSleep(50);
                return read_run_entry(path).value_or(RunEntry()).info.duration_s >= seconds;
            },
            60'000);
    }

private slots:
    void init() { nginx.take_log(); }

    void a_flag_wins_over_the_plan_or_is_said_to_have_no_effect() {
        const RecordingServer server([](const QByteArray&) { return ok_response; });
        put_file(file("flags.json"),
                 plan_to_json(plan_of("{'profile': {'points': '0:1,1:1'}, 'requests': [{'url': '@/', 'auth': "
                                      "{'bearer': 'old'}, "
                                      "'headers': {'Cookie': 'a=b'}, 'body': 'data; boundary'}]}",
                                      server.url()),
                              {}));
        const Ended ended = test::kneepoint(
            {"try", file("flags.json"), "--header", "Authorization: Bearer new", "--var", "Item=x"});
        VERIFY_CONTAINS(server.requests().value(0), "Authorization: Bearer new\r\n");
        VERIFY_CONTAINS(ended.errors, "--var Item has no effect");
        // The cookie's two letters mask nothing else.
        VERIFY_CONTAINS(ended.output, "data; boundary");
    }

    void users_who_leave_at_once_are_still_counted_and_stay_users() {
        put_file(file("users.json"),
                 plan_to_json(plan_of("{'profile': {'unit': 'users', 'points': '0:4,60:4'}, "
                                      "'scenarios': [{'loops': 1, 'requests': [{'url': '@/'}]}]}",
                                      nginx.url("")),
                              {}));
        VERIFY_CONTAINS(test::kneepoint({"run", file("users.json")}).output, "up to 4 users");
        put_file(
            file("mixed.json"),
            plan_to_json(
                plan_of("{'profile': {'points': '0:2,1:2'}, 'scenarios': [{'requests': [{'url': '@/'}]}, "
                        "{'profile': {'unit': 'users', 'points': '0:1,1:1'}, 'requests': [{'url': '@/', "
                        "'think_s': 1}]}]}",
                        nginx.url("")),
                {}));
        VERIFY_CONTAINS(test::kneepoint({"run", file("mixed.json"), "--unit", "rate"}).errors,
                        "Give --profile too");
    }

    void a_ramp_finds_the_limit_of_nginx() {
        const Ended ended =
            test::kneepoint({"run", nginx.url("/limited"), "--profile", "0:0, 12:400", "--json", "--csv",
                             file("ramp.csv"), "--out", file("ramp.kneepoint"), "--name", "<b> & =1+1"});
        QCOMPARE(ended.status, 0);
        const QJsonValue summary = ended.json();
        QCOMPARE(summary["planned"], 2400);
        const QByteArrayList log = nginx.take_log();
        QCOMPARE(summary["sent"].toInt(), log.size());
        QCOMPARE(summary["ok"].toInt(),
                 std::ranges::count_if(log, [](const QByteArray& line) { return line.startsWith("200 "); }));
        QCOMPARE(summary["errors"]["http_503"], summary["failed"]);
        const QByteArray csv = read_file(file("ramp.csv"));
        QVERIFY(csv.startsWith(
            "time_s,planned,sent,ok,failed,dropped,error_rate,in_flight,latency_p50_ms,latency_p90_ms,"
            "latency_p99_ms,latency_max_ms,model_saturation,model_lti"));
        for (const char* count : {"planned", "sent", "ok", "failed", "dropped"}) {
            QCOMPARE(sum(csv_column(csv, count)), summary[count].toDouble());
        }
        // nginx serves less than its 200 in a second in which it is kept waiting for a core.
        const std::vector<double> served = csv_column(csv, "ok");
        const double rate = summary["breaking_point"]["rate"].toDouble();
        QVERIFY2(rate <= 206 && rate >= 0.97 * std::ranges::min(std::span(served).subspan(7, 5)),
                 qPrintable(summary["sentence"].toString()));
        QCOMPARE(csv_column(csv, "planned").at(10), 350);
        QCOMPARE(test::kneepoint({"analyze", file("ramp.kneepoint"), "--json"}).json()["breaking_point"],
                 summary["breaking_point"]);
        QVERIFY(test::kneepoint({"analyze", file("ramp.kneepoint")}).output.startsWith("Breaks at "));
    }

    void that_run_exports_with_no_display() {
        for (const char* name : {"a.csv", "a.PNG", "a.svg", "a.pdf"}) {
            QCOMPARE(test::kneepoint({"export", file("ramp.kneepoint"), "--to", file(name)}).status, 0);
        }
        QCOMPARE(read_file(file("a.csv")), read_file(file("ramp.csv")));
        QVERIFY(read_file(file("a.PNG")).startsWith("\x89PNG") &&
                read_file(file("a.pdf")).startsWith("%PDF"));
        QXmlStreamReader svg(read_file(file("a.svg")));
        svg.readNextStartElement();
        const QString text = svg.readElementText(QXmlStreamReader::IncludeChildElements);
        QVERIFY(!svg.hasError());
        for (const char* words : {"Throughput", "HTTP 503", "breaking point", "<b> & =1+1"}) {
            VERIFY_CONTAINS(text, words);
        }
        test::kneepoint({"export", file("ramp.kneepoint"), "--to", file("a.svg"), "--chart", "Latency"});
        QVERIFY(read_file(file("a.svg")).contains("p99") && !read_file(file("a.svg")).contains("Throughput"));
    }

    void doubling_the_load_parts_saturation_from_lti() {
        const auto flat_from = [&](const QByteArray& column, int second, double level) {
            const std::vector<double> cells = csv_column(read_file(file("p.csv")), column);
            return cells.size() == 150 && cells[second - 1] < level &&
                   std::all_of(cells.begin() + second, cells.end(),
                               [&](double cell) { return std::abs(cell - level) < 1e-6; });
        };
        const Ended ended = test::kneepoint(
            {"predict", "--capacity", "5", "--profile", "0:0,150:12.5", "--csv", file("p.csv"), "--json"});
        QCOMPARE(ended.json()["planned"].toDouble(), 937.5);
        QCOMPARE(ended.json()["ok"].toDouble(), 600.0);
        QVERIFY(flat_from("model_saturation", 60, 5) && flat_from("model_lti", 60, 5));
        test::kneepoint({"predict", "--capacity", "5", "--profile", "0:0,150:25", "--lti-delay", "60",
                         "--csv", file("p.csv")});
        QVERIFY(flat_from("model_saturation", 30, 5) && flat_from("model_lti", 60, 10));
    }

    void ctrl_c_keeps_the_results() {
        Program program(
            {"run", nginx.url(), "--profile", "0:100,600:100", "--out", file("stopped.kneepoint"), "--json"});
        QVERIFY(has_stored(file("stopped.kneepoint"), 1));
        program.signal(SIGINT);
        const Ended ended = program.wait();
        QCOMPARE(ended.status, 130);
        QCOMPARE(ended.json()["state"], "stopped");
        QCOMPARE(ended.json()["sent"].toInt(), nginx.take_log().size());
        QVERIFY(accounts_for_every_vu(load_run(file("stopped.kneepoint")).value()));
    }

    void a_killed_run_opens_from_a_copy_with_all_that_was_stored() {
        Program program(
            {"run", nginx.url(), "--profile", "0:100,600:100", "--out", file("killed.kneepoint")});
        QVERIFY(has_stored(file("killed.kneepoint"), 3));
        program.signal(SIGKILL);
        program.wait();
        QVERIFY(QFile::copy(file("killed.kneepoint"), file("copy.kneepoint")));
        const QJsonValue summary = test::kneepoint({"analyze", file("copy.kneepoint"), "--json"}).json();
        QCOMPARE(summary["state"], "unfinished");
        QVERIFY(summary["duration_s"].toDouble() >= 3 && summary["planned"].toInt() >= 250);
        QVERIFY(summary["sent"].toInt() <= nginx.take_log().size());
        QCOMPARE(summary["sent"].toInt(), summary["ok"].toInt() + summary["failed"].toInt());
    }

    void flags_override_the_plan() {
        put_file(file("plan.json"),
                 QString(R"({"requests": [{"url": "%1"}], "profile": {"points": [[0, 1], [99, 1]]}})")
                     .arg(nginx.url("/p"))
                     .toUtf8());
        QCOMPARE(test::kneepoint({"run", file("plan.json"), "--profile", "0:10,0.3:10", "--method", "put",
                                  "--header", "A: [1,2]", "--header", "B: 2"})
                     .status,
                 0);
        QCOMPARE(nginx.take_log().join().count("PUT /p"), 3);
        VERIFY_CONTAINS(test::kneepoint({"try", file("plan.json")}).output, "200 OK");
    }

    void a_run_with_no_success_exits_with_1() {
        QCOMPARE(
            test::kneepoint({"run", QString("127.0.0.1:%1").arg(free_port()), "--profile", "0:10,0.3:10"})
                .status,
            1);
    }

    void bad_input_is_refused_before_any_load() {
        put_file(file("notes.txt"), "precious");
        const QStringList good{"run", nginx.url(), "--profile", "0:10,1:10"};
        const std::vector<std::tuple<QStringList, int, QString>> cases{
            {{"run", nginx.url()}, 2, "--profile"},
            {{"run", nginx.url(), "--profile", "0:10,5:-1"}, 2, "Point 2"},
            {{"run", "ftp://127.0.0.1", "--profile", "0:10,1:10"}, 2, "http://"},
            {{"run", "missing.json"}, 2, "missing.json"},
            {{"run", file("notes.txt")}, 2, "not a Kneepoint plan"},
            {good + QStringList{"--header", "A: b\nC: d"}, 2, "line break"},
            {good + QStringList{"--header", "A: ${env:KNEEPOINT_UNSET}"}, 2, "KNEEPOINT_UNSET"},
            {good + QStringList{"--timeout", "nan"}, 2, "--timeout"},
            {good + QStringList{"--csv", file("no/such.csv")}, 3, "such.csv"},
            {good + QStringList{"--out", file("notes.txt")}, 2, "left alone"},
            {good + QStringList{"--out", file("same"), "--csv", file("same")}, 2, "twice"},
            {{"analyze", file("notes.txt")}, 2, "not a Kneepoint run"},
            {{"export", file("ramp.kneepoint"), "--to", file("a.bmp")}, 2, ".png"},
            {{"predict", "--profile", "0:1,5:1"}, 2, "--capacity"},
            {{"target", "--port", QString::number(nginx.port())}, 3, "another port"},
            {good + QStringList{"--csv", file("ramp.kneepoint")}, 2, "left alone"},
            {good + QStringList{"--csv", "-"}, 2, "file name"},
            {{"rnu"}, 2, "--help"},
            {{"analyse", "x"}, 2, "\"analyse\" is not a subcommand"},
            {{}, 3, "no display"}};
        for (const auto& [arguments, status, words] : cases) {
            const Ended ended = test::kneepoint(arguments);
            VERIFY_CONTAINS(ended.errors, words);
            QCOMPARE(ended.status, status);
            QCOMPARE(ended.output, "");
        }
        QCOMPARE(nginx.take_log().size(), 0);
        QCOMPARE(read_file(file("notes.txt")), "precious");
    }
};

KNEEPOINT_SUITE(CommandLineTest)

} // namespace kneepoint::test::command_line_test

#include "command_line_test.moc"
