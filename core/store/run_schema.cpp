#include "core/store/run_schema.h"

#include "core/base/files.h"
#include "core/metrics/record_json.h"
#include "core/store/live_lock.h"
#include "core/store/run_file.h"

#include <QFileInfo>
#include <QJsonArray>

#include <bit>

namespace kneepoint::run_schema {
namespace {

tl::unexpected<Error> not_a_run(const QString& path) {
    return bad_input(
        QObject::tr("%1 is not a Kneepoint run. Runs are the .kneepoint files that the window and "
                    "`kneepoint run` write.")
            .arg(path));
}

QByteArray header_of(const QString& path) {
    constexpr int header_bytes = 100;
    QFile file(path);
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) ? file.read(header_bytes)
                                                                      : QByteArray();
}

/// Either mark will do, so that a run with the other one damaged is still known for a run.
bool is_header_of_database(const QByteArray& header) {
    constexpr int place_of_id = 68;
    return header.startsWith("SQLite format 3") || header.mid(place_of_id, 5) == QByteArray("KNEE\0", 5);
}

/// A killed run still asks for a write-ahead log, even as a lone copy on a read-only disk.
bool needs_log_that_cannot_be_made(const QString& path, const QByteArray& header) {
    constexpr int place_of_journal_mode = 19;
    const QFileInfo file(QFileInfo(path).canonicalFilePath());
    return header.mid(place_of_journal_mode, 1) == "\2" && QFileInfo(file.filePath() + "-wal").size() == 0 &&
           !(file.isWritable() && QFileInfo(file.path()).isWritable());
}

} // namespace

QJsonDocument details_of(const RunInfo& info, const QStringList& threshold_order) {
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
                        {"imported", info.imported},
                        {"has_statuses", info.known.statuses},
                        {"has_bytes_in", info.known.bytes_in},
                        {"has_bytes_out", info.known.bytes_out}};
    for (const auto& [key, member] : resource_keys) {
        details[key] = static_cast<qint64>(info.resources.*member);
    }
    return QJsonDocument(details);
}

void read_details(const QJsonDocument& details, RunInfo& info) {
    info.command_faults = details["command_faults"].toVariant().toStringList();
    info.comment = details["comment"].toString();
    info.steered = details["steered"].toBool();
    info.imported = details["imported"].toBool();
    info.known = {details["has_statuses"].toBool(), details["has_bytes_in"].toBool(),
                  details["has_bytes_out"].toBool()};
    info.notes = details["notes"].toVariant().toStringList();
    std::ranges::transform(details["examples"].toArray(), std::back_inserter(info.examples),
                           example_from_json);
    std::ranges::transform(details["agents"].toArray(), std::back_inserter(info.agents), agent_from_json);
    for (const auto& [key, member] : resource_keys) {
        info.resources.*member = details[key].toInteger();
    }
}

tl::unexpected<Error> damaged(const QString& path, const QString& reason) {
    return bad_input(
        QObject::tr("%1 is damaged (%2). Restore it from a copy, or run its plan again.").arg(path, reason));
}

tl::unexpected<Error> read_failure(const QString& path, const Database& database) {
    return database.is_obstructed()
               ? cannot_run(QObject::tr("Cannot read %1: %2.").arg(path, database.fault()))
               : damaged(path, database.fault());
}

Result<OpenRun> open_run(const QString& path) {
    if (const auto readable = check_readable(path); !readable) {
        return failure_of(readable);
    }
    const QByteArray header = header_of(path);
    if (!is_header_of_database(header)) {
        return not_a_run(path);
    }
    // Asked before the state is read, so that a run that ends in between is not taken for a killed one.
    const bool live = is_live(path);
    OpenRun run{path, std::make_unique<Database>(path, !live && needs_log_that_cannot_be_made(path, header)),
                0, live};
    Database& database = *run.database;
    // One transaction, since the run may still be being written.
    database.run("BEGIN");
    const auto id = static_cast<quint32>(database.value_of("PRAGMA application_id").toInt());
    run.version = database.value_of("PRAGMA user_version").toInt();
    const bool has_checksums =
        database.value_of("SELECT count(*) FROM pragma_table_info('run') WHERE name = 'checksum'").toBool();
    if (!database.fault().isEmpty()) {
        return read_failure(path, database);
    }
    constexpr int most_flipped_bits = 2;
    if (std::popcount(id ^ application_id) > most_flipped_bits) {
        return not_a_run(path);
    }
    if (run.version > run_format_version) {
        return bad_input(
            QObject::tr("%1 is in format %2, from a newer Kneepoint; this one reads format %3. Update "
                        "Kneepoint to open it. If there is no newer one, the file is damaged.")
                .arg(path, QString::number(run.version), QString::number(run_format_version)));
    }
    if (id != application_id || run.version < 1 || has_checksums != run.has_checksums()) {
        return damaged(path, QObject::tr("its header does not fit its tables"));
    }
    return run;
}

} // namespace kneepoint::run_schema

bool kneepoint::looks_like_run_file(const QString& path) {
    return run_schema::is_header_of_database(run_schema::header_of(path));
}
