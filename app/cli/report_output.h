#pragma once

#include "app/cli/command.h"
#include "core/run/execute.h"

namespace kneepoint {

/// The output options that `run` and `analyze` share.
struct ReportOutput {
    void declare(Arguments& arguments);
    /// Writes every output even if one fails, so that a full disk does not cost the summary.
    Result<Exit> write(const Report& report, const Stored& stored) const;

    /// For a run that sent no load, so that a pipeline does not publish an earlier run's JUnit file.
    void write_failure(const QString& name, const Error& error) const;

    std::vector<std::optional<QString>> files() const { return {csv, steps_csv, junit}; }

    std::optional<QString> csv;
    std::optional<QString> steps_csv;
    std::optional<QString> junit;
    bool list_models = false;
    bool json = false;
};

/// `passed` is nothing where a threshold cannot be judged.
inline Exit status_of(std::optional<bool> passed) {
    return !passed ? Exit::CannotJudge : *passed ? Exit::Done : Exit::Failed;
}

/// "12 of 60 s · 240 VU/s · 199 ok/s · 3.1% failed · Breaks at …"
QString progress_text(const Report& report);

/// Puts an experiment's probe on the progress line.
void show_probe(const SharedReport& report, const QString& path);

} // namespace kneepoint
