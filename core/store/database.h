#pragma once

#include "core/base/result.h"

#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>
#include <QVariant>

namespace kneepoint {

/// One SQLite connection, for the thread that made it. After the first failure every statement is skipped,
/// so callers check `fault` once.
class Database {
public:
    /// `immutable` takes no locks and makes no side files, for a place where nothing can be written.
    explicit Database(const QString& path, bool immutable = false);
    ~Database();
    Q_DISABLE_COPY_MOVE(Database)

    /// The query is positioned before its first row.
    QSqlQuery run(const QString& sql, const QVariantList& values = {});
    QVariant value_of(const QString& sql);
    /// Steps to the next row, noting a failure on the way.
    bool next(QSqlQuery& query);

    /// The first failure's cause, in words. Empty while there is none.
    const QString& fault() const { return fault_; }
    /// Whether that cause lies outside the file, as a lock, a permission or a full disk does.
    bool is_obstructed() const { return obstructed_; }
    /// Undoes the open transaction and forgets the failure, so that the work can be tried again.
    void roll_back();

private:
    void note(const QSqlError& error);

    QSqlDatabase connection_;
    QString fault_;
    bool obstructed_ = false;
};

} // namespace kneepoint
