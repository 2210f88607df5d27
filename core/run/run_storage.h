#pragma once

#include "core/metrics/collector.h"
#include "core/report/report.h"
#include "core/store/run_file.h"

namespace kneepoint {

/// Keeps the file of a run up to date, once a second. It stops writing at its first failure.
class RunStorage {
public:
    /// Without a writer, the run is not stored.
    explicit RunStorage(std::optional<RunWriter> writer) : writer_(std::move(writer)) {}

    bool is_due(const RunInfo& info) const;
    /// Takes the collector's changed intervals even where nothing is written, which frees their memory.
    /// `report` may be null.
    void store(Collector& collector, const RunInfo& info, const SharedReport& report);
    void change_plan(const Plan& plan);

    const std::optional<Error>& failure() const { return failure_; }

private:
    std::optional<RunWriter> writer_;
    std::optional<Error> failure_;
    double stored_until_s_ = 0;
};

} // namespace kneepoint
