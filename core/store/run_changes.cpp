#include "core/store/draft.h"
#include "core/store/private_files.h"
#include "core/store/run_file.h"
#include "core/store/run_rows.h"

namespace kneepoint {

Result<QString> copy_run(const QString& from, const QString& to, const QString& history) {
    return check_not_live(from).and_then([&] { return Draft::create(to); }).and_then([&](Draft draft) {
        return copy_to_private_file(from, draft.path()).and_then([&] { return draft.publish(history); });
    });
}

namespace {

Result<> change_run_row(const QString& path, const std::function<void(run_schema::RunRow&)>& change) {
    using namespace run_schema;
    return check_not_live(path).and_then([&] { return open_run(path); }).and_then([&](const OpenRun& file) {
        Database& database = *file.database;
        // Only a transaction that starts by writing waits for its turn.
        database.run("COMMIT");
        database.run("BEGIN IMMEDIATE");
        return read_run_row(file).and_then([&](RunRow row) -> Result<> {
            change(row);
            row.keep = true;
            file.has_checksums() ? write_row(database, row)
                                 : void(database.run("UPDATE run SET name = ?, details = ?",
                                                     {QString(row.name), QString(row.details)}));
            database.run("COMMIT");
            return database.fault().isEmpty() ? Result<>() : cannot_write(path, database.fault());
        });
    });
}

} // namespace

Result<> rename_run(const QString& path, const QString& name) {
    return change_run_row(path, [&](run_schema::RunRow& row) { row.name = name.toUtf8(); });
}

Result<> comment_on_run(const QString& path, const QString& comment) {
    return change_run_row(path, [&](run_schema::RunRow& row) {
        QJsonObject details = QJsonDocument::fromJson(row.details).object();
        details["comment"] = comment;
        row.details = QJsonDocument(details).toJson(QJsonDocument::Compact);
    });
}

Result<> delete_run(const QString& path) {
    return check_not_live(path).and_then([&]() -> Result<> {
        QFile file(path);
        if (!file.remove()) {
            return cannot_run(QObject::tr("Cannot delete %1: %2.").arg(path, file.errorString()));
        }
        remove_side_files(path);
        return {};
    });
}

} // namespace kneepoint
