#pragma once

#include "core/base/result.h"

#include <QFile>

#include <memory>

namespace kneepoint {

/// Marks a run file as being written. The system holds the mark, so it needs no side file, follows links, and
/// goes when the process dies.
class LiveLock {
public:
    /// Creates an empty file for its owner alone, if there is none. Fails if the file is live already.
    static Result<LiveLock> take(const QString& path);

    /// Whether `path` still leads to the locked file.
    bool is_at(const QString& path) const;

    /// Doubles SQLite's shared lock, which a process loses whenever it closes any descriptor of the file.
    /// Another program could then take itself for the last user, and delete the write-ahead log.
    void guard_log(bool guarded) const;

private:
    explicit LiveLock(std::unique_ptr<QFile> file) : file_(std::move(file)) {}

    std::unique_ptr<QFile> file_;
};

bool is_live(const QString& path);
/// Fails with a message that says so, if a test is writing the file.
Result<> check_not_live(const QString& path);

} // namespace kneepoint
