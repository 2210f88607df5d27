#include "core/compare/comparison.h"

#include "core/base/format.h"

#include <QObject>

namespace kneepoint {
namespace {

constexpr int min_values = 3;

/// For each dataset, the index of its baseline, which may be its own.
std::vector<std::size_t> baselines_of(const std::vector<Dataset>& datasets) {
    const auto first_with = [&](const Dataset& dataset, bool by_key) -> std::size_t {
        return std::ranges::find_if(datasets,
                                    [&](const Dataset& other) {
                                        return by_key ? other.mode == dataset.mode && other.key == dataset.key
                                                      : other.mode == dataset.mode || other.mode.isEmpty() ||
                                                            dataset.mode.isEmpty();
                                    }) -
               datasets.begin();
    };
    bool has_namesakes = false;
    for (std::size_t i = 0; i < datasets.size(); ++i) {
        has_namesakes = has_namesakes || (!datasets[i].key.isEmpty() && first_with(datasets[i], true) != i);
    }
    std::vector<std::size_t> baselines;
    std::ranges::transform(datasets, std::back_inserter(baselines),
                           [&](const Dataset& dataset) { return first_with(dataset, has_namesakes); });
    return baselines;
}

void add_paired(const Dataset& a, const Dataset& b, double confidence, Contrast& contrast) {
    std::vector<double> first;
    std::vector<double> second;
    for (std::size_t i = 0; i < std::min(a.values.size(), b.values.size()); ++i) {
        if (!std::isnan(a.values[i]) && !std::isnan(b.values[i])) {
            first.push_back(a.values[i]);
            second.push_back(b.values[i]);
        }
    }
    contrast.method = Contrast::Method::Paired;
    contrast.paired = first.size() >= min_values ? paired_t(first, second, confidence) : std::nullopt;
}

void add_second_opinions(const Dataset& a, const Dataset& b, double confidence, Contrast& contrast) {
    const std::vector<double> first = known_values(a);
    const std::vector<double> second = known_values(b);
    if (first.empty() || second.empty()) {
        return;
    }
    contrast.ranks = mann_whitney(first, second);
    if (contrast.method == Contrast::Method::Paired) {
        return;
    }
    if (equal_spread_p(first, second) < 0.05 &&
        std::max(a.moments.sd, b.moments.sd) > 1.2 * std::min(a.moments.sd, b.moments.sd)) {
        contrast.warnings << QObject::tr("%1 and %2 scatter differently, so do not go by the pooled test.")
                                 .arg(a.name, b.name);
    }
    const double alpha = 1 - confidence;
    // With very few values, the rank test can never reach significance.
    if (const auto& test = contrast.welch; contrast.method == Contrast::Method::Welch && test &&
                                           std::min(first.size(), second.size()) >= 5 &&
                                           (test->p < alpha) != (contrast.ranks->p < alpha)) {
        contrast.warnings
            << QObject::tr("For %1 the t-test and Mann-Whitney disagree: look at the dot plot for outliers.")
                   .arg(b.name);
    }
}

/// Runs `test` on moments that may be rounded. Rounding does not average out as scatter does, so the p-value
/// is that of the closest means and the widest scatter that the digits allow, and the interval covers them
/// all.
std::optional<TTest> allowing_for_rounding(decltype(welch_t)& test, const Dataset& a, const Dataset& b,
                                           double confidence) {
    const auto widest = [](const Dataset& dataset, double shift) {
        return Moments{dataset.moments.count, dataset.moments.mean + shift,
                       dataset.moments.sd + dataset.sd_rounding};
    };
    std::optional<TTest> result = test(widest(a, 0), widest(b, 0), confidence);
    const double rounding = a.mean_rounding + b.mean_rounding;
    if (!result || rounding == 0) {
        return result;
    }
    const double shift = -std::clamp(result->difference, -rounding, rounding);
    const TTest closest = test(widest(a, 0), widest(b, shift), confidence).value_or(TTest());
    result->t = closest.t;
    result->p = closest.p;
    result->half_width += rounding;
    if (result->percent_half_width) {
        const double ratio = std::abs(b.moments.mean / a.moments.mean);
        *result->percent_half_width +=
            100 * (b.mean_rounding + ratio * a.mean_rounding) / (std::abs(a.moments.mean) - a.mean_rounding);
    }
    return result;
}

Result<Contrast> contrast_of(const Dataset& a, const Dataset& b, const CompareOptions& options) {
    Contrast contrast{.higher_is_better = options.higher_is_better || is_rate(a.unit) || is_rate(b.unit)};
    if (options.paired && (a.values.size() != b.values.size() || a.values.empty())) {
        return bad_input(
            QObject::tr("A paired test needs as many values on each side, but %1 has %2 and %3 has %4.")
                .arg(a.place, format_count(std::ssize(a.values)), b.place,
                     format_count(std::ssize(b.values))));
    }
    if (std::min(a.moments.count, b.moments.count) < min_values || !a.untestable.isEmpty() ||
        !b.untestable.isEmpty()) {
        return contrast;
    }
    contrast.pooled = allowing_for_rounding(pooled_t, a, b, options.confidence);
    contrast.welch = allowing_for_rounding(welch_t, a, b, options.confidence);
    if (options.paired || (!a.rounds_id.isEmpty() && a.rounds_id == b.rounds_id)) {
        add_paired(a, b, options.confidence, contrast);
    } else if (std::min(a.fork_means.size(), b.fork_means.size()) >= min_values) {
        contrast.method = Contrast::Method::WelchOnForks;
        contrast.welch = welch_t(moments_of(a.fork_means), moments_of(b.fork_means), options.confidence);
    }
    add_second_opinions(a, b, options.confidence, contrast);
    return contrast;
}

QString change_of(const TTest& test, const QString& unit) {
    const QString amount =
        (format_signed(test.difference) + " ± " + format_number(test.half_width) + ' ' + unit).trimmed();
    // The percentage's interval also holds the baseline's error, so at the very edge it can contradict the
    // test.
    if (test.percent && (std::abs(*test.percent) > *test.percent_half_width) !=
                            (std::abs(test.difference) > test.half_width)) {
        return QObject::tr("%1% (%2)").arg(format_signed(*test.percent), amount);
    }
    return test.percent
               ? QObject::tr("%1% ± %2% (%3)")
                     .arg(format_signed(*test.percent), format_number(*test.percent_half_width), amount)
               : amount;
}

void decide(const Dataset& a, const Dataset& b, double confidence, Contrast& contrast) {
    const auto& test = contrast.deciding();
    if (const QString& why = b.untestable.isEmpty() ? a.untestable : b.untestable; !why.isEmpty()) {
        contrast.sentence = QObject::tr("%1 cannot be compared with %2: %3").arg(b.name, a.name, why);
        return;
    }
    if (!test) {
        contrast.sentence =
            (std::min(a.moments.count, b.moments.count) < min_values
                 ? QObject::tr("%1 cannot be compared with %2: that takes three scores of each.")
                 : QObject::tr("%1 cannot be compared with %2: the values do not vary, so there is no "
                               "scatter to judge by."))
                .arg(b.name, a.name);
        return;
    }
    contrast.different = contrast.adjusted_p < 1 - confidence;
    if (!contrast.different && 2 * (a.mean_rounding + b.mean_rounding) > test->half_width) {
        contrast.warnings << QObject::tr("Most of the uncertainty comes from rounded scores. Compare the "
                                         "JSON, or run JMH with a smaller time unit.");
    }
    const QString change = change_of(*test, a.unit);
    const QString level = format_number(100 * confidence);
    if (!contrast.different) {
        contrast.sentence =
            (test->p < 1 - confidence ? QObject::tr("No difference proven between %1 and %2, allowing for "
                                                    "the number of candidates: %3 at %4%.")
                                      : QObject::tr("No difference proven between %1 and %2: %3 at %4%."))
                .arg(b.name, a.name, change, level);
        return;
    }
    const bool better = (test->difference > 0) == contrast.higher_is_better;
    // Failing is often quicker than working, so the side that failed more cannot win.
    if (const Dataset &winner = better ? b : a, &loser = better ? a : b;
        winner.failed_share > loser.failed_share + 0.001) {
        contrast.sentence =
            QObject::tr(
                "%1 differs from %2 by %3 at %4%, but neither is proven better: %5 of the VUs of %6 failed.")
                .arg(b.name, a.name, change, level, format_percent(winner.failed_share), winner.name);
        return;
    }
    contrast.outcome = better ? Outcome::Better : Outcome::Worse;
    contrast.sentence = (better ? QObject::tr("%1 is better than %2: %3 at %4%.")
                                : QObject::tr("%1 is worse than %2: %3 at %4%."))
                            .arg(b.name, a.name, change, level);
}

void describe_all(Comparison& comparison) {
    std::size_t values = 0;
    for (const Dataset& dataset : comparison.datasets) {
        values += dataset.values.size();
    }
    comparison.resamples = comparison.options.bootstrap ? affordable_resamples(values) : 0;
    for (Dataset& dataset : comparison.datasets) {
        const std::vector<double> known = known_values(dataset);
        comparison.descriptions.push_back(
            known.empty()
                ? std::nullopt
                : std::optional(describe_values(known, comparison.options.confidence, comparison.resamples)));
        if (is_far_from_normal(known)) {
            dataset.warnings
                << QObject::tr("%1 is far from normal: a few values carry its mean.").arg(dataset.name);
        }
    }
    if (comparison.options.bootstrap && comparison.resamples < usual_resamples) {
        comparison.notes
            << (comparison.resamples == 0
                    ? QObject::tr("With so many values there is no bootstrap. The tests use them all.")
                    : QObject::tr("With so many values the bootstrap draws %1 resamples, not 10,000.")
                          .arg(format_count(comparison.resamples)));
    }
}

void add_notes(Comparison& comparison) {
    const std::vector<Contrast>& contrasts = comparison.contrasts;
    if (std::ranges::any_of(contrasts,
                            [](const Contrast& each) { return each.method != Contrast::Method::Paired; })) {
        comparison.notes << QObject::tr(
            "These were measured apart, so a drift of the machine cannot be ruled out.");
    }
    if (contrasts.size() > 4) {
        const bool one_baseline = std::ranges::count(contrasts, contrasts.front().baseline,
                                                     &Contrast::baseline) == std::ssize(contrasts);
        comparison.notes << (one_baseline ? QObject::tr("Each is compared with %1.")
                                                .arg(comparison.datasets[contrasts.front().baseline].name)
                                          : QObject::tr("Each is compared with the first of its kind."));
    }
    for (std::size_t i = 0; i < comparison.datasets.size() && !contrasts.empty(); ++i) {
        if (std::ranges::none_of(
                contrasts, [&](const Contrast& each) { return each.baseline == i || each.candidate == i; })) {
            comparison.notes
                << QObject::tr("%1 has nothing to be compared with.").arg(comparison.datasets[i].name);
        }
    }
    if (contrasts.size() > 1) {
        comparison.notes
            << QObject::tr(
                   "The verdicts allow for %1 candidates, by Holm's method; each interval is for one alone.")
                   .arg(contrasts.size());
    }
    if (!contrasts.empty() && comparison.datasets.front().unit.isEmpty()) {
        comparison.notes << (contrasts.front().higher_is_better
                                 ? QObject::tr("Higher is taken to be better.")
                                 : QObject::tr("Lower is taken to be better."));
    }
}

} // namespace

const char* key_of(Outcome outcome) {
    return std::array{"better", "worse", "unproven"}.at(static_cast<std::size_t>(outcome));
}

const char* key_of(Contrast::Method method) {
    return std::array{"paired", "welch", "welch_fork_means"}.at(static_cast<std::size_t>(method));
}

bool Contrast::is_worse_than(double percent) const {
    if (!different) {
        return false;
    }
    const TTest& test = *deciding();
    const double sign = higher_is_better ? -1 : 1;
    return test.percent ? sign * *test.percent - *test.percent_half_width > percent
                        : sign * test.difference > 0;
}

Result<> check_comparable(const Dataset& dataset) {
    // Its contrast gives the reason, and the file's other benchmarks still get their verdicts.
    if (!dataset.untestable.isEmpty()) {
        return {};
    }
    if (dataset.moments.count < min_values) {
        return bad_input(
            QObject::tr("%1: a comparison needs at least 3 values, and this has %2. Measure it more often.")
                .arg(dataset.place, format_number(dataset.moments.count)));
    }
    if (dataset.moments.sd == 0) {
        return bad_input(QObject::tr("%1: every value is %2, so there is no scatter to judge by. Measure "
                                     "with a finer timer, or keep more digits.")
                             .arg(dataset.place, format_number(dataset.moments.mean)));
    }
    return {};
}

Result<Comparison> compare(std::vector<Dataset> datasets, const CompareOptions& options) {
    if (datasets.size() > max_datasets) {
        return bad_input(
            QObject::tr("These are %1 datasets. Compare at most %2.").arg(datasets.size()).arg(max_datasets));
    }
    Comparison comparison{options, std::move(datasets)};
    std::vector<Dataset>& all = comparison.datasets;
    const std::vector<std::size_t> baselines = baselines_of(all);
    std::vector<double> p_values;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (baselines[i] == i) {
            continue;
        }
        auto contrast = convert(all[i], all[baselines[i]]).and_then([&] {
            return contrast_of(all[baselines[i]], all[i], options);
        });
        if (!contrast) {
            return failure_of(contrast);
        }
        contrast->baseline = baselines[i];
        contrast->candidate = i;
        p_values.push_back(contrast->deciding().value_or(TTest()).p);
        comparison.contrasts.push_back(std::move(*contrast));
    }
    const std::vector<double> adjusted = holm(p_values);
    for (std::size_t i = 0; i < adjusted.size(); ++i) {
        Contrast& contrast = comparison.contrasts[i];
        contrast.adjusted_p = adjusted[i];
        decide(all[contrast.baseline], all[contrast.candidate], options.confidence, contrast);
    }
    describe_all(comparison);
    add_notes(comparison);
    return comparison;
}

Wording word_comparison(const Comparison& comparison) {
    const std::vector<Contrast>& contrasts = comparison.contrasts;
    QStringList detail;
    // With more than four contrasts, the table of tests is easier to read than their sentences.
    for (std::size_t i = 0; i < contrasts.size() && contrasts.size() <= 4; ++i) {
        detail << contrasts[i].sentence;
    }
    const auto count = [&](Outcome outcome) {
        return format_count(std::ranges::count(contrasts, outcome, &Contrast::outcome));
    };
    const QString headline =
        contrasts.size() == 1 ? detail.takeFirst().chopped(1)
        : contrasts.empty()
            ? QObject::tr("Nothing to compare with")
            : QObject::tr("%1 better, %2 worse, %3 with no difference proven")
                  .arg(count(Outcome::Better), count(Outcome::Worse), count(Outcome::Unproven));
    for (const Dataset& dataset : comparison.datasets) {
        detail << dataset.warnings;
    }
    for (const Contrast& contrast : contrasts) {
        detail << contrast.warnings;
        if (contrasts.size() > 4 && !contrast.deciding()) {
            detail << contrast.sentence;
        }
    }
    detail.removeDuplicates();
    return {headline, (detail + comparison.notes).join('\n')};
}

} // namespace kneepoint
