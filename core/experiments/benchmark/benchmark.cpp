#include "core/experiments/benchmark/benchmark.h"

#include "core/base/format.h"
#include "core/stats/descriptive.h"

#include <QObject>

#include <random>

namespace kneepoint {
namespace {

/// The largest unit in which the quickest variant still has a whole digit.
std::pair<QString, double> time_unit_for(const Benchmark& benchmark, BenchMode mode) {
    double min_s = INFINITY;
    for (const Iteration& iteration : benchmark.iterations) {
        min_s = iteration.mode == mode && iteration.score() < min_s ? iteration.score() : min_s;
    }
    return min_s < 1e-3                     ? std::pair("us/op", 1e6)
           : min_s < 1 || std::isinf(min_s) ? std::pair("ms/op", 1e3)
                                            : std::pair("s/op", 1.0);
}

void add_warnings(const Benchmark& benchmark, double busy, std::int64_t dropped, BenchResult& result) {
    Dataset& scores = result.scores;
    if (result.failures.total() > 0) {
        scores.warnings << QObject::tr(
                               "%1 of the VUs of %2 failed (%3). Their time counts, and they score nothing.")
                               .arg(format_percent(scores.failed_share), scores.name,
                                    label_of(result.failures.commonest_first().front().first));
    }
    if (busy > 0.9 || dropped > 0) {
        scores.warnings << QObject::tr("This machine was a limit for %1, so its score says as much about the "
                                       "generator. Use fewer users.")
                               .arg(scores.name);
    }
    // Each round's mean over the forks, since every fork warms up anew.
    std::vector<double> by_round(benchmark.options.iterations);
    for (const std::vector<double>& fork : result.raw) {
        by_round.resize(std::min(by_round.size(), fork.size()));
        std::ranges::transform(by_round, fork, by_round.begin(), std::plus());
    }
    if (const auto trend = !result.raw.empty() && std::isfinite(std::reduce(by_round.begin(), by_round.end()))
                               ? trend_in(by_round)
                               : std::nullopt) {
        scores.warnings << QObject::tr(
                               "The scores of %1 still trend, by %2% from first to last. Warm up for longer.")
                               .arg(scores.name, format_signed(std::round(1000 * *trend) / 10));
    }
}

BenchResult result_of(const Benchmark& benchmark, BenchMode mode, std::size_t variant) {
    const auto [unit, scale] =
        mode == BenchMode::Throughput ? std::pair(QString("ops/s"), 1.0) : time_unit_for(benchmark, mode);
    BenchResult result{.variant = variant, .mode = mode, .scale = scale};
    std::vector<double> scores;
    double busy = 0;
    std::int64_t dropped = 0;
    for (const Iteration& iteration : benchmark.iterations) {
        if (iteration.mode != mode || iteration.variant != variant ||
            iteration.round < benchmark.options.warmup_for(mode)) {
            continue;
        }
        scores.push_back(iteration.score() * scale);
        result.raw.resize(iteration.fork + 1);
        result.raw.back().push_back(scores.back());
        result.operations += iteration.operations;
        result.ok_vus += iteration.ok_vus;
        result.failures += iteration.failures;
        busy += mode == BenchMode::SingleShot ? 0 : iteration.busy;
        dropped += iteration.dropped;
    }
    result.scores = dataset_of(benchmark.variants[variant].name, scores, unit);
    result.scores.mode = mode_keys().at(static_cast<int>(mode));
    result.scores.rounds_id = benchmark.rounds_id;
    result.scores.failed_share = error_rate(result.ok_vus, result.failures).value_or(0);
    add_warnings(benchmark, busy / std::max(1.0, static_cast<double>(scores.size())), dropped, result);
    return result;
}

} // namespace

const QStringList& mode_keys() {
    static const QStringList keys{"thrpt", "avgt", "sample", "ss"};
    return keys;
}

std::vector<BenchMode> modes_named(const QString& key) {
    std::vector<BenchMode> modes;
    for (int i = 0; i < mode_keys().size(); ++i) {
        if (key == "all" || key == mode_keys()[i]) {
            modes.push_back(static_cast<BenchMode>(i));
        }
    }
    return modes;
}

double Iteration::score() const {
    if (mode == BenchMode::Throughput) {
        return throughput;
    }
    return operations.empty() ? NAN : user_time_s / static_cast<double>(operations.count());
}

std::vector<Turn> turns_of(const BenchOptions& options, std::size_t variants, int fork) {
    std::mt19937_64 random((static_cast<std::uint64_t>(options.seed) << 16) + fork);
    std::vector<std::size_t> order(variants);
    std::iota(order.begin(), order.end(), 0);
    std::vector<Turn> turns;
    for (const BenchMode mode : options.modes) {
        for (int round = 0; round < options.warmup_for(mode) + options.iterations; ++round) {
            std::ranges::shuffle(order, random);
            std::ranges::transform(order, std::back_inserter(turns), [&](std::size_t variant) {
                return Turn{mode, round, variant};
            });
        }
    }
    return turns;
}

std::int64_t BenchResult::count() const {
    return mode == BenchMode::SampleTime ? operations.count() : std::llround(scores.moments.count);
}

std::optional<double> BenchResult::score() const {
    return scores.moments.count > 0 ? std::optional(scores.moments.mean) : std::nullopt;
}

std::optional<double> BenchResult::error() const {
    const Moments& moments = scores.moments;
    return moments.count > 2
               ? std::optional(t_factor(0.999, moments.count - 1) * moments.sd / std::sqrt(moments.count))
               : std::nullopt;
}

std::size_t Benchmark::total_turns() const {
    std::size_t rounds = 0;
    for (const BenchMode mode : options.modes) {
        rounds += options.warmup_for(mode) + options.iterations;
    }
    return rounds * variants.size() * std::max(1, options.forks);
}

double Benchmark::seconds_left() const {
    double turns = -static_cast<double>(
        std::ssize(iterations) - std::ranges::count(iterations, BenchMode::SingleShot, &Iteration::mode));
    for (const BenchMode mode : options.modes) {
        turns += mode == BenchMode::SingleShot
                     ? 0
                     : static_cast<double>((options.warmup_for(mode) + options.iterations) * variants.size() *
                                           std::max(1, options.forks));
    }
    return turns * options.seconds;
}

std::vector<BenchResult> results_of(const Benchmark& benchmark) {
    std::vector<BenchResult> results;
    for (const BenchMode mode : benchmark.options.modes) {
        for (std::size_t variant = 0; variant < benchmark.variants.size(); ++variant) {
            results.push_back(result_of(benchmark, mode, variant));
        }
    }
    return results;
}

Comparison comparison_of(const Benchmark& benchmark, const std::vector<BenchResult>& results) {
    std::vector<Dataset> datasets;
    for (const BenchResult& result : results) {
        datasets.push_back(result.scores);
        if (benchmark.options.modes.size() > 1) {
            datasets.back().name += " (" + result.scores.mode + ')';
        }
    }
    const bool is_whole = benchmark.iterations.size() == benchmark.total_turns();
    Comparison comparison =
        compare(std::move(datasets), {.confidence = benchmark.options.confidence, .bootstrap = is_whole})
            .value();
    if (!is_whole) {
        comparison.contrasts.clear();
        comparison.notes.clear();
    }
    return comparison;
}

Wording word_benchmark(const Benchmark& benchmark, const Comparison& comparison) {
    Wording wording = word_comparison(comparison);
    if (benchmark.stopped) {
        return {QObject::tr("Stopped after %1 of %2 iterations")
                    .arg(benchmark.iterations.size())
                    .arg(benchmark.total_turns()),
                (QObject::tr("There is no verdict: stopping at a lucky moment would prove anything.\n") +
                 wording.detail)
                    .trimmed()};
    }
    if (benchmark.iterations.size() < benchmark.total_turns()) {
        wording.headline = QObject::tr("Iteration %1 of %2…")
                               .arg(benchmark.iterations.size() + 1)
                               .arg(benchmark.total_turns());
    } else if (const Dataset& first = comparison.datasets.front(); benchmark.variants.size() == 1) {
        wording.headline = first.failed_share < 1 && first.moments.count > 0
                               ? QObject::tr("%1 scores %2 %3")
                                     .arg(first.name, format_number(first.moments.mean), first.unit)
                               : QObject::tr("No operation succeeded");
    }
    return wording;
}

void make_names_unique(std::vector<Variant>& variants) {
    std::map<QString, int> seen;
    for (Variant& variant : variants) {
        if (const int count = ++seen[variant.name]; count > 1) {
            variant.name += QString(" #%1").arg(count);
        }
    }
}

} // namespace kneepoint
