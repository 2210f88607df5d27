#pragma once

#include "core/store/live_lock.h"

#include <QTemporaryDir>

namespace kneepoint {

/// A run file that is made out of sight, and then takes its place in one step.
class Draft {
public:
    /// Starts as an empty, live file, on the disk of `destination`.
    static Result<Draft> create(const QString& destination);

    QString path() const { return scratch_.filePath("run"); }
    /// With its links followed.
    const QString& destination() const { return destination_; }
    LiveLock& lock() { return lock_; }

    /// Puts it in place, after keeping any run that is there: see `Keeping::history`. Returns where that
    /// went.
    Result<QString> publish(const QString& history);
    /// Puts it in the place of a file whose `LiveLock` the caller holds.
    Result<> overwrite();

private:
    Draft(QString destination, QTemporaryDir scratch, LiveLock lock)
        : destination_(std::move(destination)), scratch_(std::move(scratch)), lock_(std::move(lock)) {}

    QString destination_;
    QTemporaryDir scratch_;
    LiveLock lock_;
};

/// Removes SQLite's journal and log, which it would play back into the next file of that name.
void remove_side_files(const QString& path);

} // namespace kneepoint
