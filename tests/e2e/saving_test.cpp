#include "core/experiments/prober.h"
#include "core/plan/plan_file.h"
#include "core/store/history.h"
#include "tests/support/checks.h"
#include "tests/support/program.h"
#include "tests/support/servers.h"

#include <QTemporaryDir>

namespace kneepoint::test::saving_test {

class SavingTest : public QObject {
    Q_OBJECT

    Nginx nginx;
    QTemporaryDir folder;
    QStringList brief{"run", nginx.url(), "--profile", "0:10,0.3:10"};
    QStringList endless{"run", nginx.url(), "--profile", "0:50,600:50"};

    QString file(const QString& name) { return folder.filePath(name); }

    static bool has_stored(const QString& path, double seconds) {
        return QTest::qWaitFor(
            [&] {
                QTest::qSleep(50);
                return read_run_entry(path).value_or(RunEntry()).info.duration_s >= seconds;
            },
            hang_ms);
    }

private slots:
    void init() { nginx.take_log(); }

    void a_run_without_out_is_kept_in_the_history() {
        const QString saved_to = test::kneepoint(brief + QStringList{"--json"}).json()["saved_to"].toString();
        QCOMPARE(QFileInfo(saved_to).path(), history_folder());
        QCOMPARE(load_run(saved_to).value().totals.sent, nginx.take_log().size());
        QVERIFY(!read_run_entry(saved_to).value().keep);
        const QString text = test::kneepoint(brief + QStringList{"--name", "Mine"}).output;
        const RunEntry named = list_runs(history_folder()).front();
        VERIFY_CONTAINS(text, named.path);
        QVERIFY(named.keep);
    }

    void a_history_that_cannot_be_written_stops_no_test() {
        for (const QStringList& wrapper : {QStringList{"env", "-u", "HOME", "-u", "XDG_DATA_HOME"},
                                           QStringList{"env", "XDG_DATA_HOME=/dev/null"}}) {
            const Ended ended = Program(brief + QStringList{"--json"}, wrapper).wait();
            QCOMPARE(ended.status, 0);
            QCOMPARE(ended.json()["ok"], 3);
            QVERIFY(ended.json()["saved_to"].isNull());
            VERIFY_CONTAINS(ended.errors, "not saved");
        }
    }

    void a_replaced_run_goes_to_the_history() {
        const QStringList arguments = brief + QStringList{"--out", file("base"), "--json"};
        QVERIFY(test::kneepoint(arguments).json()["replaced_to"].isNull());
        const QByteArray baseline = read_file(file("base"));
        const QJsonValue second = test::kneepoint(arguments).json();
        QCOMPARE(second["saved_to"], file("base"));
        QCOMPARE(read_file(second["replaced_to"].toString()), baseline);
        QCOMPARE(QFileInfo(second["replaced_to"].toString()).path(), history_folder());
    }

    void an_earlier_ramp_is_still_found_after_a_later_one() {
        const StopFlag never;
        LiveProber prober(plan_for(nginx.url(), "0:1,1:1"), {.storing = {{false, file("ramps")}, true}},
                          never);
        const SharedReport first = prober.send({"Ramp 1", Profile({{0, 10}, {0.2, 10}}), 5, true}).value();
        QVERIFY(prober.send({"Ramp 2", Profile({{0, 10}, {0.1, 10}}), 5, true}));
        QCOMPARE(load_run(prober.stored(*first).saved_to).value().totals.sent, 2);
    }

    void a_second_run_is_refused_and_a_hang_up_keeps_the_first() {
        const QStringList out{"--out", file("live"), "--threshold", "p50_ms < 5000"};
        // Nobody reads its output any more.
        Program first(endless + out, {"bash", "-c", R"(exec "$0" "$@" > >(true) 2>&1)"});
        QVERIFY(has_stored(file("live"), 1));
        const Ended second = test::kneepoint(brief + out);
        QCOMPARE(second.status, 3);
        VERIFY_CONTAINS(second.errors, "still running");
        const Ended so_far = test::kneepoint({"analyze", file("live"), "--json"});
        QCOMPARE(so_far.json()["state"], "running");
        QCOMPARE(so_far.status, 4);
        first.signal(SIGHUP);
        first.wait();
        const Run stored = load_run(file("live")).value();
        QCOMPARE(stored.info.state, RunState::Stopped);
        QCOMPARE(stored.totals.sent, nginx.take_log().size());
    }

    void under_nohup_a_hang_up_changes_nothing() {
        Program program(endless + QStringList{"--out", file("nohup")}, {"nohup"});
        QVERIFY(has_stored(file("nohup"), 0.1));
        program.signal(SIGHUP);
        QVERIFY(has_stored(file("nohup"), read_run_entry(file("nohup")).value().info.duration_s + 1.5));
        QCOMPARE(read_run_entry(file("nohup")).value().info.state, RunState::Running);
        program.signal(SIGTERM);
        QCOMPARE(program.wait().status, 130);
    }

    void no_output_replaces_an_input_or_another_output() {
        const QByteArray content = "user\nann\n";
        const QString data = file("users.csv");
        const QString plan = file("plan.json");
        put_file(data, content);
        put_file(plan, QString(R"({"data": {"file": "users.csv"}, "requests": [{"url": "%1${user}"}],
                                   "profile": {"points": "0:5,1:5"}})")
                           .arg(nginx.url())
                           .toUtf8());
        put_file(file("curl.txt"), "curl http://localhost/");
        QVERIFY(QFile::link(data, file("link.svg")) && QFile::link(file("new.csv"), file("new.svg")));
        std::filesystem::create_hard_link(data.toStdString(), file("hard.csv").toStdString());
        const std::vector<QStringList> cases{
            {"run", plan, "--csv", data},
            {"run", plan, "--steps-csv", file("hard.csv")},
            {"run", plan, "--junit", plan},
            brief + QStringList{"--nats", "nats://127.0.0.1:1", "--nats-creds", data, "--csv", data},
            brief + QStringList{"--csv", file("new.csv"), "--junit", file("new.svg")},
            {"search", plan, "--max-rate", "10", "--junit", data},
            {"linearity", plan, "--rate", "10", "--to", file("link.svg")},
            {"bench", plan, "--out", data},
            {"bench", plan, "--out", file("new.csv"), "--to", file("new.svg")},
            {"predict", plan, "--capacity", "5", "--csv", data},
            {"compare", data, data, "--to", file("link.svg")},
            {"import", file("curl.txt"), "--to", data}};
        for (const QStringList& arguments : cases) {
            const Ended ended = test::kneepoint(arguments);
            QVERIFY2(ended.errors.contains("left alone") || ended.errors.contains("named twice"),
                     qPrintable(arguments.join(' ') + ": " + ended.errors));
            QCOMPARE(ended.status, 2);
        }
        const QByteArray baseline = read_file(file("base"));
        QCOMPARE(test::kneepoint(brief + QStringList{"--predict-from", file("base"), "--out", file("base")})
                     .status,
                 2);
        QCOMPARE(read_file(file("base")), baseline);
        QCOMPARE(read_file(data), content);
        QCOMPARE(nginx.take_log().size(), 0);
        QCOMPARE(test::kneepoint({"import", file("curl.txt"), "--to", data, "--force"}).status, 0);
        VERIFY_OK(load_plan(data));
    }
};

KNEEPOINT_SUITE(SavingTest)

} // namespace kneepoint::test::saving_test

#include "saving_test.moc"
