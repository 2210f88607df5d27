#include "core/run/execute.h"

#include "core/engine/local_load.h"
#include "core/metrics/collector.h"
#include "core/monitor/monitors.h"
#include "core/plan/secrets.h"
#include "core/plan/validation.h"
#include "core/run/event_commands.h"
#include "core/run/live_analysis.h"

namespace kneepoint {
namespace {

using namespace std::chrono_literals;

/// Drives a started run to its end: collects its batches, stops or steers its load, and has it analysed and
/// stored.
class RunController {
public:
    RunController(RunInfo info, Plan stored_plan, std::vector<Event> events, const RunOptions& options,
                  LoadSource& load, Monitors& monitors, LiveAnalysis analysis, RunStorage storage)
        : info_(std::move(info)), plan_(std::move(stored_plan)), options_(options), load_(load),
          monitors_(monitors), collector_(load.sources(), watches_for(plan_)), commands_(std::move(events)),
          steering_(options.manual_level, curve_of(plan_.load)), analysis_(std::move(analysis)),
          storage_(std::move(storage)) {}

    RunOutcome run(const StopFlag& stop, const OnProgress& on_progress) {
        for (; !collector_.all_finished(); collect()) {
            control_load(stop);
            if (analysis_.is_due(collector_)) {
                update_report();
                if (on_progress) {
                    on_progress(analysis_.report());
                }
            }
            if (storage_.is_due(info_)) {
                storage_.store(collector_, info_, analysis_.report());
            }
        }
        info_.state = stop_time_ < collector_.reported_until() || had_endless_script(collector_.totals())
                          ? RunState::Stopped
                          : RunState::Finished;
        commands_.finish();
        monitors_.finish();
        update_report();
        storage_.store(collector_, info_, analysis_.report());
        return {analysis_.report(), storage_.finish()};
    }

private:
    void collect() {
        for (const Batch& batch : load_.collect(20ms)) {
            collector_.add(batch);
        }
        info_.observed_s = to_seconds(collector_.reported_until());
        info_.duration_s = std::min({duration_s(plan_), info_.observed_s, to_seconds(stop_time_)});
    }

    void control_load(const StopFlag& stop) {
        const double now_s = to_seconds(load_.now());
        if (stop || has_seen_enough_ || !analysis_.abort_note().isEmpty() ||
            had_endless_script(collector_.totals())) {
            stop_time_ = load_.stop();
            return;
        }
        if (now_s > duration_s(plan_) + options_.drain_s) {
            load_.stop();
            return;
        }
        commands_.start_due_by(now_s);
        if (Runner* runner = load_.steerable(); runner != nullptr && steering_.apply(plan_, *runner)) {
            info_.steered = true;
            storage_.change_plan(plan_);
        }
    }

    void update_report() {
        info_.command_faults = commands_.faults();
        info_.examples = collector_.examples();
        load_.describe(info_);
        if (!analysis_.abort_note().isEmpty()) {
            info_.notes.prepend(analysis_.abort_note());
        }
        for (const Reading& reading : monitors_.take()) {
            add_reading(sources_, reading);
            storage_.add_reading(reading);
        }
        analysis_.update(info_, plan_, collector_, sources_);
        if (options_.watching.endpoint) {
            options_.watching.endpoint->publish(*analysis_.report());
        }
        has_seen_enough_ =
            has_seen_enough_ || (options_.ends_when && options_.ends_when(*analysis_.report()));
    }

    RunInfo info_;
    Plan plan_;
    const RunOptions& options_;
    LoadSource& load_;
    Monitors& monitors_;
    std::vector<MetricSource> sources_;
    bool has_seen_enough_ = false;
    Collector collector_;
    EventCommands commands_;
    Steering steering_;
    LiveAnalysis analysis_;
    RunStorage storage_;
    Nanos stop_time_ = Nanos::max();
};

Result<std::unique_ptr<LoadSource>> prepare_load(const Plan& plan, const RunOptions& options,
                                                 const StopFlag& stop) {
    if (options.agents) {
        return cluster::prepare_agents(plan, *options.agents, options.environment, stop);
    }
    return LocalLoad::prepare(
        plan, {.environment = options.environment, .may_be_steered = options.manual_level != nullptr}, stop);
}

} // namespace

Result<RunOutcome> execute_run(const Plan& plan, const RunOptions& options, const StopFlag& stop,
                               const OnProgress& on_progress) {
    const auto events = check_plan(plan).and_then(
        [&] { return runnable_events(plan, options.allow_commands, options.environment); });
    const auto load = events.and_then([&](const auto&) { return prepare_load(plan, options, stop); });
    const auto monitors = load.and_then([&](const auto&) {
        return Monitors::start(plan.monitors.empty() ? options.watching.implied_monitors : plan.monitors,
                               plan, options.environment);
    });
    if (monitors) {
        (*monitors)->watch_idle(stop);
    }
    if (stop) {
        return cannot_run(QObject::tr("Stopped before any load was sent."));
    }
    if (!monitors) {
        return failure_of(monitors);
    }
    const RunInfo info{shareable(options.name, secrets_of(plan, options.environment)),
                       QDateTime::currentDateTime()};
    const Plan stored_plan = without_secrets(plan);
    const auto forecast = options.forecast ? std::optional(to_forecast(*options.forecast)) : std::nullopt;
    auto storage = RunStorage::create(options.store_path, options.storing, info, stored_plan, forecast);
    if (!storage) {
        return failure_of(storage);
    }
    (*load)->start();
    (*monitors)->set_load_start(Clock::now() - (*load)->now());
    return RunController(info, stored_plan, *events, options, **load, **monitors, LiveAnalysis(forecast),
                         std::move(*storage))
        .run(stop, on_progress);
}

} // namespace kneepoint
