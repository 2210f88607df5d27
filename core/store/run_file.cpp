#include "core/store/run_file.h"

#include "core/base/files.h"
#include "core/base/format.h"
#include "core/metrics/collector.h"
#include "core/metrics/encoding.h"
#include "core/metrics/record_json.h"
#include "core/plan/limits.h"
#include "core/plan/plan_file.h"
#include "core/store/database.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QTemporaryDir>

namespace kneepoint {
namespace {

/// "KNEE", in the place that SQLite's header has for a file's kind.
constexpr int application_id = 0x4b4e4545;
constexpr double longest_run_s = limits::duration_s + limits::timeout_s * limits::requests + 60;

QVariant text_of(const QJsonDocument& document) {
    return QString::fromUtf8(document.toJson(QJsonDocument::Compact));
}

QVariant text_of(const Plan& plan) {
    return QString::fromUtf8(plan_to_json(plan, QDir::root()));
}

QVariant details_of(const RunInfo& info, const QStringList& threshold_order) {
    QJsonArray examples;
    std::ranges::transform(info.examples, std::back_inserter(examples), example_json);
    QJsonArray agents;
    std::ranges::transform(info.agents, std::back_inserter(agents), agent_json);
    QJsonObject details{{"agents", agents},
                        {"examples", examples},
                        {"notes", QJsonArray::fromStringList(info.notes)},
                        {"command_faults", QJsonArray::fromStringList(info.command_faults)},
                        {"threshold_order", QJsonArray::fromStringList(threshold_order)},
                        {"steered", info.steered},
                        {"imported", info.imported}};
    for (const auto& [key, member] : resource_keys) {
        details[key] = static_cast<qint64>(info.resources.*member);
    }
    return text_of(QJsonDocument(details));
}

void read_details(const QJsonDocument& details, RunInfo& info) {
    info.command_faults = details["command_faults"].toVariant().toStringList();
    info.steered = details["steered"].toBool();
    info.imported = details["imported"].toBool();
    info.notes = details["notes"].toVariant().toStringList();
    std::ranges::transform(details["examples"].toArray(), std::back_inserter(info.examples),
                           example_from_json);
    std::ranges::transform(details["agents"].toArray(), std::back_inserter(info.agents), agent_from_json);
    for (const auto& [key, member] : resource_keys) {
        info.resources.*member = details[key].toInteger();
    }
}

/// A plan's JSON groups its thresholds by name, but what they watched is stored in the order of the run.
void restore_order(std::vector<Threshold>& thresholds, const QStringList& names) {
    auto place = thresholds.begin();
    for (const QString& name : names) {
        if (const auto found = std::ranges::find(place, thresholds.end(), name, &Threshold::name);
            found != thresholds.end()) {
            std::rotate(place++, found, found + 1);
        }
    }
}

tl::unexpected<Error> write_failure(const QString& path, const QString& reason) {
    return cannot_run(QObject::tr("Cannot write %1: %2. Check the free space and the permissions there.")
                          .arg(path, reason));
}

tl::unexpected<Error> not_a_run(const QString& path) {
    return bad_input(
        QObject::tr("%1 is not a Kneepoint run. Runs are the .kneepoint files that the window keeps, and "
                    "that `kneepoint run --out` writes.")
            .arg(path));
}

tl::unexpected<Error> damaged(const QString& path, const QString& reason) {
    return bad_input(
        QObject::tr("%1 is damaged (%2). Restore it from a copy, or run its plan again.").arg(path, reason));
}

Result<std::unique_ptr<Database>> open_run(const QString& path) {
    if (const auto readable = check_readable(path); !readable) {
        return failure_of(readable);
    }
    if (!looks_like_run_file(path)) {
        return not_a_run(path);
    }
    auto database = std::make_unique<Database>(path);
    const int id = database->value_of("PRAGMA application_id").toInt();
    const int version = database->value_of("PRAGMA user_version").toInt();
    if (!database->fault().isEmpty()) {
        return damaged(path, database->fault());
    }
    if (id != application_id) {
        return not_a_run(path);
    }
    if (version > run_format_version) {
        return bad_input(
            QObject::tr("%1 is in format %2, from a newer Kneepoint; this one reads format %3. Update "
                        "Kneepoint to open it.")
                .arg(path, QString::number(version), QString::number(run_format_version)));
    }
    return database;
}

Result<RunEntry> read_entry(Database& database, const QString& path) {
    QSqlQuery row =
        database.run("SELECT name, started, state, duration_s, observed_s, headline, details FROM run");
    if (!database.next(row)) {
        return damaged(path,
                       database.fault().isEmpty() ? QObject::tr("it describes no run") : database.fault());
    }
    RunInfo info{row.value(0).toString(), QDateTime::fromString(row.value(1).toString(), Qt::ISODateWithMs),
                 RunState::Unfinished, row.value(3).toDouble(), row.value(4).toDouble()};
    read_details(QJsonDocument::fromJson(row.value(6).toByteArray()), info);
    for (const RunState state : {RunState::Finished, RunState::Stopped}) {
        if (row.value(2).toString() == key_of(state)) {
            info.state = state;
        }
    }
    if (!(info.duration_s >= 0 && info.duration_s <= info.observed_s && info.observed_s <= longest_run_s)) {
        return damaged(path, QObject::tr("its length is impossible"));
    }
    return RunEntry{path, info, FixedLocale::localised(row.value(5).toString())};
}

Result<Series> read_series(Database& database, const QString& path) {
    Series series;
    series.reserve(static_cast<std::size_t>(
        std::clamp(database.value_of("SELECT count(*) FROM seconds").toDouble(), 0.0, longest_run_s)));
    QSqlQuery rows = database.run("SELECT second, cbor FROM seconds ORDER BY second");
    while (database.next(rows)) {
        const qint64 index = rows.value(0).toLongLong();
        auto second = decode_second(rows.value(1).toByteArray());
        if (!second || index < std::ssize(series) || static_cast<double>(index) > longest_run_s ||
            (second->planned_here.ok > 0) != second->planned_here.latency_ms.has_value() ||
            (second->completed_here.ok > 0) != second->completed_here.latency_ms.has_value()) {
            return damaged(path, QObject::tr("second %1 cannot be read").arg(index));
        }
        series.resize(index);
        series.push_back(std::move(*second));
    }
    if (!database.fault().isEmpty()) {
        return damaged(path, database.fault());
    }
    return series;
}

Result<> each_interval(Database& database, const QString& path, qint64 first_slice, qint64 end_slice,
                       const std::function<void(std::int64_t slice, const Interval&)>& take) {
    QSqlQuery rows = database.run("SELECT slice, cbor FROM intervals WHERE slice >= ? AND slice < ?",
                                  {first_slice, end_slice});
    while (database.next(rows)) {
        const auto interval = decode_interval(rows.value(1).toByteArray());
        if (!interval) {
            return damaged(path, QObject::tr("an interval cannot be read"));
        }
        take(rows.value(0).toLongLong(), *interval);
    }
    return database.fault().isEmpty() ? Result<>() : damaged(path, database.fault());
}

/// Counts the VUs that were still under way as `stopped`. False where the counts cannot be right.
bool close_accounts(Series& series, Interval& totals) {
    std::int64_t sent = 0;
    std::int64_t under_way = 0;
    for (Second& second : series) {
        const std::int64_t unended =
            second.sent - second.planned_here.ok - second.planned_here.failures.total();
        if (unended < 0 || second.sent > totals.sent - sent) {
            return false;
        }
        second.planned_here.failures.add(Cause::Stopped, unended);
        sent += second.sent;
        under_way += unended;
    }
    if (under_way > 0) {
        for (CauseCounts* failures : {&series.back().completed_here.failures, &totals.completed_here.failures,
                                      &totals.planned_here.failures}) {
            failures->add(Cause::Stopped, under_way);
        }
    }
    return sent == totals.sent && sent == totals.completed_here.ok() + totals.completed_here.failed();
}

Result<Run> read_run(Database& database, const QString& path) {
    // One transaction, since the run may still be being written.
    database.run("BEGIN");
    auto entry = read_entry(database, path);
    if (!entry) {
        return failure_of(entry);
    }
    auto plan = plan_from_json(database.value_of("SELECT json FROM plan").toString(), QDir::root());
    if (!plan) {
        return damaged(path, QObject::tr("its plan cannot be read"));
    }
    const auto details = QJsonDocument::fromJson(database.value_of("SELECT details FROM run").toByteArray());
    restore_order(plan->thresholds, details["threshold_order"].toVariant().toStringList());

    const QByteArray forecast_json = database.value_of("SELECT forecast FROM plan").toByteArray();
    const auto forecast = predictor_from_json(QJsonDocument::fromJson(forecast_json).object());
    if (!forecast && !forecast_json.isEmpty()) {
        return damaged(path, QObject::tr("its prediction cannot be read"));
    }

    auto totals = decode_interval(database.value_of("SELECT totals FROM run").toByteArray());
    auto series = read_series(database, path);
    if (!series) {
        return failure_of(series);
    }
    if (!totals || !close_accounts(*series, *totals)) {
        return damaged(path, QObject::tr("its totals do not add up"));
    }
    std::erase_if(entry->info.examples,
                  [&](const Example& each) { return each.step >= plan->requests.size(); });
    return make_run(entry->info, *plan, std::move(*series), std::move(*totals), forecast,
                    decode_interval(database.value_of("SELECT watched FROM run").toByteArray())
                        .value_or(Interval())
                        .steps);
}

/// Sets up a new file beside `path` and moves it into place, so that `path` is always a whole run.
Result<> start_file(const QString& path, const RunInfo& info, const Plan& plan,
                    const std::optional<Predictor>& forecast) {
    const QTemporaryDir scratch(QFileInfo(path).dir().filePath(".kneepoint-XXXXXX"));
    if (!scratch.isValid()) {
        return write_failure(path, scratch.errorString());
    }
    QFile fresh(scratch.filePath("run"));
    {
        Database database(fresh.fileName());
        database.run("BEGIN");
        database.run(QString("PRAGMA application_id = %1").arg(application_id));
        database.run(QString("PRAGMA user_version = %1").arg(run_format_version));
        database.run(
            "CREATE TABLE run (name TEXT, started TEXT, state TEXT, duration_s REAL, observed_s REAL, "
            "headline TEXT, kneepoint_version TEXT, details TEXT, totals BLOB, watched BLOB)");
        database.run("CREATE TABLE seconds (second INTEGER PRIMARY KEY, cbor BLOB)");
        database.run("CREATE TABLE plan (json TEXT, forecast TEXT)");
        database.run("CREATE TABLE intervals (slice INTEGER PRIMARY KEY, cbor BLOB)");
        database.run("INSERT INTO run VALUES (?, ?, ?, 0, 0, '', ?, '{}', ?, NULL)",
                     {info.name, info.started.toUTC().toString(Qt::ISODateWithMs), key_of(info.state),
                      KNEEPOINT_VERSION, encode_interval({})});
        database.run(
            "INSERT INTO plan VALUES (?, ?)",
            {text_of(plan), forecast ? text_of(QJsonDocument(predictor_json(*forecast))) : QVariant()});
        database.run("COMMIT");
        if (!database.fault().isEmpty()) {
            return write_failure(path, database.fault());
        }
    }
    if (!fresh.open(QIODevice::ReadOnly)) {
        return write_failure(path, fresh.errorString());
    }
    // A journal that a killed run left behind would be played back into the new file.
    QFile::remove(path + "-journal");
    return write_file(path, fresh.readAll());
}

} // namespace

RunWriter::RunWriter(const QString& path, const Plan& plan)
    : path_(path), database_(std::make_unique<Database>(path)) {
    std::ranges::transform(plan.thresholds, std::back_inserter(threshold_order_), &Threshold::name);
    // A write-ahead log would hold the newest results outside the file, and a copy would lack them.
    database_->run("PRAGMA journal_mode = DELETE");
}

RunWriter::RunWriter(RunWriter&&) noexcept = default;
RunWriter& RunWriter::operator=(RunWriter&&) noexcept = default;
RunWriter::~RunWriter() = default;

Result<RunWriter> RunWriter::create(const QString& path, const RunInfo& info, const Plan& plan,
                                    const std::optional<Predictor>& forecast) {
    if (const auto writable = check_writable(path); !writable) {
        return failure_of(writable);
    }
    if (QFileInfo(path).size() > 0 && !open_run(path)) {
        return bad_input(
            QObject::tr("%1 exists and is not a run that this Kneepoint can open, so it is left alone. "
                        "Choose another name, or delete it first.")
                .arg(path));
    }
    return start_file(path, info, plan, forecast).map([&] { return RunWriter(path, plan); });
}

Result<> RunWriter::commit(Collector& collector, const RunInfo& info, const QString& headline) {
    database_->run("BEGIN IMMEDIATE");
    qint64 written_second = -1;
    for (const auto& [slice, interval] : collector.take_changed()) {
        database_->run("INSERT OR REPLACE INTO intervals VALUES (?, ?)",
                       {static_cast<qint64>(slice), encode_interval(interval)});
        if (const qint64 second = slice / slices_per_second;
            std::exchange(written_second, second) != second) {
            database_->run("INSERT OR REPLACE INTO seconds VALUES (?, ?)",
                           {second, encode_second(collector.series()[second])});
        }
    }
    if (const auto plan = std::exchange(changed_plan_, std::nullopt)) {
        database_->run("UPDATE plan SET json = ?", {text_of(*plan)});
    }
    database_->run("UPDATE run SET state = ?, duration_s = ?, observed_s = ?, headline = ?, details = ?, "
                   "totals = ?, watched = ?",
                   {key_of(info.state), info.duration_s, info.observed_s, headline,
                    details_of(info, threshold_order_), encode_interval(collector.totals()),
                    encode_interval({.steps = collector.watched()})});
    database_->run("COMMIT");
    if (!database_->fault().isEmpty()) {
        return write_failure(path_, database_->fault());
    }
    return {};
}

bool looks_like_run_file(const QString& path) {
    QFile file(path);
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) && file.read(15) == "SQLite format 3";
}

Result<RunEntry> read_run_entry(const QString& path) {
    return open_run(path).and_then([&](const auto& database) { return read_entry(*database, path); });
}

Result<Run> load_run(const QString& path, const std::vector<Threshold>& added) {
    return open_run(path).and_then([&](const auto& database) {
        Result<Run> run = read_run(*database, path);
        if (!run || added.empty()) {
            return run;
        }
        const std::size_t own = run->watched.size();
        run->plan.thresholds.insert(run->plan.thresholds.end(), added.begin(), added.end());
        run->watched.resize(own + added.size());
        const std::vector<Watch> watches = watches_for(run->plan);
        const auto gather = [&](std::int64_t slice, const Interval& interval) {
            for (std::size_t i = own; i < watches.size(); ++i) {
                watches[i].gather(slice, interval, run->watched[i]);
            }
        };
        return check_thresholds(run->plan)
            .and_then([&] { return each_interval(*database, path, 0, INT64_MAX, gather); })
            .and_then([&] { return std::move(run); });
    });
}

Result<RangeSum> load_range(const QString& path, std::int64_t from_s, std::int64_t to_s) {
    return open_run(path).and_then([&](const auto& database) -> Result<RangeSum> {
        // One transaction, since the run may still be being written.
        database->run("BEGIN");
        const double end_s = database->value_of("SELECT observed_s FROM run").toDouble();
        RangeSum range{static_cast<double>(from_s), std::min(static_cast<double>(to_s), end_s)};
        if (range.to_s <= range.from_s && database->fault().isEmpty()) {
            return bad_input(QObject::tr("Nothing was measured after %1.").arg(format_duration(end_s)));
        }
        const auto end_slice = static_cast<qint64>(std::ceil(range.to_s * slices_per_second));
        return each_interval(*database, path, from_s * slices_per_second, end_slice,
                             [&](std::int64_t, const Interval& interval) { range.sum += interval; })
            .map([&] { return range; });
    });
}

Result<> rename_run(const QString& path, const QString& name) {
    return open_run(path).and_then([&](const auto& database) -> Result<> {
        database->run("UPDATE run SET name = ?", {name});
        return database->fault().isEmpty() ? Result<>() : write_failure(path, database->fault());
    });
}

Result<> delete_run(const QString& path) {
    QFile file(path);
    if (!file.remove()) {
        return cannot_run(QObject::tr("Cannot delete %1: %2.").arg(path, file.errorString()));
    }
    QFile::remove(path + "-journal");
    return {};
}

} // namespace kneepoint
