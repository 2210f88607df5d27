#include "ui/state/experiments.h"

#include "core/experiments/benchmark/forks.h"
#include "ui/state/document.h"
#include "ui/state/run_history.h"

#include <QDeadlineTimer>

namespace kneepoint {

void Experiments::start_benchmark(const std::vector<Variant>& variants, const BenchOptions& options) {
    benchmark_ = {options, variants};
    current_.emplace(std::max(1.0, benchmark_.seconds_left())).clock.start();
    load_.start([this, variants, options,
                 setup = ForkSetup{fork_program, document_.environment}](const StopFlag& stop) {
        const auto show = [this](const Benchmark& so_far) {
            benchmark_ = so_far;
            if (current_) {
                current_->longest_s =
                    static_cast<double>(current_->clock.elapsed() + 1) / 1000 + so_far.seconds_left();
            }
            emit benchmark_changed();
            emit changed();
        };
        QDeadlineTimer next_showing(0);
        const auto done = run_benchmark(variants, options, setup, stop, [&](const Benchmark& so_far) {
            if (next_showing.hasExpired()) {
                next_showing.setRemainingTime(200);
                load_.post([show, so_far] { show(so_far); });
            }
        });
        return [this, show, done] {
            current_.reset();
            show(done.value_or(Benchmark()));
            if (!done) {
                emit failed(done.error());
            }
        };
    });
    emit benchmark_changed();
    emit changed();
}

void Experiments::start_probes(double longest_s,
                               const std::function<Result<std::function<void()>>(Prober&)>& work) {
    current_.emplace(longest_s).clock.start();
    const auto show = [this](const SharedReport& report, const QString& path) {
        load_.post([this, report, path] {
            current_->probe = report;
            if (!path.isEmpty()) {
                history_.show({path, report->run.info, report->wording.headline});
                probe_paths_[report->run.info.name] = path;
            }
            emit changed();
        });
    };
    const auto warn = [this](const QString& message) {
        load_.post([this, message] { emit noted(message); });
    };
    const LiveProber::Options options{
        document_.environment, {{true, history_.folder()}, true, warn}, show, watching_};
    load_.start([this, work, options, plan = document_.plan()](const StopFlag& stop) {
        LiveProber prober(plan, options, stop);
        return [this, finish = work(prober)] {
            current_.reset();
            if (finish) {
                (*finish)();
            }
            emit changed();
            emit linearity_changed();
            if (!finish) {
                emit failed(finish.error());
            }
        };
    });
    emit started();
    emit changed();
}

void Experiments::start_search(SearchOptions options) {
    options.thresholds = document_.plan().thresholds;
    start_probes(options.longest_s(), [this, options](Prober& prober) {
        return search_capacity(prober, options).map([this](const Search& found) {
            return std::function([this, found] { show_search(found); });
        });
    });
}

void Experiments::show_search(const Search& found) {
    if (!found.ramp) {
        if (found.verdict.kind == Verdict::Kind::FailsFromStart) {
            emit failed({Error::Kind::CannotRun, found.wording.whole()});
        } else {
            emit noted(found.wording.whole());
        }
        return;
    }
    auto pooled = std::make_shared<Report>(*found.ramp);
    pooled->verdict = found.verdict;
    pooled->wording = found.wording;
    for (const ThresholdResult& each : found.thresholds) {
        pooled->wording.detail += ' ' + describe(each);
    }
    emit searched(probe_paths_[found.ramp->run.info.name], pooled);
}

void Experiments::start_recovery(const RecoveryOptions& options) {
    recovery_ = {options};
    recovery_target_ = label_of(*load_requests(document_.plan()).front());
    start_probes(options.longest_s(), [this, options](Prober& prober) {
        const auto show = [this](const SpikeRecovery& so_far) {
            recovery_ = so_far;
            emit changed();
        };
        return test_recovery(
                   prober, options,
                   [&](const SpikeRecovery& so_far) { load_.post([show, so_far] { show(so_far); }); })
            .map([&](const SpikeRecovery& found) { return std::function([show, found] { show(found); }); })
            .map_error([&](const Error& error) {
                load_.post([show] { show({}); });
                return error;
            });
    });
}

void Experiments::start_linearity(const LinearityOptions& options) {
    linearity_ = {options};
    linearity_target_ = label_of(*load_requests(document_.plan()).front());
    start_probes(options.longest_s(), [this, options](Prober& prober) {
        const auto show = [this](const Linearity& so_far) {
            linearity_ = so_far;
            emit linearity_changed();
        };
        return test_linearity(prober, options,
                              [&](Linearity so_far) {
                                  so_far.wording = {};
                                  load_.post([show, so_far] { show(so_far); });
                              })
            .map([&](const Linearity& found) { return std::function([show, found] { show(found); }); });
    });
    emit linearity_changed();
}

} // namespace kneepoint
