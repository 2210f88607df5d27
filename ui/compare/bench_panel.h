#pragma once

#include "core/experiments/benchmark/benchmark.h"
#include "ui/compare/panel.h"

class QComboBox;
class QPlainTextEdit;

namespace kneepoint {

class NumberBox;
class Workspace;

class BenchPanel : public ComparePanel {
    Q_OBJECT

public:
    explicit BenchPanel(Workspace& workspace);

    /// Each target is a URL, or the path of a plan or a run.
    void set_variants(const QStringList& targets);

signals:
    void start_asked(const std::vector<Variant>& variants, const BenchOptions& options);

private:
    BenchOptions options();
    void start();
    void save();
    void show_benchmark();

    Workspace& workspace_;
    QPlainTextEdit* variants_;
    QComboBox* mode_;
    NumberBox* warmup_;
    NumberBox* iterations_;
    NumberBox* seconds_;
    NumberBox* batch_;
    NumberBox* forks_;
    NumberBox* users_;
    QComboBox* confidence_;
};

} // namespace kneepoint
