#pragma once

#include "core/base/result.h"

#include <QObject>

#include <vector>

namespace kneepoint {

class DemoCard;
class Workspace;
struct BenchOptions;
struct LinearityOptions;
struct Plan;
struct Variant;

/// The only way for the window to send load: checks the plan, asks for confirmations and secrets, and starts
/// the work.
class Launcher : public QObject {
    Q_OBJECT

public:
    Launcher(Workspace& workspace, DemoCard& demo, QWidget* window);

    void run(int times);
    void search();
    void test_linearity(const LinearityOptions& options);
    void benchmark(const std::vector<Variant>& variants, const BenchOptions& options);
    void try_once();

signals:
    /// Also emitted for a search.
    void run_starting();
    void trial_starting();
    void failed(const Error& error);

private:
    /// Whether the plan passes `check` and has its secrets.
    bool is_ready(Result<> (*check)(const Plan&));
    /// Asks about a plan that came from a file.
    bool is_met();
    bool may_send(const QString& load);

    Workspace& workspace_;
    DemoCard& demo_;
    QWidget* window_;
};

} // namespace kneepoint
