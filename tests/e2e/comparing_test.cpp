#include "tests/support/checks.h"
#include "tests/support/program.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <QJsonArray>
#include <QThread>
#include <QXmlStreamReader>

namespace kneepoint::test::comparing_test {

class ComparingTest : public QObject {
    Q_OBJECT

    DemoProcess quick{{"--service-ms", "20"}};
    DemoProcess slow{{"--service-ms", "100"}};
    QTemporaryDir folder;

    static Ended bench(const QStringList& arguments) {
        return test::kneepoint(QStringList{"bench", "--json"} + arguments);
    }

private slots:
    void a_slower_server_is_found_with_its_size_and_fails_the_pipeline() {
        const QString saved = folder.filePath("results.json");
        const Ended ended =
            bench({quick.url(), slow.url(), "--mode", "avgt", "--seconds", "0.2", "--fail-if-slower", "10",
                   "--out", saved, "--to", folder.filePath("bench.svg")});
        QCOMPARE(ended.status, 1);
        const QJsonValue found = ended.json()["comparisons"][0];
        QCOMPARE(found["outcome"], "worse");
        QCOMPARE(found["method"], "paired");
        const double quick_ms = ended.json()["results"][0]["score"].toDouble();
        const double slow_ms = ended.json()["results"][1]["score"].toDouble();
        QVERIFY(quick_ms >= 20 && slow_ms >= 100);
        VERIFY_NEAR(found["paired"]["difference"].toDouble(), slow_ms - quick_ms, 1e-3);
        QCOMPARE(ended.json()["results"][0]["unit"], "ms/op");
        QVERIFY(read_file(folder.filePath("bench.svg")).contains("warm-up"));

        const Ended again = test::kneepoint({"compare", saved, "--json", "--fail-if-slower", "1000"});
        QCOMPARE(again.status, 0);
        QCOMPARE(again.json()["comparisons"][0]["paired"], found["paired"]);
    }

    void every_mode_has_its_row_and_each_file_reads_back() {
        for (const QString suffix : {"txt", "csv"}) {
            const QString saved = folder.filePath("all." + suffix);
            const QJsonValue results =
                bench({quick.url(), slow.url(), "--mode", "all", "--warmup", "1", "--iterations", "3",
                       "--seconds", "0.1", "--users", "2", "--batch", "2", "--out", saved})
                    .json()["results"];
            // Two users, and at least 40 ms for an operation of two VUs.
            QVERIFY(results[0]["score"].toDouble() > 0 && results[0]["score"].toDouble() <= 50);
            for (const int row : {2, 4, 6}) {
                QVERIFY(results[row]["score"].toDouble() >= 40);
            }
            QVERIFY(results[4]["percentiles"]["p0"].toDouble() >= 40 && results[4]["count"].toInt() >= 6);
            QCOMPARE(results[6]["ok"], 12);
            const QJsonValue read = test::kneepoint({"compare", saved, "--json"}).json();
            QCOMPARE(read["comparisons"].toArray().size(), 4);
            VERIFY_NEAR(read["datasets"][2]["mean"].toDouble(), results[2]["score"].toDouble(), 1e-3);
        }
    }

    void each_fork_has_fresh_connections_that_last_for_its_rounds() {
        Nginx nginx;
        QCOMPARE(bench({nginx.url(), "--mode", "ss", "--iterations", "4", "--forks", "3"})
                     .json()["results"][0]["count"],
                 12);
        QSet<QByteArray> connections;
        for (const QByteArray& line : nginx.take_log()) {
            connections << line.split(' ').at(Nginx::Connection);
        }
        QCOMPARE(connections.size(), 3);
    }

    void quick_failures_never_make_a_variant_look_fast() {
        const ScriptedServer flaky([](Peer& peer) {
            for (int turn = 0; !peer.read_request().isEmpty(); ++turn) {
                QThread::msleep(turn % 2 == 0 ? 0 : 5);
                peer.write(turn % 2 == 0 ? "HTTP/1.1 500 No\r\nContent-Length: 0\r\n\r\n" : ok_response);
            }
        });
        const QJsonValue found =
            bench({quick.url(), flaky.url(), "--mode", "avgt", "--seconds", "0.1", "--forks", "0"}).json();
        QCOMPARE(found["comparisons"][0]["outcome"], "unproven");
        QVERIFY(found["results"][1]["failed"].toInt() > 0 && found["results"][1]["score"].toDouble() >= 5);
        const Ended dead = bench(
            {quick.url(), QString("127.0.0.1:%1").arg(free_port()), "--mode", "avgt", "--seconds", "0.02"});
        QCOMPARE(dead.status, 1);
        QVERIFY(dead.json()["results"][1]["score"].isNull());
    }

    void ctrl_c_keeps_the_scores_and_gives_no_verdict() {
        Nginx nginx;
        Program program(
            {"bench", nginx.url(), quick.url(), "--seconds", "0.1", "--iterations", "1000", "--json"});
        QVERIFY(QTest::qWaitFor([&] { return !nginx.take_log().isEmpty(); }, 30'000));
        program.signal(SIGINT);
        const Ended ended = program.wait();
        QCOMPARE(ended.status, 130);
        QVERIFY(ended.json()["results"].toArray().size() == 2 &&
                ended.json()["comparisons"].toArray().isEmpty());
    }

    void groups_of_runs_are_compared_and_single_ones_are_not_overrated() {
        QStringList arguments{"compare", "--metric", "p50_ms", "--json"};
        for (const auto& [flag, server] : {std::pair("--baseline", &slow), {"--candidate", &quick}}) {
            arguments << flag;
            for (int i = 0; i < 4; ++i) {
                arguments << folder.filePath(QString("%1%2.kneepoint").arg(server->port()).arg(i));
                test::kneepoint(
                    {"run", server->url(), "--profile", "0:10,0.2:10", "--out", arguments.last()});
            }
        }
        QCOMPARE(test::kneepoint(arguments).json()["comparisons"][0]["outcome"], "better");
        const Ended pair = test::kneepoint({"compare", arguments[5], arguments.last(), "--fail-if-slower",
                                            "5", "--to", folder.filePath("pair.png")});
        QCOMPARE(pair.status, 4);
        VERIFY_CONTAINS(pair.output, "Single runs cannot prove");
    }

    void groups_of_runs_are_compared_by_their_streams() {
        const QString plan = folder.filePath("chat.json");
        put_file(plan, R"({"profile": {"points": "0:1,1:1"},
            "requests": [{"method": "POST", "stream": "llm", "url": ")" +
                           quick.url("/v1/chat/completions").toUtf8() +
                           R"(", "body": "{\"stream\": true}"}]})");
        QStringList arguments{"compare", "--json"};
        for (const auto& [flag, chats] :
             {std::pair("--baseline", "0:2,1:2"), {"--candidate", "0:40,0.2:40"}}) {
            arguments << flag;
            for (int i = 0; i < 3; ++i) {
                arguments << folder.filePath(QString("chat%1%2.kneepoint").arg(flag).arg(i));
                test::kneepoint({"run", plan, "--profile", chats, "--out", arguments.last()});
            }
        }
        const auto by = [&](const char* metric) {
            return test::kneepoint(arguments + QStringList{"--metric", metric});
        };
        // The demo takes 12 ms for a token of one chat, and 26 ms for those of eight.
        const QJsonValue times = by("time_per_token_p50_ms").json();
        QVERIFY(times["datasets"][0]["mean"].toDouble() >= 11.5 &&
                times["datasets"][1]["mean"].toDouble() > 20);
        QCOMPARE(times["comparisons"][0]["outcome"], "worse");
        QCOMPARE(by("tokens_per_s").json()["comparisons"][0]["outcome"], "better");
        VERIFY_CONTAINS(by("first_event_p95_ms").errors, "has no first_event_p95_ms");
    }

    void any_name_leaves_svg_junit_and_html_well_formed() {
        const auto fault_in = [&](const char* name) {
            QXmlStreamReader xml(read_file(folder.filePath(name)));
            while (!xml.atEnd()) {
                xml.readNext();
            }
            return xml.hasError() ? xml.errorString() : QString();
        };
        const QString stored = folder.filePath("odd.kneepoint");
        test::kneepoint({"run", quick.url(), "--profile", "0:10,0.2:10", "--name", "a\x01\x1b]]>&z", "--out",
                         stored, "--junit", folder.filePath("odd.xml")});
        QCOMPARE(fault_in("odd.xml"), "");
        test::kneepoint({"export", stored, "--to", folder.filePath("odd.svg")});
        QCOMPARE(fault_in("odd.svg"), "");
        test::kneepoint({"export", stored, "--to", folder.filePath("odd.html")});
        QVERIFY(read_file(folder.filePath("odd.html")).contains("a??]]&gt;&amp;z"));

        put_file(folder.filePath("odd.json"),
                 R"([{"benchmark": "a\ud800\u0001\ufffe\uffff", "primaryMetric": {"rawData": [[1, 2, 3]]}},
            {"benchmark": "b\udc00\u001b", "primaryMetric": {"rawData": [[4, 5, 7]]}}])");
        const Ended compared =
            test::kneepoint({"compare", folder.filePath("odd.json"), "--to", folder.filePath("halves.svg")});
        QCOMPARE(compared.errors, "");
        QCOMPARE(fault_in("halves.svg"), "");
    }

    void a_name_stays_text_in_a_picture_and_a_spreadsheet() {
        put_file(folder.filePath("<b>x"), "1\n2\n3\n");
        put_file(folder.filePath("b.txt"), "4\n5\n7\n");
        const Ended ended = test::kneepoint({"compare", folder.filePath("<b>x"), folder.filePath("b.txt"),
                                             "--to", folder.filePath("names.svg")});
        VERIFY_CONTAINS(ended.output, "b.txt is worse than <b>x");
        QVERIFY(read_file(folder.filePath("names.svg")).contains("A: &lt;b&gt;x"));
        put_file(folder.filePath("=1+1.json"), R"({"requests": [{"url": ")" + quick.url().toUtf8() +
                                                   R"("}], "profile": {"points": "0:1,1:1"}})");
        bench({folder.filePath("=1+1.json"), "--mode", "ss", "--out", folder.filePath("names.csv")});
        QVERIFY(read_file(folder.filePath("names.csv")).contains("\"'=1+1\""));
    }
};

KNEEPOINT_SUITE(ComparingTest)

} // namespace kneepoint::test::comparing_test

#include "comparing_test.moc"
