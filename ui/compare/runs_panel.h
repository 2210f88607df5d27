#pragma once

#include "core/compare/runs.h"
#include "ui/compare/panel.h"

class QComboBox;
class QListView;

namespace kneepoint {

class Workspace;

/// Compares runs of the history: one against one, or group against group.
class CompareRunsPanel : public ComparePanel {
    Q_OBJECT

public:
    explicit CompareRunsPanel(Workspace& workspace);

signals:
    void benchmark_asked(const QStringList& run_paths);
    void repeat_asked(const QString& run_path, int times);

private:
    QStringList chosen(int side) const;
    void refresh();
    void read_pair(const QString& baseline, const QString& candidate);
    void show_pair();

    std::array<QListView*, 2> lists_{};
    /// The two runs, while one is chosen on each side.
    std::optional<RunPair> pair_;
    QComboBox* step_;
    QComboBox* metric_;
    QComboBox* confidence_;
    QWidget* offers_;
};

} // namespace kneepoint
