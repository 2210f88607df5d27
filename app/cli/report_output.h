#pragma once

#include "app/cli/command.h"
#include "core/run/execute.h"

namespace kneepoint {

/// How `run` and `analyze` hand over a report.
struct ReportOutput {
    void declare(Arguments& arguments);
    /// Writes every output even if one fails, so that a full disk does not cost the summary.
    Result<Exit> write(const Report& report) const;

    std::optional<QString> csv;
    bool list_models = false;
    bool json = false;
};

/// "12 of 60 s · 240 VU/s · 199 ok/s · 3.1% failed · Breaks at …"
QString progress_text(const Report& report);

/// Puts an experiment's probe on the progress line.
void show_probe(const SharedReport& report, const QString& path);

} // namespace kneepoint
