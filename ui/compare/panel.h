#pragma once

#include "ui/compare/result_view.h"
#include "ui/state/background.h"

class QLayout;

namespace kneepoint {

/// One way to compare: its inputs on the left, and its findings beside them.
class ComparePanel : public QWidget {
public:
    Findings findings() const { return results_->shown(); }

protected:
    explicit ComparePanel(const QString& name) : results_(new ResultView(name)) {}

    void lay_out(QLayout* inputs);
    /// Runs `work` in the background and shows its result, unless something newer has been requested
    /// meanwhile.
    void compute(const std::function<Findings()>& work);
    void show_now(const Findings& findings);

private:
    ResultView* results_;
    /// A generation counter, shared with the work so that stale work is not even begun.
    std::shared_ptr<std::atomic<int>> turn_ = std::make_shared<std::atomic<int>>(0);
};

} // namespace kneepoint
