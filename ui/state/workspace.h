#pragma once

#include "core/engine/try_once.h"
#include "core/run/execute.h"
#include "ui/charts/scene.h"
#include "ui/state/background.h"
#include "ui/state/document.h"
#include "ui/state/run_history.h"

namespace kneepoint {

/// The window's state: a plan, the run chosen beside it, and the work under way. Widgets show it and call it.
class Workspace : public QObject {
    Q_OBJECT

public:
    Workspace();

    Document& document() { return document_; }
    RunHistory& history() { return history_; }
    const Scene& scene() const { return scene_; }

    void start_anew(Plan plan, const QString& name, const QString& path = {});
    /// A plan or a run. `then` is called once it is shown.
    void open(const QString& path, const std::function<void()>& then = {});
    /// Empty while no run is chosen.
    const QString& run_path() const { return run_path_; }

    double assumed_capacity() const { return assumed_capacity_; }
    /// Leaves the chosen run, and simulates.
    void assume_capacity(double capacity);

    void start_run();
    void stop() {
        load_.stop();
        emit changed();
    }
    /// Stops, and waits until the run is stored.
    void finish() {
        load_.stop();
        load_.wait();
    }
    bool is_busy() const { return load_.is_busy(); }
    bool is_stopping() const { return load_.is_stopping(); }
    const std::vector<SourceStatus>& sources() const { return sources_; }

    void try_request();
    const Result<Answer>& answer() const { return answer_; }
    bool is_trying() const { return trial_.is_busy(); }

signals:
    void changed();
    void answered();
    void failed(const Error& error);

private:
    void choose(const QString& path, SharedReport report);
    void show_live(const QString& path, const SharedReport& report);
    void refresh();

    Document document_;
    RunHistory history_;
    QString run_path_;
    SharedReport report_;
    double assumed_capacity_ = 1;
    Scene scene_;
    Result<Answer> answer_;
    std::vector<SourceStatus> sources_;
    /// Counts what was opened, so that a slow file does not replace a later choice.
    int opened_ = 0;
    Job trial_;
    Job load_;
};

} // namespace kneepoint
