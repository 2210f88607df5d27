#pragma once

#include "core/experiments/benchmark/benchmark.h"
#include "core/experiments/linearity.h"
#include "core/experiments/search.h"
#include "core/experiments/spike_recovery.h"
#include "ui/state/background.h"

#include <QCoreApplication>
#include <QElapsedTimer>

namespace kneepoint {

class Document;
class RunHistory;

/// The search, the tests of linearity and of recovery, and benchmarks, with their last results. They run on
/// the job `load`, which must be idle.
class Experiments : public QObject {
    Q_OBJECT

public:
    struct Progress {
        double longest_s = 0;
        QElapsedTimer clock;
        /// The probe that is being sent.
        SharedReport probe;
    };

    Experiments(Document& document, RunHistory& history, Job& load, const Watching& watching)
        : document_(document), history_(history), load_(load), watching_(watching) {}

    void start_search(SearchOptions options);
    void start_linearity(const LinearityOptions& options);
    void start_recovery(const RecoveryOptions& options);
    void start_benchmark(const std::vector<Variant>& variants, const BenchOptions& options);

    /// Set only while an experiment is running.
    const std::optional<Progress>& current() const { return current_; }
    const Linearity& linearity() const { return linearity_; }
    const QString& linearity_target() const { return linearity_target_; }
    const SpikeRecovery& recovery() const { return recovery_; }
    const QString& recovery_target() const { return recovery_target_; }
    const Benchmark& benchmark() const { return benchmark_; }

    /// The executable that forks are started from.
    QString fork_program = QCoreApplication::applicationFilePath();

signals:
    void started();
    void changed();
    void linearity_changed();
    void benchmark_changed();
    /// A search's last ramp, with the verdict that is pooled over all of them.
    void searched(const QString& path, const SharedReport& ramp);
    void failed(const Error& error);
    void noted(const QString& message);

private:
    /// `work` runs on the job's thread, and the callback that it returns on this one.
    void start_probes(double longest_s, const std::function<Result<std::function<void()>>(Prober&)>& work);
    void show_search(const Search& found);

    Document& document_;
    RunHistory& history_;
    Job& load_;
    const Watching& watching_;
    std::optional<Progress> current_;
    /// The paths of the stored probes, by name.
    std::map<QString, QString> probe_paths_;
    Benchmark benchmark_;
    Linearity linearity_;
    QString linearity_target_;
    SpikeRecovery recovery_;
    QString recovery_target_;
};

} // namespace kneepoint
