#pragma once

#include "ui/charts/scene.h"
#include "ui/state/background.h"
#include "ui/state/document.h"
#include "ui/state/experiments.h"
#include "ui/state/run_history.h"
#include "ui/state/trial.h"

namespace kneepoint {

/// The window's state: a plan, the chosen run, and the work under way. Widgets show it and call it.
class Workspace : public QObject {
    Q_OBJECT

public:
    Workspace();

    Document& document() { return document_; }
    RunHistory& history() { return history_; }
    Trial& trial() { return trial_; }
    Experiments& experiments() { return experiments_; }
    /// The chosen run, as long as the plan has the same load. Otherwise the prediction for the plan.
    const Scene& scene() const { return scene_; }

    void start_anew(Plan plan, const QString& name, const QString& path = {});
    /// Opens a plan or a run. `then` is called once it is shown.
    void open(const QString& path, const std::function<void()>& then = {});
    /// Notes a file that the window has read, so that no export replaces it.
    void note_input(const QString& path) { inputs_ << path; }
    /// Makes the content and writes it on the disk thread, and then emits `noted` or `failed`. It replaces no
    /// run, and no file that the window or its plan reads.
    void write(const QString& path, const std::function<QByteArray()>& content);
    /// Empty and null while no run is chosen.
    const QString& run_path() const { return run_path_; }
    const SharedReport& chosen_run() const { return report_; }

    double assumed_capacity() const { return assumed_capacity_; }
    /// Deselects the chosen run, and simulates a server of this capacity.
    void assume_capacity(double capacity);
    const ModelChoice& model_choice() const { return model_choice_; }
    void show_model(const Model* model, bool shown);

    /// With no `agents`, runs are sent from this machine.
    void use_agents(std::optional<cluster::Options> agents) {
        agents_ = std::move(agents);
        emit changed();
    }
    bool uses_agents() const { return agents_.has_value(); }
    /// The environment variables that agents were last seen to offer.
    QStringList agents_variables;

    /// The user must have agreed to the plan's commands. With `times` above 1, runs follow each other until
    /// one is stopped or fails.
    void start_run(int times = 1);
    /// Stops a run or an experiment.
    void stop();
    /// Stops, and waits until the run is stored.
    void finish();
    bool is_busy() const { return load_.is_busy(); }
    bool is_stopping() const { return load_.is_stopping(); }
    /// Whether a run is going whose level can be changed by hand.
    bool can_steer() const { return manual_level_ && scene_.report && !is_stopping(); }
    std::optional<double> manual_level() const { return manual_level_ ? manual_level_->get() : std::nullopt; }
    /// An empty `level` returns to the drawn profile.
    void set_manual_level(std::optional<double> level);

signals:
    void changed();
    void failed(const Error& error);
    void noted(const QString& message);
    /// The plan that was opened has keys with no effect.
    void warned(const QString& message);

private:
    void refresh();
    /// Shows the newest results of a chosen run that another program is writing.
    void follow(const QString& path);
    void choose(const QString& path, SharedReport report);
    std::optional<Predictor> fitted_predictor() const;
    Scene current_scene() const;

    Document document_;
    RunHistory history_;
    QStringList inputs_;
    QString run_path_;
    SharedReport report_;
    /// A search's verdict, pooled over its ramps, while its last ramp is the chosen run.
    std::optional<Wording> search_wording_;
    double assumed_capacity_ = 1;
    ModelChoice model_choice_;
    Scene scene_;

    std::shared_ptr<ManualLevel> manual_level_;
    std::optional<cluster::Options> agents_;

    /// A generation counter, so that a file that is slow to load does not replace a later choice.
    int opened_ = 0;
    Trial trial_{document_};
    Experiments experiments_{document_, history_, load_};
    /// Declared last, so that its work has ended before anything that it uses is destroyed.
    Job load_;
};

} // namespace kneepoint
