#include "core/engine/data_rows.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"

#include <QTemporaryDir>
#include <QThread>

#include <set>

namespace kneepoint::test::data_rows_test {

class DataRowsTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder;

    /// Runs a plan whose data file has the ids from 1 to `rows`.
    SharedReport run_with_rows(int rows, const QString& keys, const RecordingServer& server) {
        QByteArray csv = "id\n";
        for (int id = 1; id <= rows; ++id) {
            csv += QByteArray::number(id) + '\n';
        }
        put_file(folder.filePath("ids.csv"), csv);
        return run(plan_of("{'threads': 2, 'data': {'file': 'ids.csv'}, " + keys + '}', server.url(),
                           folder.path()));
    }

    static QByteArray id_in(const QByteArray& request) { return request.split(' ').at(1).split('/').last(); }

    static qsizetype distinct_ids(const QByteArrayList& requests) {
        std::set<QByteArray> ids;
        std::ranges::transform(requests, std::inserter(ids, ids.end()), id_in);
        return std::ssize(ids);
    }

private slots:
    void a_rare_scenario_gets_every_row() {
        const RecordingServer server([](const QByteArray&) { return ok_response; });
        const SharedReport report = run_with_rows(20, R"('profile': {'points': '0:200,1:200'}, 'scenarios': [
            {'name': 'a', 'weight': 9, 'requests': [{'url': '@/a/${id}'}]}, {'name': 'b', 'requests': [{'url': '@/b/${id}'}]}])",
                                                  server);
        QCOMPARE(distinct_ids(server.requests("GET /b")), server.requests("GET /b").size());
        QCOMPARE(distinct_ids(server.requests("GET /a")), 20);
        VERIFY_CONTAINS(report->run.info.notes.join(' '), "20 rows ran out");
    }

    void no_row_repeats_while_threads_of_different_paces_have_unused_ones() {
        const RecordingServer server([](const QByteArray&) { return ok_response; });
        const SharedReport report =
            run_with_rows(100, R"('profile': {'unit': 'users', 'points': '0:3,3600:3'}, 'scenarios': [
            {'name': 'a', 'loops': 95, 'requests': [{'url': '@/a/${id}'}]}, {'name': 'b', 'loops': 5, 'requests': [{'url': '@/b/${id}'}]},
            {'name': 'c', 'loops': 50, 'requests': [{'url': '@/c/takes-no-row'}]}])",
                          server);
        QCOMPARE(distinct_ids(server.requests("GET /a") + server.requests("GET /b")), 100);
        QVERIFY(report->run.info.notes.isEmpty());
    }

    void users_who_arrive_one_by_one_each_log_in_to_an_account_of_their_own() {
        const RecordingServer server([](const QByteArray&) { return ok_response; });
        run_with_rows(10, R"('profile': {'unit': 'users', 'points': '0:1,0.5:10,1.5:10'},
            'requests': [{'url': '@/login/${id}', 'once': true}, {'url': '@/home/${id}', 'think_s': 0.01}])",
                      server);
        QCOMPARE(server.requests("GET /login").size(), 10);
        QCOMPARE(distinct_ids(server.requests("GET /login")), 10);
    }

    void no_two_users_have_one_row_at_once() {
        std::mutex mutex;
        std::set<QByteArray> in_use;
        int clashes = 0;
        const RecordingServer server([&](const QByteArray& request) {
            std::unique_lock lock(mutex);
            clashes += in_use.insert(id_in(request)).second ? 0 : 1;
            lock.unlock();
            QThread::msleep(id_in(request) == "1" ? 40 : 1);
            lock.lock();
            in_use.erase(id_in(request));
            return ok_response;
        });
        const QString users = "'scenarios': [{'loops': 20, 'profile': {'unit': 'users', 'points': "
                              "'0:%1,3600:%1'}, 'requests': [{'url': '@/${id}'}]}]";
        run_with_rows(6, users.arg(5), server);
        QCOMPARE(clashes, 0);
        QCOMPARE(distinct_ids(server.requests()), 6);
        VERIFY_CONTAINS(run_with_rows(2, users.arg(5), server)->run.info.notes.join(' '), "some shared one");
    }

    void no_message_shows_another_rows_password() {
        const RecordingServer server(
            [](const QByteArray&) { return respond_with("It is like sesame99.", {}, 500); });
        const Plan plan = plan_of("{'profile': {'points': '0:1,1:1'}, 'data': {'file': 'a.csv'}, 'requests': "
                                  "[{'url': '@/${password}'}]}",
                                  server.url(), folder.path());
        put_file(folder.filePath("a.csv"), "user,password\nann,letmein\nbob,sesame99\n");
        VERIFY_CONTAINS(run(plan)->run.info.examples.at(0).response, "It is like •••.");
        put_file(folder.filePath("a.csv"), "ann,letmein\nbob,sesame99\n");
        const QString fault = fault_of(compile_plan(plan, {}, StopFlag()));
        QVERIFY2(fault.contains("first line") && !fault.contains("letmein"), qPrintable(fault));
    }

    void machines_split_the_rows() {
        for (const bool keeps_to_share : {false, true}) {
            std::multiset<std::size_t> first_ten;
            std::set<std::size_t> of_one_machine;
            for (int machine = 0; machine < 3; ++machine) {
                DataRows rows(
                    {.rows = 30, .machine = {machine, 3}, .keeps_to_share = keeps_to_share, .scenarios = 2});
                for (int vu = 0; vu < 30; ++vu) {
                    Random unused;
                    const std::size_t row = *rows.next_for_vu(0, vu, unused);
                    if (vu < 10) {
                        first_ten.insert(row);
                    }
                    if (machine == 0) {
                        of_one_machine.insert(row);
                    }
                }
            }
            QCOMPARE(std::set(first_ten.begin(), first_ten.end()).size(), 30);
            QCOMPARE(of_one_machine.size(), keeps_to_share ? 10 : 30);
        }
    }

    void a_row_that_lacks_a_cell_is_refused_only_if_that_cell_is_sent() {
        put_file(folder.filePath("short.csv"), "user,city\nann,Leeds\nbob\n");
        const auto fault_with = [&](const char* column) {
            const ScriptedServer server(ok_response);
            return fault_of(try_once(plan_of(QString("{'data': {'file': 'short.csv'}, 'profile': {'points': "
                                                     "'0:1,1:1'}, 'requests': [{'url': '@${%1}'}]}")
                                                 .arg(column),
                                             server.url(), folder.path()),
                                     {0}, {}, StopFlag()));
        };
        QCOMPARE(fault_with("user"), "");
        VERIFY_CONTAINS(fault_with("city"), "line 3: this row ends before the column \"city\"");
    }
};

KNEEPOINT_SUITE(DataRowsTest)

} // namespace kneepoint::test::data_rows_test

#include "data_rows_test.moc"
