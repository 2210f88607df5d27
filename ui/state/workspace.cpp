#include "ui/state/workspace.h"

#include "core/analysis/measured_passes.h"
#include "core/base/files.h"
#include "core/base/format.h"
#include "core/plan/plan_file.h"
#include "core/plan/reach.h"
#include "core/plan/secrets.h"
#include "core/plan/unused_keys.h"
#include "core/run/monitor_trial.h"
#include "core/run/output_paths.h"
#include "core/store/history.h"

namespace kneepoint {
namespace {

/// A model of one service says nothing about another.
bool send_the_same(const Plan& one, const Plan& other) {
    // A stored run has a placeholder where the plan has a credential.
    const auto address = [](const Request& request) {
        const QString url = masked(request.url, {});
        return parse_url(url).map([](const QUrl& parsed) { return parsed.toString(); }).value_or(url);
    };
    return std::ranges::equal(load_requests(one), load_requests(other),
                              [&](const Node* first, const Node* second) {
                                  return first->request().method == second->request().method &&
                                         (first->request().url == second->request().url ||
                                          address(first->request()) == address(second->request()));
                              }) &&
           reach_of(one).hosts == reach_of(other).hosts;
}

} // namespace

Workspace::Workspace() {
    connect(&document_, &Document::changed, this, [this] {
        prediction_.reset();
        if (!document_.is_previewing()) {
            predictor_.reset();
            mean_vu_.reset();
        }
        emit changed();
    });
    connect(&trial_, &Trial::busy_changed, this, [this] {
        mean_vu_.reset();
        emit changed();
    });
    connect(&trial_, &Trial::failed, this, &Workspace::failed);
    connect(&experiments_, &Experiments::started, this, [this] { ++opened_; });
    connect(&experiments_, &Experiments::changed, this, &Workspace::refresh_results);
    connect(&experiments_, &Experiments::failed, this, &Workspace::failed);
    connect(&experiments_, &Experiments::noted, this, &Workspace::noted);
    connect(&experiments_, &Experiments::searched, this, &Workspace::choose);
    connect(&history_, &RunHistory::failed, this, &Workspace::failed);
    connect(&history_, &RunHistory::updated, this, &Workspace::follow);
    connect(&history_, &RunHistory::removed, this, [this](const QString& path) {
        if (path == run_path_) {
            choose({}, nullptr);
        }
    });
    connect(&history_, &RunHistory::renamed, this, [this](const QString& path, const QString& name) {
        change_info(path, [&](RunInfo& info) { info.name = name; });
    });
}

void Workspace::start_anew(Plan plan, const QString& name, const QString& path) {
    // Assume a capacity below the peak, so that the models have a knee to show.
    const double peak = total_profile(plan).peak();
    const double step = round_step(std::max(peak, 0.1) / 40);
    assumed_capacity_ = std::max(1.0, std::round(0.6 * peak / step)) * step;
    uses_assumption_ = false;
    document_.replace(std::move(plan), name, path);
    emit plan_opened();
}

void Workspace::open_plan(const QString& path, const std::function<void()>& then) {
    on_disk_thread(
        this,
        [path] {
            QStringList warnings;
            return load_plan(path, &warnings).map([&](const Plan& plan) {
                return std::pair(plan, warnings + unused_keys(plan));
            });
        },
        [this, path, then](const Result<std::pair<Plan, QStringList>>& opened) {
            if (!opened) {
                emit failed(opened.error());
                return;
            }
            start_anew(opened->first, QFileInfo(path).fileName(), QFileInfo(path).absoluteFilePath());
            document_.is_received = true;
            if (!opened->second.isEmpty()) {
                emit warned(opened->second.mid(0, 20).join('\n'));
            }
            if (then) {
                then();
            }
        });
}

void Workspace::open_run(const QString& path, const std::function<void()>& then) {
    on_disk_thread(
        this, [path] { return load_run(path).map(analyse); },
        [this, path, then, turn = ++opened_](const Result<SharedReport>& report) {
            if (turn != opened_ || is_busy()) {
                return;
            }
            if (!report) {
                emit failed(report.error());
                return;
            }
            if ((*report)->run.info.state != RunState::Running) {
                history_.correct(path, (*report)->wording.headline);
            }
            choose(path, *report);
            emit run_opened();
            if (then) {
                then();
            }
        });
}

void Workspace::restore_plan() {
    start_anew(report_->run.plan, report_->run.info.name);
    document_.is_received = !history_.index_of(run_path_).isValid();
}

void Workspace::comment_on_run(const QString& comment) {
    on_disk_thread(
        this, [comment, path = run_path_] { return kneepoint::comment_on_run(path, comment); },
        [this, comment, path = run_path_](const Result<>& done) {
            done ? change_info(path, [&](RunInfo& info) { info.comment = comment; })
                 : emit failed(done.error());
        });
}

void Workspace::change_info(const QString& path, const std::function<void(RunInfo&)>& change) {
    if (path == run_path_ && report_) {
        auto changed = std::make_shared<Report>(*report_);
        change(changed->run.info);
        choose(path, changed);
    }
}

void Workspace::follow(const QString& path) {
    if (path != run_path_ || !report_ || report_->run.info.state != RunState::Running || is_busy()) {
        return;
    }
    on_disk_thread(
        this, [path] { return load_run(path).map(analyse); },
        [this, path](const Result<SharedReport>& report) {
            if (report && path == run_path_) {
                choose(path, *report);
            }
        });
}

void Workspace::write(const QString& path, const std::function<QByteArray()>& content) {
    const QStringList inputs = inputs_ + files_read_by(document_.plan()) + QStringList{document_.path()} +
                               (agents_ ? files_read_by(agents_->nats) : QStringList());
    on_disk_thread(
        this,
        [=] { return check_outputs(inputs, {path}).and_then([&] { return write_file(path, content()); }); },
        [this, path](const Result<>& written) {
            written ? emit noted(tr("Wrote %1").arg(path)) : emit failed(written.error());
        });
}

void Workspace::assume_capacity(double capacity) {
    assumed_capacity_ = capacity;
    uses_assumption_ = true;
    predictor_.reset();
    prediction_.reset();
    emit changed();
}

void Workspace::show_model(const Model* model, bool shown) {
    model_choice_.set(model, shown);
    refresh_results();
}

QString Workspace::run_name() const {
    const Plan& plan = document_.plan();
    if (!plan.name.trimmed().isEmpty()) {
        return plan.name.simplified();
    }
    if (const QFileInfo file(document_.name());
        !document_.path().isEmpty() || QStringList{"jmx", "har"}.contains(file.suffix())) {
        return file.completeBaseName();
    }
    if (step_count(plan) > 1 && document_.name() != Document::untitled()) {
        return document_.name();
    }
    const Node& first = *load_requests(plan).front();
    if (step_count(plan) > 1) {
        return reach_of(plan).hosts.value(0, Document::untitled());
    }
    const QUrl url = parse_url(first.request().url).value_or(QUrl());
    return url.isEmpty() || !first.name.isEmpty()
               ? label_of(first)
               : url.authority() + (url.path() == "/" ? QString() : url.path());
}

void Workspace::start_run(const RunOrder& order) {
    const Plan& plan = order.plan;
    manual_level_ = agents_ || growing_body(plan) != nullptr || has_own_loads(plan)
                        ? nullptr
                        : std::make_shared<ManualLevel>();
    const auto warn = [this](const QString& message) {
        load_.post([this, message] { emit noted(message); });
    };
    const RunOptions options{.name = order.name,
                             .environment = order.environment,
                             .allow_commands = true,
                             .forecast = report_ && same_load(report_->run.plan, plan) ? std::nullopt
                                                                                       : predictor_for(plan),
                             .manual_level = manual_level_,
                             .agents = agents_,
                             .storing = {{true, history_.folder()}, true, warn},
                             .watching = watching};
    starting_ = predicted_scene(plan, options.forecast.value_or(assuming(assumed_capacity_)), model_choice_);
    starting_.wording = {tr("Starting…"), tr("The verdict appears after the first responses.")};
    starting_.figures.clear();

    load_.start([this, order, options = options, folder = history_.folder()](const StopFlag& stop) mutable {
        const QString path = options.store_path = new_run_path(folder);
        const auto show = [this, path](const SharedReport& report) {
            history_.show({path, report->run.info, report->wording.headline});
            choose(path, report);
        };
        const auto outcome = execute_run(order.plan, options, stop, [&](const SharedReport& report) {
            load_.post([show, report] { show(report); });
        });
        return [this, order, show, outcome, stopped = stop.load()] {
            manual_level_.reset();
            if (!outcome || outcome->stored.failure) {
                document_.mark_run(std::nullopt);
            }
            outcome ? show(outcome->report) : refresh_results();
            if (outcome ? outcome->stored.failure.has_value() : !stopped) {
                Error error = outcome ? *outcome->stored.failure : outcome.error();
                // The field is one of the plan that was run.
                emit failed(order.plan == document_.plan() ? error : Error{error.kind, error.message});
            } else if (order.times > 1 && !stopped) {
                start_run({order.plan, order.name, order.environment, order.times - 1});
            }
        };
    });
    if (plan == document_.plan()) {
        document_.mark_run(plan);
    }
    ++opened_;
    choose({}, nullptr);
}

void Workspace::check_monitors() {
    emit monitors_checked(tr("Reading…"));
    in_background(
        this,
        [plan = document_.plan(), environment = document_.environment] {
            return try_monitors(plan, environment);
        },
        [this](const Result<QStringList>& lines) {
            emit monitors_checked(lines ? lines->join('\n') : lines.error().message);
        });
}

void Workspace::set_manual_level(std::optional<double> level) {
    if (can_steer()) {
        const Unit unit = unit_of(report_->run.plan);
        manual_level_->set(level ? std::optional(std::min(unit == Unit::Users ? std::round(*level) : *level,
                                                          highest_level(unit)))
                                 : level);
        emit changed();
    }
}

void Workspace::stop() {
    load_.stop();
    trial_.stop();
    emit changed();
}

void Workspace::finish() {
    load_.stop();
    load_.wait();
}

void Workspace::choose(const QString& path, SharedReport report) {
    uses_assumption_ = uses_assumption_ && path == run_path_;
    run_path_ = path;
    report_ = std::move(report);
    refresh_results();
}

void Workspace::refresh_results() {
    scene_.reset();
    prediction_.reset();
    predictor_.reset();
    mean_vu_.reset();
    emit results_changed();
    emit changed();
}

std::optional<Predictor> Workspace::predictor_for(const Plan& plan) const {
    if (!report_ || uses_assumption_ || report_->run.info.state == RunState::Running ||
        unit_of(plan) != Unit::Rate || has_measured_load(plan) || !send_the_same(report_->run.plan, plan)) {
        return std::nullopt;
    }
    const auto predictor = predictor_of(*report_);
    return predictor ? std::optional(*predictor) : std::nullopt;
}

const std::optional<Predictor>& Workspace::predictor() const {
    return predictor_ ? *predictor_ : predictor_.emplace(predictor_for(document_.plan()));
}

double Workspace::proposed_ceiling() const {
    const Plan& plan = document_.plan();
    const double ceiling = predictor() && std::isfinite(predictor()->capacity()) ? 3 * predictor()->capacity()
                           : unit_of(plan) == Unit::Rate ? 2.5 * total_profile(plan).peak()
                                                         : 100;
    return std::max(1.0, std::ceil(ceiling));
}

const Scene& Workspace::prediction() const {
    return prediction_
               ? *prediction_
               : prediction_.emplace(predicted_scene(
                     document_.plan(), predictor().value_or(assuming(assumed_capacity_)), model_choice_));
}

const Workspace::EstimatedVu& Workspace::mean_vu() const {
    if (mean_vu_) {
        return *mean_vu_;
    }
    const Plan& plan = document_.plan();
    if (report_ && has_same_parts(report_->run.plan, plan) && send_the_same(report_->run.plan, plan)) {
        return mean_vu_.emplace(EstimatedVu{light_vu_size(report_->run, plan, report_->light)});
    }

    const auto tried_s = [&, steps = load_requests(plan)](std::size_t step) {
        const Trial::Outcome* outcome = trial_.outcome_of(*steps[step]);
        return outcome == nullptr || outcome->responses.empty() ? 0
                                                                : outcome->responses.back()->time_ms / 1000;
    };
    const bool needs_run = std::ranges::any_of(blocks_of(plan), [](const Block& block) {
        return block.is_round || block.node->as<Branch>() != nullptr || block.node->as<Pause>() != nullptr;
    });
    return mean_vu_.emplace(EstimatedVu{vu_size_of(plan, mean_passes(plan, {tried_s})), needs_run});
}

const Scene& Workspace::scene() const {
    return scene_ ? *scene_ : scene_.emplace(current_scene());
}

Scene Workspace::current_scene() const {
    if (const auto& experiment = experiments_.current(); experiment && experiment->probe) {
        Scene scene = scene_of(experiment->probe, model_choice_);
        const QString& name = experiment->probe->run.info.name;
        scene.wording =
            scene.capacity
                ? Wording{scene.wording.headline, name + ". " + scene.wording.detail}
                : Wording{name + "…",
                          tr("%1. Kneepoint chooses each probe. Stop ends the test, and reports what it has.")
                              .arg(name)};
        return scene;
    }
    if (!report_) {
        return is_busy() && !experiments_.current() ? starting_ : Scene();
    }
    Scene scene = scene_of(report_, model_choice_);
    if (is_busy() && !experiments_.current() && scene.basis == Scene::Basis::Fitted && !scene.capacity) {
        scene.simulations = starting_.simulations;
        scene.capacity = starting_.capacity;
        scene.basis = starting_.basis;
    }
    return scene;
}

} // namespace kneepoint
