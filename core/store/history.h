#pragma once

#include "core/store/run_file.h"

namespace kneepoint {

// The history is a folder of run files, with no index to fall out of step.

/// It need not exist. Empty where the user has no home folder.
QString history_folder();

/// Creates the folder if it is missing, and fails unless a run can be stored in it.
Result<> prepare_history(const QString& folder);

/// Newest first. A file that cannot be read is listed by its name, so that opening it can say why. Entries of
/// an `earlier` list are used again where their files have not changed.
std::vector<RunEntry> list_runs(const QString& folder, const std::vector<RunEntry>& earlier = {});

/// A file name that no run has.
QString new_run_name(bool keep = true);
/// A path in `folder` that no run has, or an empty one for no folder. Creates the folder if it is missing.
/// Only a path made without `keep` is ever pruned.
QString new_run_path(const QString& folder, bool keep = true);

/// How much the history holds of the runs that may be pruned.
struct HistoryLimits {
    int runs = 200;
    qint64 bytes = 500'000'000;
};

/// Of the runs that may be pruned, keeps the newest that fit within the limits. It never deletes a
/// live run, one that cannot be read, or one of `spared`.
void prune_history(const QString& folder, const QStringList& spared, const HistoryLimits& limits = {});

} // namespace kneepoint
