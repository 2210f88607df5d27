#include "ui/state/workspace.h"

#include "core/base/files.h"
#include "core/base/format.h"
#include "core/plan/plan_file.h"
#include "core/plan/secrets.h"
#include "core/plan/unused_keys.h"
#include "core/run/output_paths.h"
#include "core/store/history.h"

namespace kneepoint {
namespace {

struct Opened {
    Plan plan;
    /// Null for a plan.
    SharedReport report;
    QStringList warnings;
};

Result<Opened> read_plan_or_run(const QString& path) {
    if (looks_like_run_file(path) || path.endsWith(".kneepoint", Qt::CaseInsensitive)) {
        return load_run(path).map(analyse).map([](const SharedReport& report) {
            return Opened{report->run.plan, report};
        });
    }
    QStringList warnings;
    return load_plan(path, &warnings).map([&](const Plan& plan) {
        return Opened{plan, nullptr, warnings + unused_keys(plan)};
    });
}

QString run_name(const Document& document) {
    if (const QFileInfo file(document.name());
        !document.path().isEmpty() || QStringList{"jmx", "har", "kneepoint"}.contains(file.suffix())) {
        return file.completeBaseName();
    }
    if (step_count(document.plan()) > 1 && document.name() != Document::untitled()) {
        return document.name();
    }
    const Node& first = *load_requests(document.plan()).front();
    const QUrl url = parse_url(first.request().url).value_or(QUrl());
    return url.isEmpty() || !first.name.isEmpty()
               ? label_of(first)
               : url.authority() + (url.path() == "/" ? QString() : url.path());
}

} // namespace

Workspace::Workspace() {
    connect(&document_, &Document::changed, this, &Workspace::refresh);
    connect(&trial_, &Trial::busy_changed, this, &Workspace::changed);
    connect(&trial_, &Trial::failed, this, &Workspace::failed);
    connect(&experiments_, &Experiments::started, this, [this] { ++opened_; });
    connect(&experiments_, &Experiments::changed, this, &Workspace::refresh);
    connect(&experiments_, &Experiments::failed, this, &Workspace::failed);
    connect(&experiments_, &Experiments::noted, this, &Workspace::noted);
    connect(&experiments_, &Experiments::searched, this,
            [this](const QString& path, const SharedReport& ramp, const Wording& wording) {
                choose(path, ramp);
                search_wording_ = wording;
            });
    connect(&history_, &RunHistory::failed, this, &Workspace::failed);
    connect(&history_, &RunHistory::updated, this, &Workspace::follow);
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
    report_.reset();
    // Assume a capacity below the peak, so that the models have a knee to show.
    const double peak = total_profile(plan).peak();
    const double step = round_step(std::max(peak, 0.1) / 40);
    assumed_capacity_ = std::max(1.0, std::round(0.6 * peak / step)) * step;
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
            document_.is_received = !history_.index_of(path).isValid();
            if (!opened->warnings.isEmpty()) {
                emit warned(opened->warnings.mid(0, 20).join('\n'));
            }
            if (then) {
                then();
            }
        });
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
    choose({}, nullptr);
}

void Workspace::show_model(const Model* model, bool shown) {
    model_choice_.set(model, shown);
    refresh();
}

void Workspace::start_run(int times) {
    manual_level_ = agents_ || growing_body(document_.plan()) != nullptr || has_own_loads(document_.plan())
                        ? nullptr
                        : std::make_shared<ManualLevel>();
    const auto warn = [this](const QString& message) {
        load_.post([this, message] { emit noted(message); });
    };
    const RunOptions options{.name = run_name(document_),
                             .environment = document_.environment,
                             .allow_commands = true,
                             .forecast = scene_.report ? std::nullopt : fitted_predictor(),
                             .manual_level = manual_level_,
                             .agents = agents_,
                             .storing = {{true, history_.folder()}, true, warn}};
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
                    [&](Plan& edited) { curve_of(edited.load) = curve_of(report->run.plan.load); }, true);
            }
            document_.mark_run();
            choose(path, report);
        };
        const auto outcome = execute_run(plan, options, stop, [&](const SharedReport& report) {
            load_.post([show, report] { show(report); });
        });
        return [this, times, show, outcome, stopped = stop.load()] {
            manual_level_.reset();
            outcome ? show(outcome->report) : refresh();
            if (outcome ? outcome->stored.failure.has_value() : !stopped) {
                emit failed(outcome ? *outcome->stored.failure : outcome.error());
            } else if (times > 1 && !stopped) {
                start_run(times - 1);
            }
        };
    });
    ++opened_;
    // A prediction stays on screen until the first results draw over it.
    options.forecast ? refresh() : choose({}, nullptr);
}

void Workspace::set_manual_level(std::optional<double> level) {
    if (can_steer()) {
        const Unit unit = unit_of(document_.plan());
        manual_level_->set(level ? std::optional(std::min(unit == Unit::Users ? std::round(*level) : *level,
                                                          highest_level(unit)))
                                 : level);
        emit changed();
    }
}

void Workspace::stop() {
    load_.stop();
    emit changed();
}

void Workspace::finish() {
    load_.stop();
    load_.wait();
}

void Workspace::choose(const QString& path, SharedReport report) {
    run_path_ = path;
    report_ = std::move(report);
    search_wording_.reset();
    refresh();
}

std::optional<Predictor> Workspace::fitted_predictor() const {
    // A model of one service says nothing about another.
    const auto address = [](const Node* step) {
        const Request& request = step->request();
        // Compare masked URLs, since a stored run has a placeholder where the plan has a credential.
        const QString url = masked(request.url, {});
        return std::pair(
            request.method,
            parse_url(url).map([](const QUrl& parsed) { return parsed.toString(); }).value_or(url));
    };
    const Plan& plan = document_.plan();
    if (!report_ || unit_of(plan) != Unit::Rate || has_measured_load(plan) ||
        !std::ranges::equal(load_requests(report_->run.plan), load_requests(plan), {}, address, address)) {
        return std::nullopt;
    }
    const auto predictor = predictor_of(*report_);
    return predictor ? std::optional(*predictor) : std::nullopt;
}

Scene Workspace::current_scene() const {
    const Plan& plan = document_.plan();
    const auto& experiment = experiments_.current();
    if (experiment && experiment->probe) {
        Scene scene = scene_of(experiment->probe, model_choice_);
        const QString& name = experiment->probe->run.info.name;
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
        if (is_busy() && !experiment) {
            scene.wording = {tr("Starting…"), tr("The verdict appears after the first responses.")};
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
