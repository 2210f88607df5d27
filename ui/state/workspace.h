#pragma once

#include "core/plan/mean_vu.h"
#include "ui/charts/scene.h"
#include "ui/state/background.h"
#include "ui/state/data_previews.h"
#include "ui/state/document.h"
#include "ui/state/experiments.h"
#include "ui/state/run_history.h"
#include "ui/state/trial.h"

namespace kneepoint {

/// What to run. It need not be the plan that is being edited.
struct RunOrder {
    Plan plan;
    QString name;
    QProcessEnvironment environment;
    /// Runs follow each other until one is stopped or fails.
    int times = 1;
};

/// The window's state: a plan, the chosen run, and the work under way. Widgets show it and call it.
class Workspace : public QObject {
    Q_OBJECT

public:
    Workspace();

    Document& document() { return document_; }
    RunHistory& history() { return history_; }
    Trial& trial() { return trial_; }
    Experiments& experiments() { return experiments_; }
    DataPreviews& data() { return data_; }

    /// The run that is being sent, or else the chosen one. It has no report while there is neither.
    const Scene& scene() const;
    /// What the models expect of the plan that is being edited.
    const Scene& prediction() const;
    /// The chosen run's models, if it sent the same requests as the plan does.
    const std::optional<Predictor>& predictor() const;
    /// For an experiment: three times the known capacity, or else well above the plan's load.
    double proposed_ceiling() const;

    struct EstimatedVu {
        /// Its length counts latency only as far as a run or a trial has shown that.
        VuSize size;
        /// It rests on conditions or loops whose outcome no run has measured.
        bool needs_run = false;
    };
    const EstimatedVu& mean_vu() const;

    void start_anew(Plan plan, const QString& name, const QString& path = {});
    // Both call `then` once the file is shown.
    void open_plan(const QString& path, const std::function<void()>& then = {});
    /// Leaves the plan as it is.
    void open_run(const QString& path, const std::function<void()>& then = {});
    /// Replaces the plan with the chosen run's.
    void restore_plan();
    void comment_on_run(const QString& comment);
    /// Notes a file that the window has read, so that no export replaces it.
    void note_input(const QString& path) { inputs_ << path; }
    const QStringList& inputs() const { return inputs_; }
    /// Makes the content and writes it on the disk thread, and then emits `noted` or `failed`. It replaces no
    /// run, and no file that the window or its plan reads.
    void write(const QString& path, const std::function<QByteArray()>& content);
    /// Empty and null while no run is chosen.
    const QString& run_path() const { return run_path_; }
    const SharedReport& chosen_run() const { return report_; }

    double assumed_capacity() const { return assumed_capacity_; }
    /// Predicts for a server of this capacity, until another run is chosen.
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
    Watching watching;

    /// What a run of the plan that is being edited is called.
    QString run_name() const;
    /// The user must have agreed to the plan's commands.
    void start_run(const RunOrder& order);
    /// Reads the plan's monitors with no load, and then emits `monitors_checked`.
    void check_monitors();
    /// Stops a run or an experiment.
    void stop();
    /// Stops, and waits until the run is stored.
    void finish();
    bool is_busy() const { return load_.is_busy(); }
    bool is_stopping() const { return load_.is_stopping(); }
    /// Whether a run is going whose level can be changed by hand.
    bool can_steer() const { return manual_level_ && report_ && !is_stopping(); }
    std::optional<double> manual_level() const { return manual_level_ ? manual_level_->get() : std::nullopt; }
    /// An empty `level` returns to the drawn profile.
    void set_manual_level(std::optional<double> level);

signals:
    /// Anything has changed.
    void changed();
    /// `scene` has, or whether load is being sent.
    void results_changed();
    void plan_opened();
    void run_opened();
    void failed(const Error& error);
    void noted(const QString& message);
    /// The plan that was opened has keys with no effect.
    void warned(const QString& message);
    /// `send` is called once the user has agreed to the plan's hosts, and has given its secrets.
    void leave_to_send_asked(const std::function<void()>& send);
    void monitors_checked(const QString& findings);

private:
    void refresh_results();
    /// Shows the newest results of a chosen run that another program is writing.
    void follow(const QString& path);
    void choose(const QString& path, SharedReport report);
    void change_info(const QString& path, const std::function<void(RunInfo&)>& change);
    std::optional<Predictor> predictor_for(const Plan& plan) const;
    Scene current_scene() const;

    Document document_;
    RunHistory history_;
    QStringList inputs_;
    QString run_path_;
    SharedReport report_;
    double assumed_capacity_ = 1;
    bool uses_assumption_ = false;
    ModelChoice model_choice_;
    /// What a run that has no results yet shows.
    Scene starting_;

    // Each is made when it is first asked for, since most changes are to a page that shows none of them.
    mutable std::optional<Scene> scene_;
    mutable std::optional<Scene> prediction_;
    mutable std::optional<std::optional<Predictor>> predictor_;
    mutable std::optional<EstimatedVu> mean_vu_;

    std::shared_ptr<ManualLevel> manual_level_;
    std::optional<cluster::Options> agents_;

    /// A generation counter, so that a file that is slow to load does not replace a later choice.
    int opened_ = 0;
    DataPreviews data_{document_};
    Trial trial_{document_};
    Experiments experiments_{document_, history_, load_, watching};
    /// Declared last, so that its work has ended before anything that it uses is destroyed.
    Job load_;
};

} // namespace kneepoint
