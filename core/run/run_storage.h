#pragma once

#include "core/metrics/collector.h"
#include "core/report/report.h"
#include "core/store/run_file.h"

namespace kneepoint {

struct StoreOptions {
    Keeping keeping;
    /// The run's path lies in the history, and was not asked for. A failure to create it then holds up no
    /// test.
    bool in_history = false;
    /// Told once, while the test goes on, that its file cannot be written.
    std::function<void(const QString& message)> warn;
};

/// What became of a run's file.
struct Stored {
    /// Absolute. Empty unless the whole run is there.
    QString saved_to;
    /// Where the run that it replaced went.
    QString replaced_to;
    /// Why the whole run is not where it was meant to be.
    std::optional<Error> failure;
};

/// Keeps the file of a run up to date, once a second. No failure to write it ends the run.
class RunStorage {
public:
    /// With an empty `path`, the run is not stored.
    static Result<RunStorage> create(const QString& path, const StoreOptions& options, const RunInfo& info,
                                     const Plan& plan, const std::optional<Forecast>& forecast);

    bool is_due(const RunInfo& info) const;
    /// Takes the collector's changed intervals even where nothing is written, which frees their memory.
    /// `report` may be null.
    void store(Collector& collector, const RunInfo& info, const SharedReport& report);
    void change_plan(const Plan& plan);
    void add_reading(const Reading& reading);

    /// Call it after the last `store`.
    Stored finish();

private:
    RunStorage(QString path, StoreOptions options) : path_(std::move(path)), options_(std::move(options)) {}

    /// Tries the history, which may be on another disk. Returns the path there, or an empty one.
    QString rescue();
    void warn_once();

    QString path_;
    StoreOptions options_;
    std::optional<RunWriter> writer_;
    /// Of the latest attempt to write.
    std::optional<Error> failure_;
    double stored_until_s_ = 0;
};

} // namespace kneepoint
