#pragma once

#include "core/base/result.h"

#include <QSqlDatabase>
#include <QSqlQuery>
#include <QVariant>

namespace kneepoint {

/// One SQLite connection, for the thread that made it. After the first failure every statement is skipped,
/// so callers check `fault` once.
class Database {
public:
    explicit Database(const QString& path);
    ~Database();
    Q_DISABLE_COPY_MOVE(Database)

    /// The query is positioned before its first row.
    QSqlQuery run(const QString& sql, const QVariantList& values = {});
    QVariant value_of(const QString& sql);
    /// Steps to the next row, noting a failure on the way.
    bool next(QSqlQuery& query);

    /// The first failure's message. Empty while there is none.
    const QString& fault() const { return fault_; }

private:
    QSqlDatabase connection_;
    QString fault_;
};

} // namespace kneepoint
