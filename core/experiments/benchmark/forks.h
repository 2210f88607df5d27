#pragma once

#include "core/experiments/benchmark/measure.h"

namespace kneepoint {

/// The hidden subcommand that calls `serve_fork`.
constexpr auto fork_subcommand = "bench-fork";

struct ForkSetup {
    /// The `kneepoint` executable.
    QString program;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
};

/// Runs the forks one after another, each in a fresh process. `on_progress` gets what is known after each
/// iteration.
Result<Benchmark> run_benchmark(std::vector<Variant> variants, const BenchOptions& options,
                                const ForkSetup& setup, const StopFlag& stop,
                                const std::function<void(const Benchmark&)>& on_progress = {});

/// Runs one fork: reads its settings from standard input, and writes each iteration to standard output.
Result<> serve_fork(StopFlag& stop);

} // namespace kneepoint
