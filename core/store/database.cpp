#include "core/store/database.h"

#include <QFileInfo>
#include <QSqlError>
#include <QUuid>

namespace kneepoint {
namespace {

QString text_of(const QSqlError& error) {
    return error.databaseText().isEmpty() ? error.text() : error.databaseText();
}

} // namespace

Database::Database(const QString& path)
    : connection_(QSqlDatabase::addDatabase("QSQLITE", QUuid::createUuid().toString())) {
    // The path is made absolute, since SQLite gives names such as ":memory:" and "file:x" a meaning.
    connection_.setDatabaseName(QFileInfo(path).absoluteFilePath());
    if (!connection_.open()) {
        fault_ = text_of(connection_.lastError());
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
        fault_ = text_of(query.lastError());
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
        fault_ = text_of(query.lastError());
    }
    return found;
}

} // namespace kneepoint
