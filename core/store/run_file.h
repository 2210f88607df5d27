#pragma once

#include "core/metrics/run.h"

#include <memory>

namespace kneepoint {

class Collector;
class Database;

constexpr int run_format_version = 2;

/// Writes a run to its SQLite file as it goes. Use it from one thread.
class RunWriter {
public:
    /// Replaces an older run at `path` in one step, and refuses to replace anything else.
    static Result<RunWriter> create(const QString& path, const RunInfo& info, const Plan& plan,
                                    const std::optional<Forecast>& forecast = {});

    RunWriter(RunWriter&&) noexcept;
    RunWriter& operator=(RunWriter&&) noexcept;
    ~RunWriter();

    /// Takes what has changed, in one transaction: the file holds all of it or none. `headline` is kept for
    /// lists of runs.
    Result<> commit(Collector& collector, const RunInfo& info, const QString& headline);
    /// Replaces the stored plan at the next commit.
    void change_plan(const Plan& plan) { changed_plan_ = plan; }

private:
    RunWriter(const QString& path, const Plan& plan);

    QString path_;
    QStringList threshold_order_;
    std::unique_ptr<Database> database_;
    std::optional<Plan> changed_plan_;
};

/// What a list shows of a stored run. Reading it does not read the run.
struct RunEntry {
    QString path;
    RunInfo info;
    QString headline;
};

/// Checks only the first bytes, so the file may yet be another program's database, or damaged.
bool looks_like_run_file(const QString& path);

Result<RunEntry> read_run_entry(const QString& path);
/// In an unfinished run, VUs that were still under way count as `stopped`. With `added`, it is as if the plan
/// had had those thresholds too; that reads every interval, and takes longer.
Result<Run> load_run(const QString& path, const std::vector<Threshold>& added = {});
/// The sum of the intervals between two whole seconds, or up to the run's end if that comes first.
Result<RangeSum> load_range(const QString& path, std::int64_t from_s, std::int64_t to_s);

Result<> rename_run(const QString& path, const QString& name);
Result<> delete_run(const QString& path);

} // namespace kneepoint
