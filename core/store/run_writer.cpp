#include "core/base/files.h"
#include "core/metrics/collector.h"
#include "core/metrics/encoding.h"
#include "core/plan/plan_file.h"
#include "core/store/run_file.h"
#include "core/store/run_schema.h"

#include <QTemporaryDir>

namespace kneepoint {
namespace {

using namespace run_schema;

QVariant text_of(const QJsonDocument& document) {
    return QString::fromUtf8(document.toJson(QJsonDocument::Compact));
}

QVariant text_of(const Plan& plan) {
    return QString::fromUtf8(plan_to_json(plan, QDir::root()));
}

tl::unexpected<Error> write_failure(const QString& path, const QString& reason) {
    return cannot_run(QObject::tr("Cannot write %1: %2. Check the free space and the permissions there.")
                          .arg(path, reason));
}

/// Sets up a new file beside `path` and moves it into place, so that `path` is always a whole run.
Result<> start_file(const QString& path, const RunInfo& info, const Plan& plan,
                    const std::optional<Forecast>& forecast) {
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
            {text_of(plan), forecast ? text_of(QJsonDocument(forecast_to_json(*forecast))) : QVariant()});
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
                                    const std::optional<Forecast>& forecast) {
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
                    text_of(details_of(info, threshold_order_)), encode_interval(collector.totals()),
                    encode_outcomes(collector.watched())});
    database_->run("COMMIT");
    if (!database_->fault().isEmpty()) {
        return write_failure(path_, database_->fault());
    }
    return {};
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
