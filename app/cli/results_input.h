#pragma once

#include "app/cli/command.h"
#include "core/report/report.h"

namespace kneepoint {

/// Reads a stored run, or JMeter results as `--as` and `--timestamps` say.
class ResultsInput {
public:
    void declare(Arguments& arguments);
    void declare_thresholds(Arguments& arguments);
    bool adds_thresholds() const { return !thresholds_.isEmpty(); }

    /// JMeter results are also stored as a run at `store_path`, if there is one.
    Result<SharedReport> read(const QString& path, const QString& store_path = {}) const;

private:
    std::optional<QString> as_;
    std::optional<QString> timestamps_;
    QStringList thresholds_;
};

} // namespace kneepoint
