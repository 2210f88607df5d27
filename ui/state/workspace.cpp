#include "ui/state/workspace.h"

#include "core/base/format.h"
#include "core/benchmark/forks.h"
#include "core/plan/plan_file.h"
#include "core/plan/secrets.h"
#include "core/store/history.h"

namespace kneepoint {
namespace {

struct Opened {
    Plan plan;
    /// Null for a plan.
    SharedReport report;
};

Result<Opened> read_plan_or_run(const QString& path) {
    if (looks_like_run_file(path) || path.endsWith(".kneepoint", Qt::CaseInsensitive)) {
        return load_run(path).map(analyse).map([](const SharedReport& report) {
            return Opened{report->run.plan, report};
        });
    }
    return load_plan(path).map([](const Plan& plan) { return Opened{plan}; });
}

/// All of them, the chosen one first.
std::vector<std::size_t> scenarios_from(const Document& document) {
    std::vector<std::size_t> all(steps_by_scenario(document.plan()).size());
    for (std::size_t i = 0; i < all.size(); ++i) {
        all[i] = (document.scenario_index() + i) % all.size();
    }
    return all;
}

QString run_name(const Document& document) {
    if (const QFileInfo file(document.name());
        !document.path().isEmpty() || QStringList{"jmx", "har"}.contains(file.suffix())) {
        return file.completeBaseName();
    }
    const Request& first = document.plan().requests.front();
    const QUrl url = parse_url(first.url).value_or(QUrl());
    return url.isEmpty() || !first.name.isEmpty()
               ? label_of(without_secrets(document.plan()).requests.front())
               : url.authority() + (url.path() == "/" ? QString() : url.path());
}

} // namespace

Workspace::Workspace() {
    connect(&document_, &Document::changed, this, &Workspace::refresh);
    connect(&document_, &Document::changed, this, [this] {
        // The answers stay in view while their checks are written, but not once a step is another.
        const auto urls_of = [](const Plan& plan) {
            QStringList urls;
            for (std::size_t i = 0; i < request_count(plan); ++i) {
                urls << request_at(plan, i).url;
            }
            return urls;
        };
        if (const QStringList urls = urls_of(document_.plan()); std::exchange(tried_urls_, urls) != urls) {
            answers_ = std::vector<Answer>();
            emit answered();
        }
    });
    connect(&history_, &RunHistory::failed, this, &Workspace::failed);
    connect(&history_, &RunHistory::removed, this, [this](const QString& path) {
        if (path == run_path_) {
            choose({}, nullptr);
        }
    });
    connect(&history_, &RunHistory::renamed, this, [this](const QString& path, const QString& name) {
        if (path == run_path_ && report_) {
            auto renamed = std::make_shared<Report>(*report_);
            renamed->run.info.name = name;
            choose(path, renamed);
        }
    });
}

void Workspace::start_anew(Plan plan, const QString& name, const QString& path) {
    ++opened_;
    run_path_.clear();
    answers_ = std::vector<Answer>();
    report_.reset();
    // Below the peak, so that the models have a knee to show.
    const double step = round_step(std::max(plan.profile.peak(), 0.1) / 40);
    assumed_capacity_ = std::max(1.0, std::round(0.6 * plan.profile.peak() / step)) * step;
    document_.replace(std::move(plan), name, path);
}

void Workspace::open(const QString& path, const std::function<void()>& then) {
    on_disk_thread(
        this, [path] { return read_plan_or_run(path); },
        [this, path, then, turn = ++opened_](const Result<Opened>& opened) {
            if (turn != opened_ || is_busy()) {
                return;
            }
            if (!opened) {
                emit failed(opened.error());
                return;
            }
            if (opened->report) {
                start_anew(opened->plan, history_.index_of(path).isValid() ? opened->report->run.info.name
                                                                           : QFileInfo(path).fileName());
                choose(path, opened->report);
            } else {
                start_anew(opened->plan, QFileInfo(path).fileName(), QFileInfo(path).absoluteFilePath());
            }
            if (then) {
                then();
            }
        });
}

void Workspace::assume_capacity(double capacity) {
    assumed_capacity_ = capacity;
    choose({}, nullptr);
}

void Workspace::show_model(const Model* model, bool shown) {
    model_choice_.set(model, shown);
    refresh();
}

void Workspace::start_run(int times) {
    hand_level_ = agents_ || document_.plan().body_bytes || has_own_profiles(document_.plan())
                      ? nullptr
                      : std::make_shared<HandLevel>();
    const RunOptions options{.name = run_name(document_),
                             .environment = document_.environment,
                             .allow_commands = true,
                             .forecast = scene_.report ? std::nullopt : fitted_predictor(),
                             .hand_level = hand_level_,
                             .agents = agents_};
    load_.start([this, times, plan = document_.plan(), options = options,
                 folder = history_.folder()](const StopFlag& stop) mutable {
        const QString path = options.store_path = new_run_path(folder);
        const auto show = [this, path](const SharedReport& report) {
            history_.show({path, report->run.info, report->wording.headline});
            if (report->run.info.steered) {
                // Undo brings the drawn profile back.
                report_ = report;
                document_.edit(
                    tr("Change the level by hand"),
                    [&](Plan& edited) { edited.profile = report->run.plan.profile; }, true);
            }
            document_.mark_run();
            choose(path, report);
        };
        const auto outcome = execute_run(plan, options, stop, [&](const SharedReport& report) {
            load_.post([show, report] { show(report); });
        });
        return [this, times, show, outcome, stopped = stop.load()] {
            hand_level_.reset();
            outcome ? show(outcome->report) : refresh();
            if (outcome ? outcome->store_failure.has_value() : !stopped) {
                emit failed(outcome ? *outcome->store_failure : outcome.error());
            } else if (times > 1 && !stopped) {
                start_run(times - 1);
            }
        };
    });
    ++opened_;
    // A prediction stays on screen until the first results draw over it.
    options.forecast ? refresh() : choose({}, nullptr);
}

void Workspace::start_benchmark(const std::vector<Variant>& variants, const BenchOptions& options) {
    benchmark_ = {options, variants};
    experiment_.emplace(std::max(1.0, benchmark_.seconds_left())).clock.start();
    load_.start([this, variants, options,
                 setup = ForkSetup{fork_program, document_.environment}](const StopFlag& stop) {
        const auto show = [this](const Benchmark& so_far) {
            benchmark_ = so_far;
            if (experiment_) {
                experiment_->longest_s =
                    static_cast<double>(experiment_->clock.elapsed() + 1) / 1000 + so_far.seconds_left();
            }
            emit benchmark_changed();
            refresh();
        };
        QDeadlineTimer next_showing(0);
        const auto done = run_benchmark(variants, options, setup, stop, [&](const Benchmark& so_far) {
            if (next_showing.hasExpired()) {
                next_showing.setRemainingTime(200);
                load_.post([show, so_far] { show(so_far); });
            }
        });
        return [this, show, done] {
            experiment_.reset();
            show(done.value_or(Benchmark()));
            if (!done) {
                emit failed(done.error());
            }
        };
    });
    emit benchmark_changed();
    refresh();
}

void Workspace::set_hand_level(std::optional<double> level) {
    if (can_steer()) {
        const Unit unit = unit_of(document_.plan());
        hand_level_->set(level ? std::optional(std::min(unit == Unit::Users ? std::round(*level) : *level,
                                                        highest_level(unit)))
                               : level);
        emit changed();
    }
}

void Workspace::start_experiment(double longest_s,
                                 const std::function<Result<std::function<void()>>(Prober&)>& work) {
    experiment_.emplace(longest_s).clock.start();
    const auto show = [this](const SharedReport& report, const QString& path) {
        load_.post([this, report, path] {
            experiment_->probe = report;
            if (!path.isEmpty()) {
                history_.show({path, report->run.info, report->wording.headline});
                probe_paths_[report->run.info.name] = path;
            }
            refresh();
        });
    };
    const LiveProber::Options options{document_.environment,
                                      [folder = history_.folder()] { return new_run_path(folder); }, show};
    load_.start([this, work, options, plan = document_.plan()](const StopFlag& stop) {
        LiveProber prober(plan, options, stop);
        return [this, finish = work(prober)] {
            experiment_.reset();
            if (finish) {
                (*finish)();
            }
            refresh();
            emit linearity_changed();
            if (!finish) {
                emit failed(finish.error());
            }
        };
    });
    ++opened_;
    refresh();
}

void Workspace::start_search(SearchOptions options) {
    options.thresholds = document_.plan().thresholds;
    start_experiment(options.longest_s(), [this, options](Prober& prober) {
        return search_capacity(prober, options).map([this](const Search& found) {
            return std::function([this, found] { show_search(found); });
        });
    });
}

void Workspace::show_search(const Search& found) {
    if (!found.ramp) {
        if (found.verdict.kind == Verdict::Kind::FailsFromStart) {
            emit failed({Error::Kind::CannotRun, found.wording.whole()});
        } else {
            emit noted(found.wording.whole());
        }
        return;
    }
    // Undo brings the drawn profile back.
    document_.edit(tr("Search"), [&](Plan& plan) {
        spread_profile(plan, found.ramp->run.plan.profile, false);
        plan.scenarios = found.ramp->run.plan.scenarios;
        plan.events.clear();
    });
    choose(probe_paths_[found.ramp->run.info.name], found.ramp);
    search_wording_ = found.wording;
    for (const ThresholdResult& each : found.thresholds) {
        search_wording_->detail += ' ' + describe(each);
    }
}

void Workspace::start_linearity(const LinearityOptions& options) {
    linearity_ = {options};
    linearity_target_ = label_of(document_.plan().requests.front());
    start_experiment(options.longest_s(), [this, options](Prober& prober) {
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

void Workspace::stop() {
    load_.stop();
    emit changed();
}

void Workspace::finish() {
    load_.stop();
    load_.wait();
}

void Workspace::try_request() {
    trial_.start([this, plan = document_.plan(), scenarios = scenarios_from(document_),
                  environment = document_.environment](const StopFlag& stop) {
        return [this, answers = try_once(plan, scenarios, environment, stop)] {
            answers_ = answers;
            emit answered();
            emit changed();
            if (!answers && !answers.error().field.isEmpty()) {
                emit failed(answers.error());
            }
        };
    });
    emit changed();
}

void Workspace::choose(const QString& path, SharedReport report) {
    run_path_ = path;
    report_ = std::move(report);
    search_wording_.reset();
    refresh();
}

std::optional<Predictor> Workspace::fitted_predictor() const {
    // A model of one service says nothing about another.
    const auto address = [](const Request& request) {
        // A run has a reference where the plan has a credential.
        const QString url = masked(request.url, {});
        return std::pair(
            request.method,
            parse_url(url).map([](const QUrl& parsed) { return parsed.toString(); }).value_or(url));
    };
    const Plan& plan = document_.plan();
    if (!report_ || unit_of(plan) != Unit::Rate || has_measured_load(plan) ||
        !std::ranges::equal(report_->run.plan.requests, plan.requests, {}, address, address)) {
        return std::nullopt;
    }
    const auto predictor = predictor_of(*report_);
    return predictor ? std::optional(*predictor) : std::nullopt;
}

Scene Workspace::current_scene() const {
    const Plan& plan = document_.plan();
    if (experiment_ && experiment_->probe) {
        Scene scene = scene_of(experiment_->probe, model_choice_);
        const QString& name = experiment_->probe->run.info.name;
        scene.wording =
            scene.capacity
                ? Wording{scene.wording.headline, name + ". " + scene.wording.detail}
                : Wording{name + "…",
                          tr("Kneepoint chooses each probe. Stop ends the test, and reports what it has.")};
        return scene;
    }
    if (!report_ || !same_load(report_->run.plan, plan)) {
        Scene scene =
            predicted_scene(plan, fitted_predictor().value_or(assuming(assumed_capacity_)), model_choice_);
        if (is_busy() && !experiment_) {
            scene.wording = {tr("Starting…"), tr("The verdict appears after the first answers.")};
        }
        return scene;
    }
    Scene scene = scene_of(report_, model_choice_);
    scene.wording = search_wording_.value_or(scene.wording);
    if (is_busy() && scene.basis == Scene::Basis::Fitted && !scene.capacity && unit_of(plan) == Unit::Rate) {
        scene.simulations = predicted_scene(plan, assuming(assumed_capacity_), model_choice_).simulations;
        scene.capacity = assumed_capacity_;
        scene.basis = Scene::Basis::Assumed;
    }
    return scene;
}

void Workspace::refresh() {

    scene_ = current_scene();
    emit changed();
}

} // namespace kneepoint
