#pragma once

#include "core/compare/trend.h"
#include "ui/compare/panel.h"
#include "ui/state/background.h"

class QListWidget;

namespace kneepoint {

class RunHistory;

/// The breaking point and p95 over the runs of one plan.
class TrendPanel : public ComparePanel {
    Q_OBJECT

public:
    explicit TrendPanel(const RunHistory& history);

private:
    void showEvent(QShowEvent* event) override;
    /// Analyses the runs that it does not know yet.
    void read();
    void list_plans();
    void show_trend();

    const RunHistory& history_;
    QListWidget* plans_;
    /// By path. Nothing for a run that cannot be read.
    std::map<QString, std::optional<TrendPoint>> known_;
    /// For each of `plans_`, oldest first.
    std::vector<std::vector<TrendPoint>> trends_;
    Job reading_;
};

} // namespace kneepoint
