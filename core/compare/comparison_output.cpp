#include "core/compare/comparison_output.h"

#include "core/base/format.h"
#include "core/base/json.h"
#include "core/report/summary_json.h"
#include "core/report/summary_text.h"

#include <QObject>

namespace kneepoint {
namespace {

const QString none = "–";

QJsonValue test_json(const std::optional<TTest>& test) {
    if (!test) {
        return {};
    }
    return QJsonObject{{"difference", test->difference},
                       {"half_width", test->half_width},
                       {"percent", json_or_null(test->percent)},
                       {"percent_half_width", json_or_null(test->percent_half_width)},
                       {"t", test->t},
                       {"df", test->df},
                       {"p", test->p}};
}

QJsonObject dataset_json(const Dataset& dataset, const std::optional<Description>& description) {
    const auto variance = outlier_variance(dataset.moments);
    QJsonObject object{{"name", dataset.name},
                       {"unit", dataset.unit.isEmpty() ? QJsonValue() : dataset.unit},
                       {"n", dataset.moments.count},
                       {"mean", dataset.moments.mean},
                       {"sd", dataset.moments.sd},
                       {"outlier_variance", json_or_null(variance)},
                       {"outlier_class", variance ? outlier_class(*variance) : QJsonValue()},
                       {"warnings", QJsonArray::fromStringList(dataset.warnings)}};
    const Description known = description.value_or(Description());
    for (const auto& [key, value] : {std::pair<const char*, double>("min", known.min),
                                     {"q1", known.q1},
                                     {"median", known.median},
                                     {"q3", known.q3},
                                     {"max", known.max},
                                     {"outliers_low", known.outliers_low},
                                     {"outliers_high", known.outliers_high}}) {
        object[key] = description ? QJsonValue(value) : QJsonValue();
    }
    for (const auto& [key, bounds] :
         {std::pair(QString("mean"), known.mean_bounds), {"sd", known.sd_bounds}}) {
        object[key + "_ci"] = bounds ? QJsonArray{bounds->low, bounds->high} : QJsonValue();
        object[key + "_bias"] = bounds ? bounds->bias : QJsonValue();
    }
    return object;
}

/// Enough digits to show a tenth of the scatter.
QString figure(double value, double scatter) {
    const int decimals = std::clamp(
        1 - static_cast<int>(std::floor(std::log10(scatter > 0 ? scatter : std::abs(value) / 100 + 1e-300))),
        0, 15);
    return number_locale().toString(value, 'f', value == 0 ? 0 : decimals);
}

QString label_of(Outcome outcome) {
    return outcome == Outcome::Better  ? QObject::tr("better")
           : outcome == Outcome::Worse ? QObject::tr("worse")
                                       : QObject::tr("unproven");
}

QString p_text(double p) {
    return p < 0.0001 ? "<" + format_number(0.0001) : format_number(std::round(p * 1e4) / 1e4);
}

} // namespace

QJsonArray contrasts_json(const Comparison& comparison) {
    QJsonArray array;
    for (const Contrast& each : comparison.contrasts) {
        array << QJsonObject{{"baseline", comparison.datasets[each.baseline].name},
                             {"candidate", comparison.datasets[each.candidate].name},
                             {"different", each.different},
                             {"outcome", key_of(each.outcome)},
                             {"method", key_of(each.method)},
                             {"adjusted_p", each.deciding() ? each.adjusted_p : QJsonValue()},
                             {"pooled", test_json(each.pooled)},
                             {"welch", test_json(each.welch)},
                             {"paired", test_json(each.paired)},
                             {"mann_whitney", each.ranks ? QJsonObject{{"u", each.ranks->u},
                                                                       {"p", each.ranks->p},
                                                                       {"exact", each.ranks->exact}}
                                                         : QJsonValue()},
                             {"sentence", each.sentence},
                             {"warnings", QJsonArray::fromStringList(each.warnings)}};
    }
    return array;
}

QJsonObject comparison_json(const Comparison& comparison) {
    QJsonArray datasets;
    for (std::size_t i = 0; i < comparison.datasets.size(); ++i) {
        datasets << dataset_json(comparison.datasets[i], comparison.descriptions[i]);
    }
    return {{"confidence", 100 * comparison.options.confidence},
            {"resamples", comparison.resamples},
            {"datasets", datasets},
            {"comparisons", contrasts_json(comparison)},
            {"notes", QJsonArray::fromStringList(comparison.notes)}};
}

QJsonObject run_pair_json(const RunPair& pair) {
    const auto& change = pair.change;
    const QJsonObject contrast{
        {"different", pair.outcome != Outcome::Unproven},
        {"outcome", key_of(pair.outcome)},
        {"method", "single_runs"},
        {"pooled", QJsonValue()},
        {"welch", QJsonValue()},
        {"paired", QJsonValue()},
        {"capacity_change",
         change ? QJsonObject{{"difference", change->value}, {"low", change->low}, {"high", change->high}}
                : QJsonValue()},
        {"sentence", pair.wording.whole()}};
    return {{"datasets", QJsonArray()},
            {"runs", QJsonArray{summary_json(*pair.baseline), summary_json(*pair.candidate)}},
            {"comparisons", QJsonArray{contrast}}};
}

QString letter_of(std::size_t index) {
    return (index >= 26 ? letter_of(index / 26 - 1) : QString()) + QChar('A' + static_cast<int>(index % 26));
}

TextTable datasets_table(const Comparison& comparison) {
    TextTable table{{{},
                     QObject::tr("Dataset"),
                     QObject::tr("Unit"),
                     "n",
                     QObject::tr("Min"),
                     "Q1",
                     QObject::tr("Median"),
                     "Q3",
                     QObject::tr("Max"),
                     QObject::tr("Mean"),
                     "SD"},
                    {},
                    3};
    for (std::size_t i = 0; i < comparison.datasets.size(); ++i) {
        const Dataset& dataset = comparison.datasets[i];
        QStringList& cells = table.rows.emplace_back(
            QStringList{letter_of(i), dataset.name, dataset.unit, format_number(dataset.moments.count)});
        for (const auto member : {&Description::min, &Description::q1, &Description::median, &Description::q3,
                                  &Description::max}) {
            const auto& description = comparison.descriptions[i];
            const double value = description ? (*description).*member : 0;
            cells << (description ? figure(value, std::min(dataset.moments.sd, std::abs(value)) / 10) : none);
        }
        cells << figure(dataset.moments.mean, dataset.moments.sd / 10) << format_number(dataset.moments.sd);
    }
    return table;
}

TextTable spread_table(const Comparison& comparison) {
    const QString level = format_number(100 * comparison.options.confidence);
    TextTable table{{{},
                     QObject::tr("Mean, %1% BCa").arg(level),
                     QObject::tr("Bias"),
                     QObject::tr("SD, %1% BCa").arg(level),
                     QObject::tr("Bias"),
                     QObject::tr("Outliers low, high"),
                     QObject::tr("Outlier variance")}};
    for (std::size_t i = 0; i < comparison.datasets.size(); ++i) {
        const Moments& moments = comparison.datasets[i].moments;
        const auto& description = comparison.descriptions[i];
        QStringList& cells = table.rows.emplace_back(QStringList{letter_of(i)});
        for (const auto member : {&Description::mean_bounds, &Description::sd_bounds}) {
            const auto bounds = description ? (*description).*member : std::nullopt;
            const double scatter = moments.sd / std::sqrt(moments.count) / 3;
            cells << (bounds ? QObject::tr("%1 to %2")
                                   .arg(figure(bounds->low, scatter), figure(bounds->high, scatter))
                             : none)
                  << (bounds ? figure(bounds->bias, scatter) : none);
        }
        const auto variance = outlier_variance(moments);
        cells << (description
                      ? QString("%1, %2").arg(description->outliers_low).arg(description->outliers_high)
                      : none)
              << (variance ? format_percent(*variance) + ", " + QObject::tr(outlier_class(*variance)) : none);
    }
    return table;
}

TextTable tests_table(const Comparison& comparison) {
    TextTable table{{QObject::tr("Pair"), QObject::tr("Test"), QObject::tr("Difference"),
                     QObject::tr("Percent"), QObject::tr("t or U"), "df", "p"},
                    {},
                    2};
    for (const Contrast& each : comparison.contrasts) {
        QString pair =
            letter_of(each.candidate) + " − " + letter_of(each.baseline) + ": " + label_of(each.outcome);
        const auto add = [&](const QString& name, const std::optional<TTest>& test) {
            if (test) {
                table.rows << QStringList{
                    std::exchange(pair, {}),
                    &test == &each.deciding() ? QObject::tr("%1 (decides)").arg(name) : name,
                    format_signed(test->difference) + " ± " + format_number(test->half_width),
                    test->percent
                        ? format_signed(*test->percent) + " ± " + format_number(*test->percent_half_width)
                        : none,
                    format_number(test->t),
                    format_number(test->df),
                    p_text(test->p)};
            }
        };
        add(QObject::tr("paired"), each.paired);
        add(each.method == Contrast::Method::WelchOnForks ? QObject::tr("Welch on forks") : "Welch",
            each.welch);
        add(QObject::tr("pooled"), each.pooled);
        if (each.ranks) {
            table.rows << QStringList{
                pair,
                "Mann-Whitney",
                {},
                {},
                number_locale().toString(each.ranks->u, 'f', QLocale::FloatingPointShortest),
                {},
                p_text(each.ranks->p)};
        }
    }
    return table;
}

TextTable run_pair_table(const RunPair& pair) {
    TextTable table{
        {{}, QObject::tr("Run"), QObject::tr("Load"), QObject::tr("Failed"), "p50", "p95", "p99"}, {}, 3};
    for (const SharedReport& report : {pair.baseline, pair.candidate}) {
        const Outcomes& outcomes = report->run.totals.completed_here;
        const auto rate = error_rate(outcomes.ok(), outcomes.failures);
        table.rows << QStringList{letter_of(table.rows.size()), report->run.info.name,
                                  describe_load(report->run.plan, report->run.profile),
                                  rate ? format_percent(*rate) : none};
        for (const double fraction : {0.5, 0.95, 0.99}) {
            table.rows.back() << (outcomes.ok() > 0
                                      ? format_latency(outcomes.ok_latency.percentile_ms(fraction))
                                      : none);
        }
    }
    return table;
}

TextTable step_pairs_table(const RunPair& pair) {
    const bool is_like_for_like = same_load(pair.baseline->run.plan, pair.candidate->run.plan) &&
                                  pair.baseline->run.info.state == RunState::Finished &&
                                  pair.candidate->run.info.state == RunState::Finished;
    TextTable table{{QObject::tr("Step"), QObject::tr("A failed"), QObject::tr("B failed"), "A p50", "B p50",
                     "A p95", "B p95", QObject::tr("Change in p95")}};
    for (const StepPair& step : pair_steps(pair)) {
        std::array<Outcomes, 2> sides;
        for (std::size_t side = 0; side < 2; ++side) {
            if (const auto& part = step.parts.at(side)) {
                sides.at(side) = outcomes_of((side == 0 ? pair.baseline : pair.candidate)->run, *part);
            }
        }
        QStringList& row = table.rows.emplace_back(QStringList{step.label});
        for (const Outcomes& side : sides) {
            const auto rate = error_rate(side.ok(), side.failures);
            row << (rate ? format_percent(*rate) : none);
        }
        for (const double fraction : {0.5, 0.95}) {
            for (const Outcomes& side : sides) {
                row << (side.ok() > 0 ? format_latency(side.ok_latency.percentile_ms(fraction)) : none);
            }
        }
        const double before = sides[0].ok() > 0 ? sides[0].ok_latency.percentile_ms(0.95) : 0;
        row << (!is_like_for_like ? QObject::tr("loads differ")
                : before > 0 && sides[1].ok() > 0
                    ? format_signed(
                          std::round(100 * (sides[1].ok_latency.percentile_ms(0.95) / before - 1))) +
                          '%'
                    : none);
    }
    return table;
}

QString dot_plot(const Comparison& comparison) {
    constexpr int width = 76;
    constexpr int tallest = 4;
    double low = INFINITY;
    double high = -low;
    for (std::size_t i = 0; i < comparison.datasets.size(); ++i) {
        const auto [count, mean, sd] = comparison.datasets[i].moments;
        const Description description =
            comparison.descriptions[i].value_or(Description{.min = mean, .max = mean});
        low = std::min({low, mean - sd, description.min});
        high = std::max({high, mean + sd, description.max});
    }
    const auto column = [&](double value) {
        return high > low ? static_cast<int>(std::lround((value - low) / (high - low) * (width - 1))) : 0;
    };
    const QString border = "   +" + QString(width, '-') + "+\n";
    QString text = border;
    for (std::size_t i = 0; i < comparison.datasets.size(); ++i) {
        const Dataset& dataset = comparison.datasets[i];
        std::array<std::int64_t, width> counts{};
        for (const double value : known_values(dataset)) {
            ++counts.at(column(value));
        }
        const std::int64_t each_dot =
            std::max<std::int64_t>(1, (std::ranges::max(counts) + tallest - 1) / tallest);
        for (std::int64_t level = (std::ranges::max(counts) + each_dot - 1) / each_dot; level > 0; --level) {
            QString dots;
            std::ranges::transform(counts, std::back_inserter(dots), [&](std::int64_t count) {
                return QChar(count > (level - 1) * each_dot ? 'x' : ' ');
            });
            text += "   |" + dots + "|\n";
        }
        const int from = column(dataset.moments.mean - dataset.moments.sd);
        const int to = column(dataset.moments.mean + dataset.moments.sd);
        QString bar = (QString(from, ' ') + QString(to - from + 1, '_')).leftJustified(width);
        bar[from] = bar[to] = '|';
        if (comparison.descriptions[i]) {
            bar[column(comparison.descriptions[i]->median)] = 'M';
        }
        bar[column(dataset.moments.mean)] = 'a';
        text += letter_of(i).leftJustified(3) + '|' + bar + "|\n";
    }
    const QString last = figure(high, (high - low) / 10);
    return text + border + "    " + figure(low, (high - low) / 10).leftJustified(width - last.size()) + last +
           '\n' + QObject::tr("    x values   M median   a mean   |__| one sd on each side\n");
}

QString comparison_text(const Comparison& comparison) {
    const Wording wording = word_comparison(comparison);
    const auto& datasets = comparison.datasets;
    const bool one_scale =
        std::ranges::count(datasets, datasets.front().unit, &Dataset::unit) == std::ssize(datasets);
    return verdict_text(wording) +
           (one_scale && datasets.size() <= 26 ? dot_plot(comparison) + '\n' : QString()) +
           aligned(datasets_table(comparison)) + '\n' + aligned(spread_table(comparison)) +
           QObject::tr("Outlier variance follows from n and sd ÷ mean alone, so it can be high with no "
                       "outlier.\n\n") +
           aligned(tests_table(comparison));
}

} // namespace kneepoint
