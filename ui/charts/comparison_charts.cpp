#include "ui/charts/comparison_charts.h"

#include "core/base/format.h"
#include "core/compare/comparison_output.h"
#include "ui/charts/measured.h"
#include "ui/charts/scene_charts.h"

#include <QObject>

namespace kneepoint {
namespace {

constexpr std::size_t max_columns = 26;

Ink colour_at(std::size_t index) {
    // Green comes last and orange is left out, since they mean better and worse.
    constexpr std::array colours{colour::blue, colour::amber, colour::purple, colour::sky,
                                 colour::wine, colour::olive, colour::green};
    return colours.at(index % colours.size());
}

Column spread_of(const Dataset& dataset, const std::optional<Description>& description) {
    constexpr std::size_t max_dots = 200;
    const auto [count, mean, sd] = dataset.moments;
    if (!description) {
        return count > 0 ? Column{.interval = {mean - sd, mean, mean + sd}} : Column();
    }
    std::vector<double> sorted = known_values(dataset);
    std::ranges::sort(sorted);
    const double reach = 1.5 * (description->q3 - description->q1);
    Column column{.box = {*std::ranges::lower_bound(sorted, description->q1 - reach), description->q1,
                          description->median, description->q3,
                          *std::prev(std::ranges::upper_bound(sorted, description->q3 + reach))}};
    // If there are too many values, draw evenly spaced ranks, including both extremes.
    const std::size_t dots = std::min(max_dots, sorted.size());
    for (std::size_t i = 0; i < dots; ++i) {
        column.dots.push_back(sorted[i * (sorted.size() - 1) / std::max<std::size_t>(1, dots - 1)]);
    }
    return column;
}

ChartSpec spread_chart(const Comparison& comparison) {
    const Dataset& first = comparison.datasets.front();
    ChartSpec chart{.name = "spread", .title = QObject::tr("Values"), .unit = first.unit};
    // With many columns, labels have room only for letters, so the note explains them.
    QStringList key;
    for (std::size_t i = 0; i < comparison.datasets.size() && chart.columns.size() < max_columns; ++i) {
        if (const Dataset& dataset = comparison.datasets[i];
            dataset.unit == first.unit &&
            (dataset.mode == first.mode || dataset.mode.isEmpty() || first.mode.isEmpty())) {
            chart.columns.push_back(spread_of(dataset, comparison.descriptions[i]));
            chart.columns.back().label =
                letter_of(i) + (comparison.datasets.size() > 4 ? QString() : ": " + dataset.name);
            chart.columns.back().colour = colour_at(i);
            key << letter_of(i) + ": " + dataset.name.simplified().right(30);
        }
    }
    chart.note =
        chart.columns.size() < comparison.datasets.size()
            ? QObject::tr("The first %1 datasets of this kind. The table has all.").arg(chart.columns.size())
        : comparison.descriptions.front()
            ? QObject::tr("Boxes span the quartiles, with the median.")
            : QObject::tr("Only means are known, shown with one sd on each side.");
    if (comparison.datasets.size() > 4) {
        chart.note += ' ' + key.join(", ");
    }
    return chart;
}

ChartSpec intervals_chart(const Comparison& comparison) {
    ChartSpec chart{.name = "intervals",
                    .title = QObject::tr("Difference"),
                    .unit = QObject::tr("% of the baseline"),
                    .placeholder = QObject::tr("The differences appear here at the end."),
                    .note = QObject::tr("With its %1% interval. Green is better, and orange worse.")
                                .arg(format_number(100 * comparison.options.confidence)),
                    .reference = 0};
    for (const Contrast& each : comparison.contrasts) {
        if (const auto& test = each.deciding(); test && test->percent && chart.columns.size() < max_columns) {
            chart.columns.push_back(
                {.label = letter_of(each.candidate) +
                          (comparison.contrasts.size() > 8 ? QString() : " − " + letter_of(each.baseline)),
                 .colour = each.outcome == Outcome::Better  ? colour::green
                           : each.outcome == Outcome::Worse ? colour::vermilion
                                                            : colour::muted,
                 .interval = {*test->percent - *test->percent_half_width, *test->percent,
                              *test->percent + *test->percent_half_width}});
        }
    }
    return chart;
}

ChartSpec iterations_chart(const Benchmark& benchmark, const BenchResult& like) {
    const int warmup = benchmark.options.warmup_for(like.mode);
    const int rounds = warmup + benchmark.options.iterations;
    const int forks = std::max(1, benchmark.options.forks);
    ChartSpec chart{.name = "iterations_" + like.scores.mode,
                    .title = QObject::tr("Iterations, %1").arg(like.scores.mode),
                    .unit = like.scores.unit,
                    .time = {0.5, forks * rounds + 0.5},
                    .placeholder = QObject::tr("Waiting for the first iteration…"),
                    .x_unit = " ",
                    .from_zero = false};
    for (std::size_t variant = 0; variant < benchmark.variants.size(); ++variant) {
        Curve line{benchmark.variants[variant].name.right(28), colour_at(variant), {}, Qt::SolidLine, 1.4};
        for (const Iteration& each : benchmark.iterations) {
            if (each.mode == like.mode && each.variant == variant) {
                line.points.append(
                    {static_cast<double>(each.fork * rounds + each.round + 1), each.score() * like.scale});
            }
        }
        chart.curves.push_back(line);
        line.stroke = Qt::NoPen;
        chart.curves.push_back(line);
    }
    for (int fork = 0; fork < forks && warmup > 0; ++fork) {
        chart.bands.push_back({{fork * rounds + 0.5, fork * rounds + warmup + 0.5},
                               fork == 0 ? QObject::tr("warm-up") : QString()});
    }
    return chart;
}

/// A run's four charts with only the measurement, in one colour and under one name, to lay over another
/// run's. They are of whole VUs, or else of one part.
std::vector<ChartSpec> bare_charts(const Scene& scene, const QString& label, Ink colour,
                                   std::optional<Part> part) {
    const Run& whole = scene.report->run;
    const Measured run(whole);
    std::vector<ChartSpec> charts = charts_of(scene);
    charts.resize(chart_names().size());
    charts[0].title = QObject::tr("Load");
    charts[0].unit = part ? QObject::tr("begun per second") : QObject::tr("VU/s");
    charts[0].curves = {{label, colour, run.by_plan([&](const Second& second) {
                             return part ? part_second(whole, second, *part).begun : second.sent;
                         })}};
    charts[1].curves = {{label, colour,
                         part ? run.by_completion(*part, &PartSecond::ok)
                              : run.by_completion([](const Second::Side& side) { return side.ok; })}};
    charts[2].curves = {
        {label, colour,
         part ? run.by_completion(*part, &PartSecond::failed)
              : run.by_completion([](const Second::Side& side) { return side.failures.total_judged(); })}};
    charts[3].unit = QObject::tr("of those that succeeded");
    charts[3].curves = {{label + " p50", colour,
                         part ? run.latency(*part, &PartSecond::p50_ms) : run.latency(&LatencyFigures::p50)},
                        {label + " p95", colour,
                         part ? run.latency(*part, &PartSecond::p95_ms) : run.latency(&LatencyFigures::p95),
                         Qt::DotLine, 1.4}};
    for (ChartSpec& chart : charts) {
        chart.markers.clear();
        chart.bands.clear();
        if (const auto& time_s = scene.report->verdict.time_s) {
            chart.markers.push_back({*time_s, QObject::tr("%1 breaks").arg(label), colour});
        }
    }
    return charts;
}

} // namespace

Sheet comparison_sheet(const Comparison& comparison) {
    return {word_comparison(comparison),
            QObject::tr("Comparison of %1 datasets").arg(comparison.datasets.size()),
            {spread_chart(comparison), intervals_chart(comparison)}};
}

Sheet benchmark_sheet(const Benchmark& benchmark) {
    const std::vector<BenchResult> results = results_of(benchmark);
    const Comparison comparison = comparison_of(benchmark, results);
    const BenchOptions& options = benchmark.options;
    Sheet sheet{word_benchmark(benchmark, comparison),
                QObject::tr("Iterations: %1 of %2 · fresh processes: %3 · users: %4 · batch: %5")
                    .arg(format_count(options.iterations), format_duration(options.seconds),
                         format_count(options.forks), format_count(options.users),
                         format_count(options.batch))};
    for (const BenchResult& result : results) {
        if (result.variant == 0) {
            sheet.charts.push_back(iterations_chart(benchmark, result));
        }
    }
    if (!comparison.contrasts.empty()) {
        sheet.charts.push_back(spread_chart(comparison));
        sheet.charts.push_back(intervals_chart(comparison));
    }
    return sheet;
}

Sheet run_pair_sheet(const RunPair& pair, const std::optional<StepPair>& step) {
    Sheet sheet{pair.wording};
    QStringList captions;
    for (const SharedReport& report : {pair.baseline, pair.candidate}) {
        const auto index = static_cast<std::size_t>(captions.size());
        const QString letter = letter_of(index);
        const Scene scene{.plan = report->run.plan, .profile = report->run.profile, .report = report};
        captions << letter + ": " + caption_of(scene).section(" · ", 0, 1);
        if (step && !step->parts.at(index)) {
            continue;
        }
        std::vector<ChartSpec> charts =
            bare_charts(scene, letter, colour_at(index), step ? step->parts.at(index) : std::nullopt);
        if (sheet.charts.empty()) {
            sheet.charts = std::move(charts);
            continue;
        }
        for (std::size_t i = 0; i < charts.size(); ++i) {
            ChartSpec& both = sheet.charts[i];
            both.time.to_s = std::max(both.time.to_s, charts[i].time.to_s);
            std::ranges::move(charts[i].curves, std::back_inserter(both.curves));
            std::ranges::move(charts[i].markers, std::back_inserter(both.markers));
        }
    }
    sheet.caption = captions.join("    ") + (step ? "    " + step->label : QString());
    return sheet;
}

Sheet trend_sheet(const std::vector<TrendPoint>& points) {
    const TimeRange runs{0.5, std::max(3.0, static_cast<double>(points.size())) + 0.5};
    Curve capacity{QObject::tr("breaking point"), colour::blue};
    Curve p95{"p95", colour::purple};
    std::vector<Curve> intervals;
    for (double number = 1; const TrendPoint& point : points) {
        if (point.capacity) {
            capacity.points.append({number, point.capacity->value});
            intervals.push_back({{},
                                 colour::blue,
                                 {{number, point.capacity->low}, {number, point.capacity->high}},
                                 Qt::SolidLine,
                                 1});
        }
        if (point.p95_ms && point.load == points.back().load) {
            p95.points.append({number, *point.p95_ms});
        }
        ++number;
    }
    const auto with_dots = [](const Curve& line, std::vector<Curve> curves) {
        curves.insert(curves.begin(), 2, line);
        curves.front().stroke = Qt::NoPen;
        return curves;
    };
    return {word_trend(points),
            points.back().name,
            {{.name = "trend_capacity",
              .title = QObject::tr("Breaking point"),
              .unit = QObject::tr("VU/s, by run"),
              .time = runs,
              .curves = with_dots(capacity, intervals),
              .placeholder = QObject::tr("No run reached it."),
              .note = QObject::tr("Each with its interval."),
              .x_unit = " "},
             {.name = "trend_p95",
              .title = QObject::tr("p95 latency"),
              .unit = QObject::tr("of ok VUs, by run"),
              .time = runs,
              .curves = with_dots(p95, {}),
              .placeholder = QObject::tr("No VU succeeded."),
              .note = QObject::tr("Only the runs with the same load as the last."),
              .x_unit = " ",
              .quantity = ChartSpec::Quantity::Milliseconds}}};
}

} // namespace kneepoint
