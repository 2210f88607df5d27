#pragma once

#include "core/store/run_schema.h"

#include <functional>
#include <map>

/// The tables of a run file, and the checksums that go with their rows. Text is kept as its UTF-8 bytes,
/// which reach the file unchanged.
namespace kneepoint::run_schema {

struct RunRow {
    QByteArray name;
    QByteArray started;
    QByteArray state;
    QByteArray headline;
    QByteArray kneepoint_version;
    QByteArray details;
    QByteArray totals;
    QByteArray watched;
    double duration_s = 0;
    double observed_s = 0;
    // How many rows the numbered tables have. Formats 1 and 2 do not say, and may have any number.
    qint64 seconds = 0;
    qint64 slices = 0;
    bool keep = false;
};

struct PlanRow {
    QByteArray json;
    QByteArray forecast;
};

/// A table of CBOR rows. They are numbered from 0 with no gap, so a missing one shows.
struct NumberedTable {
    const char* name;
    const char* key;
};

constexpr NumberedTable seconds_table{"seconds", "second"};
constexpr NumberedTable intervals_table{"intervals", "slice"};
/// `details.readings` counts its rows. A file with none need not have the table.
constexpr NumberedTable readings_table{"readings", "reading"};

using NumberedRows = std::map<qint64, QByteArray>;

void create_tables(Database& database);

void write_row(Database& database, const RunRow& row);
void write_row(Database& database, const PlanRow& row);
/// Writes `rows` into a table that has `count` rows, with empty ones in the gaps. Returns the new count.
qint64 write_rows(Database& database, const NumberedTable& table, const NumberedRows& rows, qint64 count);

Result<RunRow> read_run_row(const OpenRun& file);
Result<PlanRow> read_plan_row(const OpenRun& file);
/// Gives `take` the rows from `first` up to `end`, in order, without the empty ones. It returns false for a
/// row that makes no sense.
Result<> each_row(const OpenRun& file, const NumberedTable& table, qint64 first, qint64 end,
                  const std::function<bool(qint64 number, const QByteArray& cbor)>& take);

} // namespace kneepoint::run_schema
