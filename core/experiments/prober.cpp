#include "core/experiments/prober.h"

#include "core/engine/try_once.h"
#include "core/net/wait.h"
#include "core/plan/limits.h"
#include "core/plan/mean_vu.h"
#include "core/plan/patience.h"
#include "core/plan/tree_edits.h"
#include "core/store/history.h"

namespace kneepoint {

double longest_think_s(const Plan& plan) {
    double longest_s = 0;
    for (std::size_t scenario = 0; const MeanPass& pass : mean_passes(plan)) {
        longest_s = std::max(longest_s, pass.once_pauses_s + passes_of(plan, scenario++) * pass.pauses_s -
                                            pass.last_pause_s);
    }
    return longest_s;
}

double vu_length_s(const Run& light, double think_s) {
    const Histogram& latency = light.totals.completed_here.ok_latency;
    return std::round(think_s + (latency.empty() ? 0 : latency.min_ms() / 1000));
}

double quick_ms_of(const Run& light) {
    const Interval& totals = light.totals;
    // A single request has to connect first, which may take three round trips with TLS.
    const double connecting_ms = totals.connect_time.empty() ? 0 : 3 * totals.connect_time.min_ms();
    const Histogram& latency = totals.completed_here.ok_latency;
    return 30 + connecting_ms + (latency.empty() ? 0 : 2 * latency.percentile_ms(0.5));
}

LiveProber::LiveProber(Plan plan, Options options, const StopFlag& stop)
    : plan_(std::move(plan)), options_(std::move(options)), stop_(stop) {
    plan_.warmup_s = 0;
    // Thresholds apply to a whole probe, without time ranges. Those on the capacity are left to the
    // experiment.
    std::erase_if(plan_.thresholds, [](const Threshold& each) { return each.is_on_capacity(); });
    for (Threshold& threshold : plan_.thresholds) {
        threshold = {.name = threshold.name,
                     .limit = threshold.limit,
                     .step = threshold.step,
                     .figure = threshold.figure};
    }
    plan_.events.clear();
}

Result<SharedReport> LiveProber::send(const Probe& probe) {
    Plan plan = plan_;
    share_load(plan, RateLoad{probe.profile});
    last_peak_ = probe.profile.peak();
    RunOptions options{.name = probe.name,
                       .environment = options_.environment,
                       .drain_s = probe.drain_s,
                       .watching = options_.watching,
                       .ends_when = probe.ends_when};
    if (probe.is_patient) {
        set_patience(plan, limits::timeout_s, 0);
    }
    if (!probe.keep) {
        options.watching.implied_monitors.clear();
        plan.monitors.clear();
    }
    if (probe.keep && options_.storing.in_history) {
        options.storing = options_.storing;
        options.store_path = new_run_path(options.storing.keeping.history, options.storing.keeping.keep);
    }
    const auto tell = [&](const SharedReport& progress) {
        if (options_.on_progress) {
            options_.on_progress(progress, options.store_path);
        }
    };
    return execute_run(plan, options, stop_, tell).map([&](const RunOutcome& outcome) {
        tell(outcome.report);
        stored_[outcome.report->run.info.name] = outcome.stored;
        return outcome.report;
    });
}

Stored LiveProber::stored(const Report& probe) const {
    const auto found = stored_.find(probe.run.info.name);
    return found == stored_.end() ? Stored() : found->second;
}

bool LiveProber::settle(double quick_ms, double limit_s) {
    const double deadline_s = elapsed_s() + limit_s;
    // Poll no faster than the previous probe's rate, so as never to exceed the experiment's ceiling.
    const double pause_s = std::max(0.05, 1 / last_peak_);
    Plan single = plan_;
    remove_pauses(single);
    if (growing_body(single) != nullptr) {
        single.load = RateLoad();
    }
    while (elapsed_s() + pause_s < deadline_s && !stop_) {
        wait_until([] { return false; }, from_seconds(pause_s), stop_);
        // A request that gave up would only add to the work that it waits behind.
        set_patience(single, std::clamp(deadline_s - elapsed_s(), limits::min_timeout_s, limits::timeout_s),
                     0);
        const auto responses =
            try_once(single, {0}, options_.environment, stop_).value_or(std::vector<TriedRequest>());
        double time_ms = 0;
        for (const TriedRequest& response : responses) {
            time_ms += scenario_index_of(plan_, response.step) ? response.time_ms : 0;
        }
        if (!responses.empty() && first_failure(responses) == nullptr && time_ms <= quick_ms) {
            return true;
        }
    }
    return false;
}

} // namespace kneepoint
