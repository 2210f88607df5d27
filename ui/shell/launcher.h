#pragma once

#include "core/base/result.h"

#include <QObject>
#include <QProcessEnvironment>

#include <vector>

namespace kneepoint {

class DemoCard;
class Workspace;
struct BenchOptions;
struct LinearityOptions;
struct Plan;
struct RecoveryOptions;
struct Variant;

/// The only way for the window to send load: checks the plan, asks for confirmations and secrets, and starts
/// the work.
class Launcher : public QObject {
    Q_OBJECT

public:
    Launcher(Workspace& workspace, DemoCard& demo, QWidget* window);

    void run();
    /// Runs the chosen run's plan, and leaves the one that is being edited alone.
    void rerun(int times);
    void search();
    void test_linearity(const LinearityOptions& options);
    void test_recovery(const RecoveryOptions& options);
    void benchmark(const std::vector<Variant>& variants, const BenchOptions& options);
    /// The whole plan, or only the way to one step.
    void try_once(NodeId up_to);

signals:
    /// Also emitted for a search.
    void run_starting();
    void trial_starting();
    void failed(const Error& error);

private:
    /// Whether the plan passes `check` and has its secrets.
    bool is_ready(const std::function<Result<>(const Plan&)>& check);
    /// Switches the demo server on and watches it if the plan needs it, and asks for the plan's secrets.
    bool prepare(const Plan& plan, QProcessEnvironment& environment);
    /// Asks about a plan that came from a file.
    bool is_met();
    bool may_send(const QString& load);

    Workspace& workspace_;
    DemoCard& demo_;
    QWidget* window_;
};

} // namespace kneepoint
