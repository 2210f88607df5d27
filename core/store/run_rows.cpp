#include "core/store/run_rows.h"

#include "core/store/run_file.h"

#include <zlib.h>

namespace kneepoint::run_schema {
namespace {

/// The CRC-32 of the fields, each after its length and a colon.
qint64 checksum_of(std::initializer_list<QByteArray> fields) {
    uLong crc = 0;
    for (const QByteArray& field : fields) {
        for (const QByteArray& bytes : {QByteArray(QByteArray::number(field.size()) + ':'), field}) {
            crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.constData()), bytes.size());
        }
    }
    return static_cast<qint64>(crc);
}

qint64 checksum_of(const RunRow& row) {
    const auto exact = [](double value) { return QByteArray::number(std::bit_cast<qint64>(value + 0.0)); };
    return checksum_of({row.name, row.started, row.state, row.headline, row.kneepoint_version, row.details,
                        row.totals, row.watched, exact(row.duration_s), exact(row.observed_s),
                        QByteArray::number(row.seconds), QByteArray::number(row.slices),
                        row.keep ? "1" : "0"});
}

qint64 checksum_of(const NumberedTable& table, qint64 number, const QByteArray& cbor) {
    return checksum_of({table.key, QByteArray::number(number), cbor});
}

/// Steps to the one row of the table `name`.
Result<> find_row(const OpenRun& file, QSqlQuery& query, const char* name) {
    if (file.database->next(query)) {
        return {};
    }
    return file.database->fault().isEmpty()
               ? damaged(file.path, QObject::tr("its table \"%1\" is empty").arg(name))
               : read_failure(file.path, *file.database);
}

} // namespace

void create_tables(Database& database) {
    database.run(QString("PRAGMA application_id = %1").arg(application_id));
    database.run(QString("PRAGMA user_version = %1").arg(run_format_version));
    database.run("CREATE TABLE run (name TEXT, started TEXT, state TEXT, duration_s REAL, observed_s REAL, "
                 "headline TEXT, kneepoint_version TEXT, details TEXT, totals BLOB, watched BLOB, "
                 "seconds INTEGER, slices INTEGER, keep INTEGER, checksum INTEGER)");
    database.run("CREATE TABLE plan (json TEXT, forecast TEXT, checksum INTEGER)");
    for (const auto& [name, key] : {seconds_table, intervals_table, readings_table}) {
        database.run(
            QString("CREATE TABLE %1 (%2 INTEGER PRIMARY KEY, cbor BLOB, checksum INTEGER)").arg(name, key));
    }
}

void write_row(Database& database, const RunRow& row) {
    database.run("DELETE FROM run");
    database.run("INSERT INTO run VALUES (CAST(? AS TEXT), CAST(? AS TEXT), CAST(? AS TEXT), ?, ?, "
                 "CAST(? AS TEXT), CAST(? AS TEXT), CAST(? AS TEXT), ?, ?, ?, ?, ?, ?)",
                 {row.name, row.started, row.state, row.duration_s, row.observed_s, row.headline,
                  row.kneepoint_version, row.details, row.totals, row.watched, row.seconds, row.slices,
                  row.keep, checksum_of(row)});
}

void write_row(Database& database, const PlanRow& row) {
    database.run("DELETE FROM plan");
    database.run("INSERT INTO plan VALUES (CAST(? AS TEXT), nullif(CAST(? AS TEXT), ''), ?)",
                 {row.json, row.forecast, checksum_of({row.json, row.forecast})});
}

qint64 write_rows(Database& database, const NumberedTable& table, const NumberedRows& rows, qint64 count) {
    const QString sql = QString("INSERT OR REPLACE INTO %1 VALUES (?, ?, ?)").arg(table.name);
    const auto write = [&](qint64 number, const QByteArray& cbor) {
        database.run(sql, {number, cbor, checksum_of(table, number, cbor)});
    };
    for (auto row = rows.begin(); row != rows.end() && database.fault().isEmpty(); ++row) {
        for (; count < row->first; ++count) {
            write(count, {});
        }
        write(row->first, row->second);
        count = std::max(count, row->first + 1);
    }
    return count;
}

Result<RunRow> read_run_row(const OpenRun& file) {
    QSqlQuery query = file.database->run(
        QString(
            "SELECT CAST(name AS BLOB), CAST(started AS BLOB), CAST(state AS BLOB), CAST(headline AS BLOB), "
            "CAST(kneepoint_version AS BLOB), CAST(details AS BLOB), totals, watched, duration_s, "
            "observed_s, %1 FROM run")
            .arg(file.has_checksums() ? QString("seconds, slices, keep, checksum")
                                      : QString("%1, %1, 1, 0").arg(INT64_MAX)));
    return find_row(file, query, "run").and_then([&]() -> Result<RunRow> {
        int column = 0;
        const auto next = [&] { return query.value(column++); };
        const RunRow row{next().toByteArray(), next().toByteArray(), next().toByteArray(),
                         next().toByteArray(), next().toByteArray(), next().toByteArray(),
                         next().toByteArray(), next().toByteArray(), next().toDouble(),
                         next().toDouble(),    next().toLongLong(),  next().toLongLong(),
                         next().toBool()};
        if (file.has_checksums() && next().toLongLong() != checksum_of(row)) {
            return damaged(file.path, QObject::tr("its description and totals do not match their checksum"));
        }
        return row;
    });
}

Result<PlanRow> read_plan_row(const OpenRun& file) {
    QSqlQuery query =
        file.database->run(QString("SELECT CAST(json AS BLOB), CAST(forecast AS BLOB), %1 FROM plan")
                               .arg(file.has_checksums() ? "checksum" : "0"));
    return find_row(file, query, "plan").and_then([&]() -> Result<PlanRow> {
        const PlanRow row{query.value(0).toByteArray(), query.value(1).toByteArray()};
        if (file.has_checksums() && query.value(2).toLongLong() != checksum_of({row.json, row.forecast})) {
            return damaged(file.path, QObject::tr("its plan does not match its checksum"));
        }
        return row;
    });
}

Result<> each_row(const OpenRun& file, const NumberedTable& table, qint64 first, qint64 end,
                  const std::function<bool(qint64 number, const QByteArray& cbor)>& take) {
    Database& database = *file.database;
    QSqlQuery rows = database.run(QString("SELECT %1, cbor, %2 FROM %3 WHERE %1 >= ? AND %1 < ? ORDER BY %1")
                                      .arg(table.key, file.has_checksums() ? "checksum" : "0", table.name),
                                  {first, end});
    const auto unreadable = [&](qint64 number) {
        return damaged(file.path, QObject::tr("%1 %2 is missing or changed").arg(table.key).arg(number));
    };
    qint64 expected = first;
    while (database.next(rows)) {
        const qint64 number = rows.value(0).toLongLong();
        const QByteArray cbor = rows.value(1).toByteArray();
        const bool is_intact =
            file.has_checksums()
                ? number == expected && rows.value(2).toLongLong() == checksum_of(table, number, cbor)
                : number >= expected && !cbor.isEmpty();
        if (!is_intact || number >= end || !(cbor.isEmpty() || take(number, cbor))) {
            return unreadable(expected);
        }
        expected = number + 1;
    }
    if (!database.fault().isEmpty()) {
        return read_failure(file.path, database);
    }
    return file.has_checksums() && expected < end ? unreadable(expected) : Result<>();
}

} // namespace kneepoint::run_schema
