#pragma once

#include "core/compare/dataset.h"
#include "core/report/wording.h"
#include "core/stats/significance.h"

namespace kneepoint {

struct CompareOptions {
    /// A fraction, not a percentage.
    double confidence = 0.95;
    /// Values are paired by their order.
    bool paired = false;
    /// For values whose unit does not tell which direction is better.
    bool higher_is_better = false;
    bool bootstrap = true;
};

enum class Outcome { Better, Worse, Unproven };
const char* key_of(Outcome outcome);

/// One candidate against its baseline.
struct Contrast {
    enum class Method { Paired, Welch, WelchOnForks };

    /// Indexes into the comparison's datasets.
    std::size_t baseline = 0;
    std::size_t candidate = 0;
    Method method = Method::Welch;
    std::optional<TTest> pooled;
    /// Computed on the forks' means if `method` is `WelchOnForks`.
    std::optional<TTest> welch;
    std::optional<TTest> paired;
    std::optional<RankTest> ranks;
    /// The method's p-value, after Holm's correction over all the candidates.
    double adjusted_p = 1;
    bool different = false;
    bool higher_is_better = false;
    Outcome outcome = Outcome::Unproven;
    QString sentence;
    QStringList warnings;

    const std::optional<TTest>& deciding() const { return method == Method::Paired ? paired : welch; }
    /// Whether the candidate is worse by more than `percent`, even at the favourable end of its interval.
    bool is_worse_than(double percent) const;
};

const char* key_of(Contrast::Method method);

struct Comparison {
    CompareOptions options;
    std::vector<Dataset> datasets;
    /// For each dataset, unless only its moments are known.
    std::vector<std::optional<Description>> descriptions;
    std::vector<Contrast> contrasts;
    /// Remarks on the comparison as a whole.
    QStringList notes;
    int resamples = 0;
};

constexpr std::size_t max_datasets = 1000;

/// Compares each dataset with the first of its mode. If several files hold the same benchmarks, compares each
/// with the first of the same name.
Result<Comparison> compare(std::vector<Dataset> datasets, const CompareOptions& options);
/// Refuses a dataset that is too small, or constant, and names its place.
Result<> check_comparable(const Dataset& dataset);

Wording word_comparison(const Comparison& comparison);

} // namespace kneepoint
