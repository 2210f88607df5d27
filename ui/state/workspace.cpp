#include "ui/state/workspace.h"

#include "core/base/format.h"
#include "core/plan/plan_file.h"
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

QString run_name(const Document& document) {
    if (!document.path().isEmpty()) {
        return QFileInfo(document.path()).completeBaseName();
    }
    const QUrl url = parse_url(document.plan().requests.front().url).value_or(QUrl());
    return url.authority() + (url.path() == "/" ? QString() : url.path());
}

} // namespace

Workspace::Workspace() {
    connect(&document_, &Document::changed, this, &Workspace::refresh);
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

void Workspace::start_run() {
    const RunOptions options{run_name(document_), {}, document_.environment};
    load_.start([this, plan = document_.plan(), options = options,
                 folder = history_.folder()](const StopFlag& stop) mutable {
        QDir().mkpath(folder);
        const QString path = options.store_path = new_run_path(folder);
        const auto outcome = execute_run(plan, options, stop, [&](const Progress& progress) {
            load_.post([this, path, progress] {
                sources_ = progress.sources;
                show_live(path, progress.report);
            });
        });
        return [this, path, outcome, stopped = stop.load()] {
            sources_.clear();
            if (outcome) {
                show_live(path, outcome->report);
            } else {
                refresh();
            }
            if (outcome ? outcome->store_failure.has_value() : !stopped) {
                emit failed(outcome ? *outcome->store_failure : outcome.error());
            }
        };
    });
    ++opened_;
    choose({}, nullptr);
}

void Workspace::show_live(const QString& path, const SharedReport& report) {
    document_.mark_run();
    history_.show({path, report->run.info, report->wording.headline});
    choose(path, report);
}

void Workspace::try_request() {
    trial_.start([this, plan = document_.plan(), index = document_.request_index(),
                  environment = document_.environment](const StopFlag& stop) {
        return [this, answer = try_once(plan, index, environment, stop)] {
            answer_ = answer;
            emit answered();
            emit changed();
        };
    });
    emit changed();
}

void Workspace::choose(const QString& path, SharedReport report) {
    run_path_ = path;
    report_ = std::move(report);
    refresh();
}

void Workspace::refresh() {
    const Profile& profile = document_.plan().profile;
    if (report_ && report_->run.plan.profile == profile) {
        scene_ = scene_of(report_);
        if (is_busy() && !scene_.capacity) {
            scene_.simulations = simulate_all({assumed_capacity_}, profile);
            scene_.capacity = assumed_capacity_;
            scene_.basis = Scene::Basis::Assumed;
        }
    } else {
        if (report_ && report_->verdict.breaking_point) {
            assumed_capacity_ = std::round(report_->verdict.breaking_point->rate * 1000) / 1000;
        }
        scene_ = simulated_scene(profile, assumed_capacity_);
        if (is_busy()) {
            scene_.wording = {tr("Starting…"), tr("The verdict appears after the first answers.")};
        }
    }
    emit changed();
}

} // namespace kneepoint
