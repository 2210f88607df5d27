#include "core/import/jtl/jtl_import.h"

#include "core/base/files.h"
#include "core/base/format.h"
#include "core/import/jtl/limits.h"
#include "core/import/jtl/notes.h"
#include "core/import/jtl/readers.h"
#include "core/import/jtl/replay.h"
#include "core/plan/validation.h"
#include "core/report/report.h"
#include "core/store/run_file.h"

#include <QFileInfo>

namespace kneepoint {
namespace jtl {
namespace {

class Import {
public:
    Import(const QString& path, const JtlOptions& options, const Progress& progress)
        : path_(path), options_(options), progress_(progress) {}

    /// Does every step that can reject the file, before a run file is created.
    Result<> read() {
        TextSource source(path_, progress_.stage(0, 0.6));
        return source.open()
            .and_then([&] {
                return (source.piece().trimmed().startsWith('<') ? read_xml : read_csv)(source, intake_);
            })
            .and_then([&] { return intake_.check(); })
            .and_then([&] { return sort(); })
            .and_then([&] { return survey(); });
    }

    Result<Run> build() {
        Plan plan = measured_plan();
        if (const auto checked = check_thresholds(plan); !checked) {
            return failure_of(checked);
        }
        RunInfo info{.name = QFileInfo(path_).completeBaseName(),
                     .started = intake_.stamps.time_of(survey_.timeline().stretches().front().file_ms),
                     .examples = examples(),
                     .imported = true,
                     .known = intake_.known};
        if (options_.store_path.isEmpty()) {
            return collect(std::move(info), std::move(plan), nullptr);
        }
        return RunWriter::create(options_.store_path, info, plan).and_then([&](RunWriter writer) {
            return collect(std::move(info), std::move(plan), &writer).or_else([&](const Error&) {
                QFile::remove(options_.store_path);
            });
        });
    }

private:
    std::int64_t start_of(const Record& record) const {
        return record.time_ms - (reading_.stamps == Stamps::End ? record.elapsed_ms : 0);
    }

    Result<> sort() {
        reading_.as_users = options_.as ? options_.as == Unit::Users : intake_.has_thread_counts;
        reading_.stamps =
            options_.timestamps.value_or(intake_.nesting.stamps_shown().value_or(Stamps::Start));
        reading_.spreads_seconds = intake_.stamps.lacks_milliseconds() && intake_.spool.size() >= 20;
        std::int64_t offset_ms = 0;
        return intake_.spool.sort(
            [&](Record& record) {
                record.time_ms = start_of(record) + offset_ms;
                // Steps of the golden ratio fill a second evenly, however many samples it has.
                offset_ms = reading_.spreads_seconds ? (offset_ms + 617) % 1000 : 0;
            },
            progress_.stage(0.6, 0.65));
    }

    /// A run costs time and memory by its length, which a few stray rows must not be able to stretch.
    Result<> check_density() const {
        const Timeline& timeline = survey_.timeline();
        if (timeline.length_ms() <= std::max(limits::sparse_run_ms, 60'000 * intake_.spool.size())) {
            return {};
        }
        return bad_input(QObject::tr("These %1 samples are spread over %2. Fewer than one a minute is no "
                                     "load to judge. Keep only the rows of the test.")
                             .arg(format_count(intake_.spool.size()), format_duration(timeline.length_s())));
    }

    Result<> survey() {
        QStringList judged;
        std::ranges::transform(options_.thresholds, std::back_inserter(judged), &Threshold::step);
        const auto select = [&](std::int64_t max_steps) {
            reading_.selection = intake_.labels.select(intake_.nesting, reading_.stamps, max_steps, judged);
        };
        select(limits::labels);
        if (reading_.selection.names_and_rows.empty()) {
            return bad_input(QObject::tr("These results hold only transactions that were cut off. Let the "
                                         "JMeter test run for longer."));
        }
        const std::vector<std::size_t> machine_of = intake_.nesting.machines().assign();
        const auto take = [&](const Record& record) {
            return reading_.selection.step_of[record.label] ? survey_.add(record, machine_of[record.source])
                                                            : Result<>();
        };
        return intake_.spool.each(take, progress_.stage(0.65, 0.7))
            .and_then([&] { return check_density(); })
            .map([&] {
                select(std::clamp<std::int64_t>(
                    limits::label_seconds / (survey_.timeline().length_ms() / 1000 + 1), 2, limits::labels));
            });
    }

    Plan measured_plan() const {
        Plan plan{.scenarios = {}, .timeout_s = survey_.timeout_s()};
        Think think;
        if (reading_.as_users) {
            const Survey::Users users = survey_.users();
            plan.load = UserLoad{users.profile};
            // Only the think time's mean is known.
            think = {0, 2 * users.think_s};
        } else {
            plan.load = RateLoad{survey_.arrivals()};
        }
        for (const auto& [name, rows] : reading_.selection.names_and_rows) {
            plan.scenarios.push_back(
                {Scenario{Weight{static_cast<double>(rows)}}, name, {{Request{.think = think}, name}}});
        }
        plan.thresholds = options_.thresholds;
        link_nodes(plan);
        return plan;
    }

    std::vector<Example> examples() const {
        std::vector<Example> all;
        const Timeline& timeline = survey_.timeline();
        for (const auto& [record, reason] : intake_.failures) {
            if (const auto step = reading_.selection.step_of[record.label]) {
                // Spreading may have moved the sample's start within its second.
                const std::int64_t start_ms = start_of(record) + (reading_.spreads_seconds ? 999 : 0);
                const std::int64_t end_ms =
                    std::min(timeline.length_ms(), timeline.run_ms(start_ms) + record.elapsed_ms);
                all.push_back(
                    {*step, static_cast<Cause>(record.reason), static_cast<double>(end_ms) / 1000, reason});
            }
        }
        return all;
    }

    Result<Run> collect(RunInfo info, Plan plan, RunWriter* writer) {
        Collector collector(1, watches_for(plan, true));
        const auto drain = [&](double until_s) -> Result<> {
            info.duration_s = info.observed_s = until_s;
            if (writer != nullptr) {
                return writer->commit(collector, info, {});
            }
            collector.take_changed();
            return {};
        };
        if (const auto replayed = replay(intake_.spool, reading_.selection, survey_.timeline(), collector,
                                         drain, progress_.stage(0.7, 1));
            !replayed) {
            return failure_of(replayed);
        }
        info.state = RunState::Finished;
        info.duration_s = info.observed_s = survey_.timeline().length_s();
        info.notes = notes_on(intake_, survey_, reading_, options_, collector.totals().dropped.total());
        const auto make = [&] {
            return make_run(info, plan, collector.series(), collector.totals(), {}, collector.watched());
        };
        Result<> done = progress_.reach(1, 1);
        if (done && writer != nullptr) {
            const QString headline = headline_to_store(*analyse(make()));
            done = writer->commit(collector, info, headline);
        }
        return done.map(make);
    }

    const QString& path_;
    const JtlOptions& options_;
    Progress progress_;
    Intake intake_;
    Reading reading_;
    Survey survey_;
};

} // namespace
} // namespace jtl

Result<Run> import_jtl(const QString& path, const JtlOptions& options, const StopFlag& cancel,
                       const std::function<void(double fraction)>& on_progress) {
    if (options.as == Unit::Bytes) {
        return bad_input(QObject::tr("JMeter's results cannot be judged by bytes. Use rate or users."));
    }
    jtl::Import import(path, options, {cancel, on_progress});
    const auto naming_the_file = [&](Error error) {
        error.message.prepend(error.kind == Error::Kind::BadInput ? path + ": " : QString());
        return error;
    };
    return check_readable(path)
        .and_then(
            [&] { return options.store_path.isEmpty() ? Result<>() : check_writable(options.store_path); })
        .and_then([&] { return import.read().map_error(naming_the_file); })
        .and_then([&] { return import.build(); });
}

} // namespace kneepoint
