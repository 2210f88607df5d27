#pragma once

#include "core/compare/comparison.h"
#include "core/metrics/interval.h"
#include "core/plan/plan.h"

namespace kneepoint {

/// JMH's benchmark modes.
enum class BenchMode { Throughput, AverageTime, SampleTime, SingleShot };
/// "thrpt", "avgt", "sample" and "ss".
const QStringList& mode_keys();
/// The modes for one of `mode_keys`, or for "all".
std::vector<BenchMode> modes_named(const QString& key);

struct Variant {
    QString name;
    /// The plan's profile and think times are ignored. One operation is one VU, or a batch of them.
    Plan plan;
    /// Empty unless the plan was read from a file for this benchmark.
    QString path;
};

struct BenchOptions {
    static constexpr int max_iterations = 10'000;
    static constexpr int max_forks = 100;
    static constexpr int max_users = 10'000;
    static constexpr int max_variants = 26;

    std::vector<BenchMode> modes{BenchMode::Throughput};
    /// Warm-up iterations. By default two, and none for a single shot.
    std::optional<int> warmup;
    int iterations = 10;
    double seconds = 1;
    int batch = 1;
    /// With 0, the benchmark runs in this process.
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
    /// Counts from 0 in each fork, with the warm-up first.
    int round = 0;
    std::size_t variant = 0;
    /// The durations of the operations in which every VU succeeded.
    Histogram operations;
    /// Each user's ok operations a second, summed.
    double throughput = 0;
    /// The time summed over all users, including failed operations.
    double user_time_s = 0;
    std::int64_t ok_vus = 0;
    CauseCounts failures;
    std::int64_t dropped = 0;
    /// The share of the time that the sending thread was on a core or waiting for one.
    double busy = 0;

    /// Operations per second, or seconds per operation. A failed operation adds its time but is not counted.
    /// In the time modes, NaN if none succeeded.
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
    /// The measured iterations' scores, in `scores.unit`.
    Dataset scores;
    /// The same scores, grouped by fork.
    std::vector<std::vector<double>> raw;
    /// The durations of all measured operations.
    Histogram operations;
    /// The factor that converts `Iteration::score` to `scores.unit`.
    double scale = 1;
    std::int64_t ok_vus = 0;
    CauseCounts failures;

    /// The number of iterations, or of operations in sample mode.
    std::int64_t count() const;
    std::optional<double> score() const;
    /// The half-width of the 99.9% confidence interval over the iterations. Nothing for fewer than three.
    std::optional<double> error() const;
};

/// A benchmark's settings and the iterations measured so far.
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
/// Has no contrasts for a single variant, or after Stop: the number of rounds is fixed beforehand, so that no
/// one can stop at a lucky moment.
Comparison comparison_of(const Benchmark& benchmark, const std::vector<BenchResult>& results);
Wording word_benchmark(const Benchmark& benchmark, const Comparison& comparison);
/// Appends a number to duplicate names.
void make_names_unique(std::vector<Variant>& variants);

} // namespace kneepoint
