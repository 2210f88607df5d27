#pragma once

#include "core/compare/comparison.h"
#include "core/metrics/interval.h"
#include "core/plan/plan.h"

namespace kneepoint {

/// JMH's.
enum class BenchMode { Throughput, AverageTime, SampleTime, SingleShot };
/// "thrpt", "avgt", "sample" and "ss".
const QStringList& mode_keys();
/// One of those, or "all".
std::vector<BenchMode> modes_named(const QString& key);

struct Variant {
    QString name;
    /// Its profile and its think times play no part. One operation is one VU, or a batch of them.
    Plan plan;
};

struct BenchOptions {
    static constexpr int max_iterations = 10'000;
    static constexpr int max_forks = 100;
    static constexpr int max_users = 10'000;
    static constexpr int max_variants = 26;

    std::vector<BenchMode> modes{BenchMode::Throughput};
    /// By default two, and none for a single shot.
    std::optional<int> warmup;
    int iterations = 10;
    double seconds = 1;
    int batch = 1;
    /// With 0, it is measured in this process.
    int forks = 1;
    int users = 1;
    int seed = 1;
    double confidence = 0.95;

    int warmup_for(BenchMode mode) const { return warmup.value_or(mode == BenchMode::SingleShot ? 0 : 2); }
};

/// One variant's turn in one round.
struct Iteration {
    int fork = 0;
    BenchMode mode = BenchMode::Throughput;
    /// From 0 in each fork, with the warm-up first.
    int round = 0;
    std::size_t variant = 0;
    /// Of the operations in which every VU succeeded.
    Histogram operations;
    /// Each user's ok operations a second, summed.
    double throughput = 0;
    /// All the users' time, on failures too.
    double user_time_s = 0;
    std::int64_t ok_vus = 0;
    CauseCounts failures;
    std::int64_t dropped = 0;
    /// The share of the time that the sending thread was on a core or waiting for one.
    double busy = 0;

    /// Operations a second, or seconds for one. A failure takes time and counts for nothing. NaN for a time
    /// where none succeeded.
    double score() const;
};

struct Turn {
    BenchMode mode;
    int round;
    std::size_t variant;
};

/// One fork's turns: every round has each variant once, in seeded random order.
std::vector<Turn> turns_of(const BenchOptions& options, std::size_t variants, int fork);

/// One row of JMH's table.
struct BenchResult {
    std::size_t variant = 0;
    BenchMode mode = BenchMode::Throughput;
    /// Its measured iterations' scores, in `unit`.
    Dataset scores;
    /// By fork.
    std::vector<std::vector<double>> raw;
    /// Of all its measured operations.
    Histogram operations;
    /// What turns a score into `scores.unit`.
    double scale = 1;
    std::int64_t ok_vus = 0;
    CauseCounts failures;

    /// Iterations, or in sample mode operations.
    std::int64_t count() const;
    std::optional<double> score() const;
    /// The half-width at 99.9%, over the iterations. Nothing for fewer than three.
    std::optional<double> error() const;
};

/// What is known so far.
struct Benchmark {
    BenchOptions options;
    std::vector<Variant> variants;
    QString rounds_id;
    std::vector<Iteration> iterations;
    bool stopped = false;

    std::size_t total_turns() const;
    /// Single shots are taken to be instant.
    double seconds_left() const;
};

std::vector<BenchResult> results_of(const Benchmark& benchmark);
/// With no contrasts for one variant, and none after Stop: the number of rounds is fixed beforehand, so that
/// no one can stop at a lucky moment.
Comparison comparison_of(const Benchmark& benchmark, const std::vector<BenchResult>& results);
Wording word_benchmark(const Benchmark& benchmark, const Comparison& comparison);
/// Numbers the names that come twice.
void tell_apart(std::vector<Variant>& variants);

} // namespace kneepoint
