#pragma once

#include "core/run/run_storage.h"

#include <QJsonObject>
#include <QTemporaryDir>

namespace kneepoint {

/// How a command stores its runs: at `--out`, or else in the history.
StoreOptions store_options(bool in_history, bool is_named);

/// A folder for a run that is copied to `out` once it is whole. It is removed with this object.
Result<QTemporaryDir> scratch_beside(const QString& out);
/// Copies a finished run to `out`. A failure is in the result, which then still names `run`.
Stored copy_to_out(const QString& run, const QString& out);

/// A run that was not stored fails the command only where `--out` asked for it, and is otherwise warned of.
Result<> check_saved(const Stored& stored, bool has_out);

/// Brings the history back within its limits, sparing the runs that `stored` names.
void prune_history_after(const Stored& stored);

/// Adds `saved_to` and `replaced_to`.
QJsonObject with_saved(QJsonObject summary, const Stored& stored);
/// The rows that say where runs went.
QString saved_text(const Stored& stored);

} // namespace kneepoint
