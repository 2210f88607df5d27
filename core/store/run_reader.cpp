#include "core/base/format.h"
#include "core/metrics/encoding.h"
#include "core/metrics/watch.h"
#include "core/plan/limits.h"
#include "core/plan/plan_file.h"
#include "core/plan/validation.h"
#include "core/store/format_1.h"
#include "core/store/run_file.h"
#include "core/store/run_repair.h"
#include "core/store/run_schema.h"

#include <QFileInfo>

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

Result<RunEntry> read_entry(Database& database, const QString& path) {
    QSqlQuery row =
        database.run("SELECT name, started, state, duration_s, observed_s, headline, details FROM run");
    if (!database.next(row)) {
        return damaged(path,
                       database.fault().isEmpty() ? QObject::tr("it describes no run") : database.fault());
    }
    RunInfo info{row.value(0).toString(), QDateTime::fromString(row.value(1).toString(), Qt::ISODateWithMs),
                 RunState::Unfinished, row.value(3).toDouble(), row.value(4).toDouble()};
    read_details(QJsonDocument::fromJson(row.value(6).toByteArray()), info);
    for (const RunState state : {RunState::Finished, RunState::Stopped}) {
        if (row.value(2).toString() == key_of(state)) {
            info.state = state;
        }
    }
    if (!(info.duration_s >= 0 && info.duration_s <= info.observed_s && info.observed_s <= longest_run_s)) {
        return damaged(path, QObject::tr("its length is impossible"));
    }
    return RunEntry{path, info, FixedLocale::localised(row.value(5).toString())};
}

Result<Series> read_series(Database& database, const QString& path) {
    Series series;
    series.reserve(static_cast<std::size_t>(
        std::clamp(database.value_of("SELECT count(*) FROM seconds").toDouble(), 0.0, longest_run_s)));
    QSqlQuery rows = database.run("SELECT second, cbor FROM seconds ORDER BY second");
    while (database.next(rows)) {
        const qint64 index = rows.value(0).toLongLong();
        auto second = decode_second(rows.value(1).toByteArray());
        if (!second || index < std::ssize(series) || static_cast<double>(index) > longest_run_s ||
            (second->planned_here.ok > 0) != second->planned_here.latency_ms.has_value() ||
            (second->completed_here.ok > 0) != second->completed_here.latency_ms.has_value()) {
            return damaged(path, QObject::tr("second %1 cannot be read").arg(index));
        }
        series.resize(index);
        series.push_back(std::move(*second));
    }
    if (!database.fault().isEmpty()) {
        return damaged(path, database.fault());
    }
    return series;
}

Result<> each_interval(Database& database, const QString& path, qint64 first_slice, qint64 end_slice,
                       const std::function<void(std::int64_t slice, const Interval&)>& take) {
    QSqlQuery rows = database.run("SELECT slice, cbor FROM intervals WHERE slice >= ? AND slice < ?",
                                  {first_slice, end_slice});
    while (database.next(rows)) {
        const auto interval = decode_interval(rows.value(1).toByteArray());
        const qint64 slice = rows.value(0).toLongLong();
        if (!interval || static_cast<double>(slice) > longest_run_s * slices_per_second) {
            return damaged(path, QObject::tr("an interval cannot be read"));
        }
        take(slice, *interval);
    }
    return database.fault().isEmpty() ? Result<>() : damaged(path, database.fault());
}

Result<Run> read_run(Database& database, const QString& path) {
    // One transaction, since the run may still be being written.
    database.run("BEGIN");
    auto entry = read_entry(database, path);
    if (!entry) {
        return failure_of(entry);
    }
    auto plan = plan_from_json(database.value_of("SELECT json FROM plan").toString(), QDir::root());
    if (!plan) {
        return damaged(path, QObject::tr("its plan cannot be read"));
    }
    const auto details = QJsonDocument::fromJson(database.value_of("SELECT details FROM run").toByteArray());
    restore_order(plan->thresholds, details["threshold_order"].toVariant().toStringList());

    const QByteArray forecast_json = database.value_of("SELECT forecast FROM plan").toByteArray();
    const auto forecast = forecast_from_json(QJsonDocument::fromJson(forecast_json).object());
    if (!forecast && !forecast_json.isEmpty()) {
        return damaged(path, QObject::tr("its prediction cannot be read"));
    }

    auto totals = decode_interval(database.value_of("SELECT totals FROM run").toByteArray());
    auto series = read_series(database, path);
    if (!series) {
        return failure_of(series);
    }
    if (!totals || !stop_unended_vus(*series, *totals)) {
        return damaged(path, QObject::tr("its totals do not add up"));
    }
    std::erase_if(entry->info.examples, [&](const Example& each) { return each.step >= step_count(*plan); });
    return make_run(entry->info, *plan, std::move(*series), std::move(*totals), forecast,
                    decode_outcomes(database.value_of("SELECT watched FROM run").toByteArray()));
}

/// Works out from the intervals what the seconds lack: the figures of the thresholds from `first_watch` on,
/// and with `migration` those that format 1 did not keep.
Result<> fill_in(Database& database, const QString& path, Run& run, std::size_t first_watch,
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
    return each_interval(database, path, 0, INT64_MAX, [&](std::int64_t slice, const Interval& interval) {
        watch(slice, interval);
        if (migration != nullptr) {
            for (const auto& [planned_slice, addition] : migration->take(slice, interval)) {
                watch(planned_slice, addition);
            }
        }
    });
}

} // namespace

bool looks_like_run_file(const QString& path) {
    QFile file(path);
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) && file.read(15) == "SQLite format 3";
}

Result<RunEntry> read_run_entry(const QString& path) {
    return open_run(path).and_then([&](const auto& database) { return read_entry(*database, path); });
}

Result<Run> load_run(const QString& path, const std::vector<Threshold>& added) {
    return open_run(path).and_then([&](const auto& database) {
        Result<Run> run = read_run(*database, path);
        if (!run) {
            return run;
        }
        const std::size_t own = run->watched.size();
        run->plan.thresholds.insert(run->plan.thresholds.end(), added.begin(), added.end());
        link_nodes(run->plan);
        Result<> done = added.empty() ? Result<>() : check_thresholds(run->plan);
        if (done && database->value_of("PRAGMA user_version").toInt() < 2 &&
            lacks_figures_in_format_1(run->plan)) {
            Format1Migration migration(*run);
            done = fill_in(*database, path, *run, 0, &migration);
        } else if (done && !added.empty()) {
            done = fill_in(*database, path, *run, own, nullptr);
        }
        return done.and_then([&] { return std::move(run); });
    });
}

Result<RangeSum> load_range(const QString& path, std::int64_t from_s, std::int64_t to_s) {
    return open_run(path).and_then([&](const auto& database) -> Result<RangeSum> {
        // One transaction, since the run may still be being written.
        database->run("BEGIN");
        const double end_s = database->value_of("SELECT observed_s FROM run").toDouble();
        RangeSum range{static_cast<double>(from_s), std::min(static_cast<double>(to_s), end_s)};
        if (range.to_s <= range.from_s && database->fault().isEmpty()) {
            return bad_input(QObject::tr("Nothing was measured after %1.").arg(format_duration(end_s)));
        }
        const auto end_slice = static_cast<qint64>(std::ceil(range.to_s * slices_per_second));
        return each_interval(*database, path, from_s * slices_per_second, end_slice,
                             [&](std::int64_t, const Interval& interval) { range.sum += interval; })
            .map([&] { return range; });
    });
}

} // namespace kneepoint
