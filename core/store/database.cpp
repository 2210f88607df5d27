#include "core/store/database.h"

#include <QFileInfo>
#include <QUrl>
#include <QUuid>

namespace kneepoint {
namespace {

/// SQLite's primary result codes.
enum class Code {
    Permission = 3,
    Busy = 5,
    Locked = 6,
    ReadOnly = 8,
    InputOutput = 10,
    Full = 13,
    CannotOpen = 14
};

} // namespace

Database::Database(const QString& path, bool immutable)
    : connection_(QSqlDatabase::addDatabase("QSQLITE", QUuid::createUuid().toString())) {
    // The path is made absolute, since SQLite gives names such as ":memory:" and "file:x" a meaning.
    const QString absolute = QFileInfo(path).absoluteFilePath();
    connection_.setDatabaseName(
        immutable ? QUrl::fromLocalFile(absolute).toString(QUrl::FullyEncoded) + "?immutable=1" : absolute);
    connection_.setConnectOptions(immutable ? "QSQLITE_OPEN_URI;QSQLITE_OPEN_READONLY" : "");
    if (!connection_.open()) {
        note(connection_.lastError());
        obstructed_ = true;
    }
}

Database::~Database() {
    const QString name = connection_.connectionName();
    connection_ = {};
    QSqlDatabase::removeDatabase(name);
}

QSqlQuery Database::run(const QString& sql, const QVariantList& values) {
    QSqlQuery query(connection_);
    if (!fault_.isEmpty()) {
        return query;
    }
    query.setForwardOnly(true);
    const bool prepared = query.prepare(sql);
    for (const QVariant& value : values) {
        query.addBindValue(value);
    }
    if (!prepared || !query.exec()) {
        note(query.lastError());
    }
    return query;
}

QVariant Database::value_of(const QString& sql) {
    QSqlQuery query = run(sql);
    return next(query) ? query.value(0) : QVariant();
}

bool Database::next(QSqlQuery& query) {
    if (!fault_.isEmpty()) {
        return false;
    }
    const bool found = query.next();
    if (query.lastError().isValid()) {
        note(query.lastError());
    }
    return found;
}

void Database::roll_back() {
    if (connection_.isOpen()) {
        // This fails harmlessly where SQLite has rolled back by itself.
        connection_.rollback();
        fault_.clear();
        obstructed_ = false;
    }
}

void Database::note(const QSqlError& error) {
    const auto code = static_cast<Code>(error.nativeErrorCode().toInt() & 0xff);
    const bool is_locked = code == Code::Busy || code == Code::Locked;
    obstructed_ = is_locked || code == Code::Permission || code == Code::ReadOnly ||
                  code == Code::InputOutput || code == Code::Full || code == Code::CannotOpen;
    fault_ = is_locked                        ? QObject::tr("another program has locked it")
             : code == Code::Full             ? QObject::tr("the disk is full")
             : error.databaseText().isEmpty() ? error.text()
                                              : error.databaseText();
}

} // namespace kneepoint
