#include "core/base/format.h"
#include "core/metrics/encoding.h"
#include "core/metrics/watch.h"
#include "core/plan/limits.h"
#include "core/plan/masking.h"
#include "core/plan/plan_file.h"
#include "core/plan/validation.h"
#include "core/store/cross_check.h"
#include "core/store/format_1.h"
#include "core/store/run_file.h"
#include "core/store/run_repair.h"
#include "core/store/run_rows.h"

namespace kneepoint {
namespace {

using namespace run_schema;

constexpr double longest_run_s = limits::duration_s + limits::timeout_s * limits::requests + 60;

/// A plan's JSON groups its thresholds by name, but what they watched is stored in the order of the run.
void restore_order(std::vector<Threshold>& thresholds, const QStringList& names) {
    auto place = thresholds.begin();
    for (const QString& name : names) {
        if (const auto found = std::ranges::find(place, thresholds.end(), name, &Threshold::name);
            found != thresholds.end()) {
            std::rotate(place++, found, found + 1);
        }
    }
}

/// Formats 1 and 2 kept texts that a report may not show.
void make_shareable(RunInfo& info) {
    info.name = shareable(info.name);
    for (Example& example : info.examples) {
        example.reason = shareable(example.reason);
        example.response = shareable_response(example.response, {});
    }
}

Result<RunEntry> entry_of(const OpenRun& file, const RunRow& row) {
    RunInfo info{QString::fromUtf8(row.name), QDateTime::fromString(row.started, Qt::ISODateWithMs),
                 file.live ? RunState::Running : RunState::Unfinished, row.duration_s, row.observed_s};
    const QJsonDocument details = QJsonDocument::fromJson(row.details);
    read_details(details, info);
    if (file.version < 3) {
        make_shareable(info);
    }
    for (const RunState state : {RunState::Finished, RunState::Stopped}) {
        if (row.state == key_of(state)) {
            info.state = state;
        }
    }
    if (!details.isObject() || (row.state != key_of(info.state) && row.state != key_of(RunState::Running) &&
                                row.state != key_of(RunState::Unfinished))) {
        return damaged(file.path, QObject::tr("its description cannot be read"));
    }
    if (!(info.duration_s >= 0 && info.duration_s <= info.observed_s && info.observed_s <= longest_run_s)) {
        return damaged(file.path, QObject::tr("its length is impossible"));
    }
    return RunEntry{file.path, info, FixedLocale::localised(QString::fromUtf8(row.headline)), row.keep};
}

Result<Series> read_series(const OpenRun& file, const RunRow& row) {
    Series series;
    series.reserve(static_cast<std::size_t>(row.observed_s) + 1);
    const auto take = [&](qint64 index, const QByteArray& cbor) {
        auto second = decode_second(cbor);
        if (!second || static_cast<double>(index) > longest_run_s ||
            (second->planned_here.ok > 0) != second->planned_here.latency_ms.has_value() ||
            (second->completed_here.ok > 0) != second->completed_here.latency_ms.has_value()) {
            return false;
        }
        series.resize(index);
        series.push_back(std::move(*second));
        return true;
    };
    return each_row(file, seconds_table, 0, row.seconds, take).map([&] { return std::move(series); });
}

Result<> each_interval(const OpenRun& file, const RunRow& row, qint64 first_slice, qint64 end_slice,
                       const std::function<void(std::int64_t slice, const Interval&)>& take) {
    return each_row(file, intervals_table, first_slice, std::min(end_slice, row.slices),
                    [&](qint64 slice, const QByteArray& cbor) {
                        const auto interval = decode_interval(cbor);
                        if (!interval || static_cast<double>(slice) > longest_run_s * slices_per_second) {
                            return false;
                        }
                        take(slice, *interval);
                        return true;
                    });
}

Result<> read_sources(const OpenRun& file, const RunRow& row, Run& run) {
    const qint64 count = QJsonDocument::fromJson(row.details)["readings"].toInteger();
    return count <= 0 ? Result<>()
                      : each_row(file, readings_table, 0, count, [&](qint64, const QByteArray& bytes) {
                            const auto reading = decode_reading(bytes);
                            return reading && add_reading(run.sources, *reading);
                        });
}

/// The run as it is stored.
Result<Run> read_figures(const OpenRun& file, const RunRow& row) {
    const auto entry = entry_of(file, row);
    const auto plan_row = entry.and_then([&](const RunEntry&) { return read_plan_row(file); });
    if (!plan_row) {
        return failure_of(plan_row);
    }
    auto plan = plan_from_json(QString::fromUtf8(plan_row->json), QDir::root());
    if (!plan) {
        return damaged(file.path, QObject::tr("its plan cannot be read"));
    }
    restore_order(plan->thresholds,
                  QJsonDocument::fromJson(row.details)["threshold_order"].toVariant().toStringList());
    const auto forecast = forecast_from_json(QJsonDocument::fromJson(plan_row->forecast).object());
    if (!forecast && !plan_row->forecast.isEmpty()) {
        return damaged(file.path, QObject::tr("its prediction cannot be read"));
    }
    auto totals = decode_interval(row.totals);
    if (!totals || !(row.watched.isEmpty() || decode_interval(row.watched))) {
        return damaged(file.path, QObject::tr("its totals cannot be read"));
    }
    return read_series(file, row).map([&](Series series) {
        return Run{entry->info,        std::move(*plan), std::move(series),
                   std::move(*totals), forecast,         decode_outcomes(row.watched)};
    });
}

/// A file with no checksums can only be held against itself.
Result<> cross_check(const OpenRun& file, const RunRow& row, const Run& stored) {
    if (file.has_checksums()) {
        return {};
    }
    CrossCheck check(stored, file.version);
    return each_interval(file, row, 0, INT64_MAX,
                         [&](std::int64_t slice, const Interval& interval) { check.take(slice, interval); })
        .and_then([&] {
            const QString fault = check.finish();
            return fault.isEmpty() ? Result<>() : damaged(file.path, fault);
        });
}

Result<Run> read_run(const OpenRun& file, const RunRow& row) {
    return read_figures(file, row).and_then([&](Run run) -> Result<Run> {
        if (const auto checked = cross_check(file, row, run); !checked) {
            return failure_of(checked);
        }
        if (run.info.state != RunState::Running && !stop_unended_vus(run.series, run.totals)) {
            return damaged(file.path, QObject::tr("its totals do not add up"));
        }
        std::erase_if(run.info.examples,
                      [&](const Example& each) { return each.step >= step_count(run.plan); });
        return make_run(std::move(run.info), std::move(run.plan), std::move(run.series),
                        std::move(run.totals), std::move(run.forecast), std::move(run.watched));
    });
}

template <typename Read>
auto read_from(const QString& path, const Read& read) {
    return open_run(path).and_then([&](const OpenRun& file) {
        return read_run_row(file).and_then([&](const RunRow& row) { return read(file, row); });
    });
}

/// Works out from the intervals what the seconds lack: the figures of the thresholds from `first_watch` on,
/// and with `migration` those that format 1 did not keep.
Result<> fill_in(const OpenRun& file, const RunRow& row, Run& run, std::size_t first_watch,
                 Format1Migration* migration) {
    const std::vector<Watch> watches = watches_for(run.plan, run.info.imported);
    run.watched.resize(first_watch);
    run.watched.resize(watches.size());
    const auto watch = [&](std::int64_t slice, const Interval& interval) {
        std::vector<Tally>& tallies = grown_to(run.series, slice / slices_per_second).tallies;
        for (std::size_t i = first_watch; i < watches.size(); ++i) {
            watches[i].gather(slice, interval, run.watched[i]);
            grown_to(tallies, i) += watches[i].tally(interval);
        }
    };
    return each_interval(file, row, 0, INT64_MAX, [&](std::int64_t slice, const Interval& interval) {
        watch(slice, interval);
        if (migration != nullptr) {
            for (const auto& [planned_slice, addition] : migration->take(slice, interval)) {
                watch(planned_slice, addition);
            }
        }
    });
}

} // namespace

Result<RunEntry> read_run_entry(const QString& path) {
    return read_from(path, entry_of);
}

Result<Run> load_run(const QString& path, const std::vector<Threshold>& added) {
    return read_from(path, [&](const OpenRun& file, const RunRow& row) {
        Result<Run> run = read_run(file, row);
        if (!run) {
            return run;
        }
        const std::size_t own = run->watched.size();
        run->plan.thresholds.insert(run->plan.thresholds.end(), added.begin(), added.end());
        // Each stream was judged as it ended, so its goodput is not that of any further thresholds.
        for (Traffic& step : run->totals.traffic) {
            if (!added.empty() && step.of(StepCount::Judged) > 0) {
                grown_to(step.counts, static_cast<std::size_t>(StepCount::Good)) = 0;
                step.counts[static_cast<std::size_t>(StepCount::Judged)] = 0;
            }
        }
        link_nodes(run->plan);
        Result<> done = read_sources(file, row, *run).and_then([&] {
            return added.empty() ? Result<>() : check_thresholds(run->plan);
        });
        if (done && file.version < 2 && lacks_figures_in_format_1(run->plan)) {
            Format1Migration migration(*run);
            done = fill_in(file, row, *run, 0, &migration);
        } else if (done && !added.empty()) {
            done = fill_in(file, row, *run, own, nullptr);
        }
        return done.and_then([&] { return std::move(run); });
    });
}

Result<RangeSum> load_range(const QString& path, std::int64_t from_s, std::int64_t to_s) {
    return read_from(path, [&](const OpenRun& file, const RunRow& row) -> Result<RangeSum> {
        RangeSum range{static_cast<double>(from_s), std::min(static_cast<double>(to_s), row.observed_s)};
        if (range.to_s <= range.from_s) {
            return bad_input(
                QObject::tr("Nothing was measured after %1.").arg(format_duration(row.observed_s)));
        }
        const auto end_slice = static_cast<qint64>(std::ceil(range.to_s * slices_per_second));
        return each_interval(file, row, from_s * slices_per_second, end_slice,
                             [&](std::int64_t, const Interval& interval) { range.sum += interval; })
            .map([&] { return range; });
    });
}

} // namespace kneepoint
