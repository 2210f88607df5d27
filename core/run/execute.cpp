#include "core/run/execute.h"

#include "core/engine/local_load.h"
#include "core/metrics/collector.h"
#include "core/plan/limits.h"
#include "core/plan/secrets.h"
#include "core/run/event_commands.h"
#include "core/store/run_file.h"

namespace kneepoint {
namespace {

using namespace std::chrono_literals;

/// Carries batches from the workers to the report and the run file.
class Pipeline {
public:
    Pipeline(RunInfo info, Plan stored_plan, const RunOptions& options, std::optional<RunWriter> writer,
             LoadSource& load)
        : info_(std::move(info)), plan_(std::move(stored_plan)), options_(options), commands_(plan_.events),
          writer_(std::move(writer)), load_(load), collector_(load.sources(), watches_for(plan_)),
          drawn_(plan_.profile) {}

    RunOutcome run(const StopFlag& stop, const OnProgress& on_progress) {
        for (; !collector_.all_finished(); collect()) {
            const double now_s = to_seconds(load_.now());
            if (stop || store_failure_ || !aborted_by_.isEmpty()) {
                stop_time_ = load_.stop();
            } else if (now_s > plan_.profile.duration_s() + options_.patience_s) {
                load_.stop();
            } else {
                commands_.start_due_by(now_s);
                if (Runner* runner = load_.steerable()) {
                    follow_hand(*runner);
                }
            }
            // While an agent is silent nothing new is whole, but the user must be told.
            const bool has_news = slice_of(collector_.reported_until()) > reported_slice_;
            if (Clock::now() >= next_analysis_ + (has_news ? 0s : 1s)) {
                reported_slice_ = slice_of(collector_.reported_until());
                analyse_so_far();
                if (on_progress) {
                    on_progress(report_);
                }
            }
            if (info_.observed_s >= std::floor(stored_until_s_) + 1) {
                store();
            }
        }
        info_.state = stop_time_ < collector_.reported_until() ? RunState::Stopped : RunState::Finished;
        commands_.finish();
        analyse_so_far();
        store();
        return {report_, store_failure_};
    }

private:
    void collect() {
        for (const Batch& batch : load_.collect(20ms)) {
            collector_.add(batch);
        }
        info_.observed_s = to_seconds(collector_.reported_until());
        info_.duration_s = std::min({plan_.profile.duration_s(), info_.observed_s, to_seconds(stop_time_)});
    }

    void follow_hand(Runner& runner) {
        const std::optional<double> level = options_.hand_level ? options_.hand_level->get() : std::nullopt;
        const double from_s = std::ceil(to_ms(runner.soon())) / 1000;
        const double end_s = drawn_.duration_s();
        if (level == held_level_ || has_own_profiles(plan_) || from_s >= end_s) {
            return;
        }
        held_level_ = level;
        const Profile changed =
            plan_.profile.followed_by(level ? Profile({{0, *level}, {end_s, *level}}) : drawn_, from_s);
        // The stored plan must stay one that can be read.
        if (std::ssize(changed.points()) <= limits::points) {
            plan_.profile = changed;
            info_.steered = true;
            runner.change_profile({changed, from_seconds(from_s)});
            if (writer_) {
                writer_->change_plan(plan_);
            }
        }
    }

    void analyse_so_far() {
        const Clock::time_point began = Clock::now();
        info_.command_faults = commands_.faults();
        info_.examples = collector_.examples();
        load_.describe(info_);
        if (!aborted_by_.isEmpty()) {
            info_.notes.prepend(aborted_by_);
        }
        // A day's report is some 80 MB, so the old one goes first.
        report_.reset();
        report_ = analyse(make_run(info_, plan_, collector_.series(), collector_.totals(), options_.forecast,
                                   collector_.watched()));
        for (const ThresholdResult& each : report_->thresholds) {
            if (each.threshold.abort && each.fails_clearly && aborted_by_.isEmpty()) {
                aborted_by_ =
                    QObject::tr("The run was ended early, to spare the server: %1").arg(describe(each));
            }
        }
        // A long run is analysed less often, so that this never takes over a tenth of a core from the load.
        next_analysis_ = began + 10 * (Clock::now() - began);
    }

    void store() {
        stored_until_s_ = info_.observed_s;
        if (!writer_) {
            collector_.take_changed();
            return;
        }
        if (const auto committed =
                writer_->commit(collector_, info_, report_ ? headline_to_store(*report_) : QString());
            !committed) {
            store_failure_ = committed.error();
            writer_.reset();
        }
    }

    RunInfo info_;
    Plan plan_;
    const RunOptions& options_;
    EventCommands commands_;
    std::optional<RunWriter> writer_;
    LoadSource& load_;
    Collector collector_;
    QString aborted_by_;
    Profile drawn_;
    std::optional<double> held_level_;
    SharedReport report_;
    std::optional<Error> store_failure_;
    Nanos stop_time_ = Nanos::max();
    std::int64_t reported_slice_ = 0;
    double stored_until_s_ = 0;
    Clock::time_point next_analysis_ = Clock::now();
};

Result<std::unique_ptr<LoadSource>> prepare_load(const Plan& plan, const RunOptions& options,
                                                 const StopFlag& stop) {
    if (options.agents) {
        return cluster::enlist_agents(plan, *options.agents, options.environment, stop);
    }
    return LocalLoad::prepare(
        plan, {.environment = options.environment, .may_be_steered = options.hand_level != nullptr}, stop);
}

} // namespace

Result<RunOutcome> execute_run(const Plan& plan, const RunOptions& options, const StopFlag& stop,
                               const OnProgress& on_progress) {
    const auto load = check_plan(plan)
                          .and_then([&] { return check_commands(plan.events, options.allow_commands); })
                          .and_then([&] { return prepare_load(plan, options, stop); });
    if (stop) {
        return cannot_run(QObject::tr("Stopped before any load was sent."));
    }
    if (!load) {
        return failure_of(load);
    }
    const RunInfo info{masked(options.name, secrets_of(plan, options.environment)),
                       QDateTime::currentDateTime()};
    const Plan stored_plan = without_secrets(plan);
    std::optional<RunWriter> writer;
    if (!options.store_path.isEmpty()) {
        auto created = RunWriter::create(options.store_path, info, stored_plan, options.forecast);
        if (!created) {
            return failure_of(created);
        }
        writer = std::move(*created);
    }
    (*load)->start();
    return Pipeline(info, stored_plan, options, std::move(writer), **load).run(stop, on_progress);
}

} // namespace kneepoint
