#include "core/metrics/collector.h"
#include "core/store/database.h"
#include "core/store/history.h"
#include "tests/support/checks.h"

#include <QTemporaryDir>

namespace kneepoint::test::live_file_test {
namespace {

/// A run of one VU a second, in simulated time.
class FedRun {
public:
    explicit FedRun(const QString& path, const Keeping& keeping = {})
        : writer_(RunWriter::create(path, info_, plan_for("localhost", "0:1,100:1"), {}, keeping).value()) {}

    Result<> next_second(RunState state = RunState::Running) {
        const Nanos now = from_seconds(info_.duration_s = info_.observed_s += 1);
        const Nanos due = now - slice_length;
        recorder_.start(due);
        recorder_.end(due, now, std::nullopt, {.wait = slice_length});
        collector_.add(recorder_.take(now, now));
        info_.state = state;
        return writer_.commit(collector_, info_, {});
    }

    const QString& replaced_to() const { return writer_.replaced_to(); }

private:
    RunInfo info_{"Fed", QDateTime::currentDateTime()};
    RunWriter writer_;
    Recorder recorder_{0};
    Collector collector_{1};
};

QString finished_run(const QString& path, const Keeping& keeping = {}) {
    return FedRun(path, keeping).next_second(RunState::Finished) ? path : QString();
}

QStringList files_in(const QString& folder) {
    return QDir(folder).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
}

bool is_private(const QString& path) {
    return QFileInfo::exists(path) && !(QFile::permissions(path) & (QFile::ReadGroup | QFile::ReadOther));
}

} // namespace

class LiveFileTest : public QObject {
    Q_OBJECT

private slots:
    void no_other_connection_costs_a_result_data() {
        QTest::addColumn<QString>("begin");
        QTest::addColumn<bool>("past_the_end");
        for (const char* begin : {"SELECT 1", "BEGIN", "BEGIN IMMEDIATE", "BEGIN EXCLUSIVE"}) {
            QTest::addRow("%s for a while", begin) << begin << false;
            QTest::addRow("%s past the end", begin) << begin << true;
        }
    }

    void no_other_connection_costs_a_result() {
        QFETCH(const QString, begin);
        QFETCH(const bool, past_the_end);
        const QTemporaryDir folder;
        const QString path = folder.filePath("run");
        FedRun run(path);
        QVERIFY(run.next_second());
        std::optional<Database> other(path);
        other->run(begin);
        QCOMPARE(other->value_of("SELECT count(*) FROM seconds"), 1);
        QCOMPARE(fault_of(run.next_second()).contains("another program has locked it"),
                 begin.startsWith("BEGIN "));
        if (!past_the_end) {
            other.reset();
        }
        QVERIFY(run.next_second(RunState::Finished));
        QCOMPARE(files_in(folder.path()), QStringList{"run"});
        other.reset();
        const Run stored = load_run(path).value();
        QCOMPARE(stored.info.state, RunState::Finished);
        QCOMPARE(stored.totals.completed_here.ok(), 3);
        QCOMPARE(load_range(path, 0, 9).value().sum.sent, 3);
        QCOMPARE(Database(path).value_of("PRAGMA journal_mode"), "delete");
        QVERIFY(is_private(path));
    }

    void a_live_run_is_shown_as_live_and_left_alone() {
        const QTemporaryDir folder;
        const QString path = folder.filePath("run");
        const QString link = folder.filePath("link");
        std::optional<FedRun> run(path);
        QVERIFY(run->next_second());
        QVERIFY(QFile::link(path, link));
        QCOMPARE(load_run(link).value().info.state, RunState::Running);
        VERIFY_CONTAINS(fault_of(delete_run(path)), "still running");
        VERIFY_CONTAINS(fault_of(rename_run(path, "x")), "still running");
        VERIFY_CONTAINS(fault_of(RunWriter::create(link, {}, plan_for("localhost", "0:1,1:1"))),
                        "still running");
        QCOMPARE(files_in(folder.path()), (QStringList{"link", "run", "run-shm", "run-wal"}));
        QVERIFY(is_private(path) && is_private(path + "-shm") && is_private(path + "-wal"));
        run.reset();
        QCOMPARE(load_run(path).value().info.state, RunState::Unfinished);
        QVERIFY(delete_run(path));
    }

    void a_live_run_outlasts_the_removal_of_its_file() {
        const QTemporaryDir folder;
        FedRun run(folder.filePath("run"));
        QVERIFY(run.next_second());
        QVERIFY(QFile::remove(folder.filePath("run")));
        QVERIFY(run.next_second(RunState::Finished));
        QCOMPARE(load_run(folder.filePath("run")).value().totals.sent, 2);
    }

    void a_replaced_run_is_kept_even_without_a_history() {
        const QTemporaryDir folder;
        const QString path = folder.filePath("run");
        const QByteArray old = read_file(source_file("tests/data/format-2.kneepoint"));
        for (const QString& history : {folder.filePath("runs"), QString(), path + "/no-folder"}) {
            put_file(path, old);
            const FedRun run(path, {.history = history});
            QCOMPARE(read_file(run.replaced_to()), old);
            QCOMPARE(QFileInfo(run.replaced_to()).path(), history.endsWith("runs") ? history : folder.path());
            QVERIFY(is_private(path) && is_private(run.replaced_to()));
        }
        QVERIFY(is_private(folder.filePath("runs")));
    }

    void only_old_runs_that_nobody_asked_to_keep_are_pruned() {
        const QTemporaryDir scratch;
        const QString folder = scratch.path();
        const auto add = [&](bool keep) { return finished_run(new_run_path(folder, keep), {keep}); };
        const QString oldest = add(false);
        const QString renamed = add(false);
        QVERIFY(rename_run(renamed, "Baseline"));
        const QString earlier_release = new_run_path(folder, false);
        put_file(earlier_release, read_file(source_file("tests/data/format-2.kneepoint")));
        const QString live_path = new_run_path(folder, false);
        const FedRun live(live_path);
        const QString spared = add(false);
        const QString newest = add(false);
        QStringList all{oldest,    renamed,   earlier_release,
                        live_path, add(true), finished_run(folder + "/copied.kneepoint"),
                        spared,    newest};
        for (int age_s = 100; const QString& path : all) {
            std::filesystem::last_write_time(QFile(path).filesystemFileName(),
                                             std::filesystem::file_time_type::clock::now() -
                                                 std::chrono::seconds(--age_s));
        }
        const auto gone = [&] {
            QStringList paths = all;
            paths.removeIf([](const QString& path) { return QFileInfo::exists(path); });
            return paths;
        };
        prune_history(folder, {});
        QCOMPARE(gone(), QStringList());
        prune_history(folder, {spared}, {.runs = 1});
        QCOMPARE(gone(), QStringList{oldest});
        prune_history(folder, {}, {.bytes = QFileInfo(newest).size()});
        QCOMPARE(gone(), (QStringList{oldest, spared}));
    }
};

KNEEPOINT_SUITE(LiveFileTest)

} // namespace kneepoint::test::live_file_test

#include "live_file_test.moc"
