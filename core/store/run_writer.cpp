#include "core/metrics/collector.h"
#include "core/metrics/encoding.h"
#include "core/plan/plan_file.h"
#include "core/store/draft.h"
#include "core/store/private_files.h"
#include "core/store/run_file.h"
#include "core/store/run_rows.h"

#include <QJsonObject>
#include <QThread>

namespace kneepoint {
namespace {

using namespace run_schema;

/// The most results that wait in memory for a file that cannot be written. That is hours of any run.
constexpr qint64 most_held_bytes = 256 << 20;

Result<> outcome_of(Database& database, const QString& path) {
    const QString fault = database.fault();
    if (fault.isEmpty()) {
        return {};
    }
    database.roll_back();
    return cannot_write(path, fault);
}

} // namespace

/// While the run is live it has a write-ahead log, with which no reader can block a commit.
class RunWriter::File {
public:
    File(const RunInfo& info, const Plan& plan, const std::optional<Forecast>& forecast, Keeping keeping)
        : keeping_(std::move(keeping)),
          row_{.name = info.name.toUtf8(),
               .started = info.started.toUTC().toString(Qt::ISODateWithMs).toUtf8(),
               .state = key_of(RunState::Running).toUtf8(),
               .kneepoint_version = KNEEPOINT_VERSION,
               .details = "{}",
               .totals = encode_interval({}),
               .keep = keeping_.keep},
          forecast_(forecast ? QJsonDocument(forecast_to_json(*forecast)).toJson(QJsonDocument::Compact)
                             : QByteArray()) {
        std::ranges::transform(plan.thresholds, std::back_inserter(threshold_order_), &Threshold::name);
        change_plan(plan);
    }
    ~File() { close(); }
    Q_DISABLE_COPY_MOVE(File)

    Result<> start(const QString& path, bool with_log) {
        auto draft = Draft::create(path);
        if (!draft) {
            return failure_of(draft);
        }
        path_ = draft->destination();
        {
            Database database(draft->path());
            database.run("BEGIN");
            create_tables(database);
            database.run("COMMIT");
            const auto written = write_held(database, path).and_then([&](const RunRow&) {
                database.run(with_log ? "PRAGMA journal_mode = WAL" : "PRAGMA journal_mode = DELETE");
                database.run("SELECT 1 FROM run");
                return outcome_of(database, path);
            });
            if (!written) {
                // Some shared folders cannot map a log's index. There a reader delays commits instead.
                return with_log ? start(path, false) : written;
            }
        }
        draft->lock().guard_log(with_log);
        return draft->publish(keeping_.history).map([&](const QString& kept) {
            replaced_to_ = kept;
            lock_ = std::move(draft->lock());
            database_ = std::make_unique<Database>(path_);
            // The log is opened now, before the load can use up the descriptors.
            database_->run("SELECT 1 FROM run");
            database_->roll_back();
            database_->run("PRAGMA busy_timeout = 0");
        });
    }

    void change_plan(const Plan& plan) { plan_ = PlanRow{plan_to_json(plan, QDir::root()), forecast_}; }

    void add_reading(const Reading& reading) {
        if (database_) {
            held_bytes_ += (readings_[reading_count_++] = encode_reading(reading)).size();
        }
    }

    Result<> commit(Collector& collector, const RunInfo& info, const QString& headline) {
        const Intervals changed = collector.take_changed();
        if (!database_) {
            return tl::unexpected(closed_because_);
        }
        hold(changed, collector.series());
        row_.state = key_of(info.state).toUtf8();
        row_.duration_s = info.duration_s;
        row_.observed_s = info.observed_s;
        row_.headline = headline.toUtf8();
        QJsonObject details = details_of(info, threshold_order_).object();
        details["readings"] = reading_count_;
        row_.details = QJsonDocument(details).toJson(QJsonDocument::Compact);
        row_.totals = encode_interval(collector.totals());
        row_.watched = encode_outcomes(collector.watched());
        const Result<> written = flush();
        if (info.state != RunState::Running) {
            return finish(written.has_value());
        }
        if (!written && held_bytes_ > most_held_bytes) {
            closed_because_ = written.error();
            close();
        }
        return written;
    }

    /// Makes a self-contained file of what is stored and what is held, and puts it at `path`.
    Result<> write_copy(const QString& path) {
        if (!database_) {
            return tl::unexpected(closed_because_);
        }
        return Draft::create(path).and_then([&](Draft draft) {
            database_->run("VACUUM INTO ?", {draft.path()});
            return outcome_of(*database_, path)
                .and_then([&] {
                    Database copy(draft.path());
                    return write_held(copy, path);
                })
                .and_then([&](const RunRow&) {
                    return lock_->is_at(path) ? draft.overwrite()
                                              : draft.publish(keeping_.history).map([](const QString&) {});
                });
        });
    }

    const QString& replaced_to() const { return replaced_to_; }

private:
    void hold(const Intervals& changed, const Series& series) {
        const auto put = [&](QByteArray& place, QByteArray bytes) {
            held_bytes_ += bytes.size() - place.size();
            place = std::move(bytes);
        };
        qint64 last_second = -1;
        for (const auto& [slice, interval] : changed) {
            put(intervals_[slice], encode_interval(interval));
            if (const qint64 second = slice / slices_per_second;
                std::exchange(last_second, second) != second) {
                put(seconds_[second], encode_second(series[second]));
            }
        }
    }

    void drop_held() {
        plan_.reset();
        seconds_.clear();
        intervals_.clear();
        readings_.clear();
        held_bytes_ = 0;
    }

    /// Returns the row as it was written. `path` is for messages.
    Result<RunRow> write_held(Database& database, const QString& path) const {
        RunRow row = row_;
        database.run("BEGIN IMMEDIATE");
        if (plan_) {
            write_row(database, *plan_);
        }
        row.seconds = write_rows(database, seconds_table, seconds_, row.seconds);
        row.slices = write_rows(database, intervals_table, intervals_, row.slices);
        write_rows(database, readings_table, readings_, reading_count_);
        write_row(database, row);
        database.run("COMMIT");
        return outcome_of(database, path).map([&] { return row; });
    }

    Result<> flush() {
        const auto written = write_held(*database_, path_);
        // Emptying the log makes the one file complete between commits. A reader only puts that off.
        database_->run("PRAGMA wal_checkpoint(TRUNCATE)");
        database_->roll_back();
        return written.map([&](const RunRow& row) {
            row_ = row;
            drop_held();
        });
    }

    /// A log can be ended only while no other program has the file open. It waits out a quick reader.
    bool end_log() {
        constexpr int attempts = 10;
        lock_->guard_log(false);
        for (int attempt = 0; attempt < attempts; ++attempt) {
            if (database_->value_of("PRAGMA journal_mode = DELETE") == "delete") {
                return true;
            }
            database_->roll_back();
            QThread::msleep(20);
        }
        return false;
    }

    /// Where the file is held open, locked or gone, a copy takes its place. A reader keeps the old one.
    Result<> finish(bool is_written) {
        const bool is_done = is_written && lock_->is_at(path_) && end_log();
        return (is_done ? Result<>() : write_copy(path_)).map([&] { close(); });
    }

    void close() {
        if (lock_) {
            lock_->guard_log(false);
            database_.reset();
            // SQLite leaves the log of a file that was deleted under it.
            if (!QFileInfo::exists(path_)) {
                remove_side_files(path_);
            }
            lock_.reset();
            drop_held();
        }
    }

    Keeping keeping_;
    QString path_;
    QString replaced_to_;
    QStringList threshold_order_;
    std::optional<LiveLock> lock_;
    std::unique_ptr<Database> database_;
    Error closed_because_{Error::Kind::CannotRun, QObject::tr("The run has ended.")};

    // What the next commit writes.
    RunRow row_;
    QByteArray forecast_;
    std::optional<PlanRow> plan_;
    NumberedRows seconds_;
    NumberedRows intervals_;
    NumberedRows readings_;
    qint64 reading_count_ = 0;
    qint64 held_bytes_ = 0;
};

RunWriter::RunWriter(std::unique_ptr<File> file) : file_(std::move(file)) {}
RunWriter::RunWriter(RunWriter&&) noexcept = default;
RunWriter& RunWriter::operator=(RunWriter&&) noexcept = default;
RunWriter::~RunWriter() = default;

Result<RunWriter> RunWriter::create(const QString& path, const RunInfo& info, const Plan& plan,
                                    const std::optional<Forecast>& forecast, const Keeping& keeping) {
    auto file = std::make_unique<File>(info, plan, forecast, keeping);
    return file->start(path, true).map([&] { return RunWriter(std::move(file)); });
}

Result<> RunWriter::commit(Collector& collector, const RunInfo& info, const QString& headline) {
    return file_->commit(collector, info, headline);
}

void RunWriter::add_reading(const Reading& reading) {
    file_->add_reading(reading);
}

void RunWriter::change_plan(const Plan& plan) {
    file_->change_plan(plan);
}

Result<> RunWriter::rescue_to(const QString& path) {
    return file_->write_copy(path);
}

const QString& RunWriter::replaced_to() const {
    return file_->replaced_to();
}

} // namespace kneepoint
