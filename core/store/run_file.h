#pragma once

#include "core/metrics/run.h"

#include <memory>

namespace kneepoint {

class Collector;

constexpr int run_format_version = 3;

struct Keeping {
    /// A person named the run, or ran it in the window, so no history may prune it.
    bool keep = false;
    /// The folder for a run that is replaced. If that cannot be written, the run stays beside its successor.
    QString history;
};

/// Writes a run to its SQLite file as it goes. Until its last commit the file is live: others may read it,
/// but not change it. Use it from one thread.
class RunWriter {
public:
    /// Takes the place of an older run at `path`, which is kept. Refuses to replace anything else.
    static Result<RunWriter> create(const QString& path, const RunInfo& info, const Plan& plan,
                                    const std::optional<Forecast>& forecast = {},
                                    const Keeping& keeping = {});

    RunWriter(RunWriter&&) noexcept;
    RunWriter& operator=(RunWriter&&) noexcept;
    ~RunWriter();

    /// Takes what has changed, in one transaction that waits for no other program. What cannot be written is
    /// held for the next commit. A commit with any state but `Running` is the last, and leaves one
    /// self-contained file. `headline` is kept for lists of runs.
    Result<> commit(Collector& collector, const RunInfo& info, const QString& headline);
    /// Holds it for the next commit.
    void add_reading(const Reading& reading);
    /// Replaces the stored plan at the next commit.
    void change_plan(const Plan& plan);
    /// Writes the whole run to another file, after the last commit has failed.
    Result<> rescue_to(const QString& path);

    /// Where the older run went. Empty if there was none.
    const QString& replaced_to() const;

private:
    class File;

    explicit RunWriter(std::unique_ptr<File> file);

    std::unique_ptr<File> file_;
};

/// What a list shows of a stored run. Reading it does not read the run.
struct RunEntry {
    QString path;
    RunInfo info;
    QString headline;
    /// As in `Keeping`. True for the formats that do not say.
    bool keep = true;
    /// When the file last changed. Only `list_runs` sets it.
    QDateTime modified;
};

/// Checks only the first bytes, so the file may yet be another program's database, or damaged.
bool looks_like_run_file(const QString& path);

Result<RunEntry> read_run_entry(const QString& path);
/// In an unfinished run, VUs that were still under way count as `stopped`. With `added`, it is as if the plan
/// had had those thresholds too; that reads every interval, and takes longer.
Result<Run> load_run(const QString& path, const std::vector<Threshold>& added = {});
/// The sum of the intervals between two whole seconds, or up to the run's end if that comes first. Only
/// `load_run` can find damage in formats 1 and 2, so call that once before.
Result<RangeSum> load_range(const QString& path, std::int64_t from_s, std::int64_t to_s);

// These refuse a live run.

/// Fails as storing a run at `path` would, and changes nothing.
Result<> check_replaceable(const QString& path);
/// Replaces `to` as `RunWriter::create` does. Returns where an older run there went, or an empty string.
Result<QString> copy_run(const QString& from, const QString& to, const QString& history);
// After either of these two, the run is never pruned.
Result<> rename_run(const QString& path, const QString& name);
Result<> comment_on_run(const QString& path, const QString& comment);
Result<> delete_run(const QString& path);

} // namespace kneepoint
