#include "ui/compare/panel.h"

#include "ui/kit/widgets.h"

namespace kneepoint {

void ComparePanel::lay_out(QLayout* inputs) {
    QWidget* side = make_scroller(make_card(inputs));
    side->setFixedWidth(280);
    setLayout(row({side, {results_, 1}}));
}

void ComparePanel::compute(const std::function<Findings()>& work) {
    const int mine = ++*turn_;
    on_disk_thread(
        this, [work, mine, turn = turn_] { return mine == *turn ? work() : Findings(); },
        [this, mine](const Findings& findings) {
            if (mine == *turn_) {
                results_->show_findings(findings);
            }
        });
}

void ComparePanel::show_now(const Findings& findings) {
    ++*turn_;
    results_->show_findings(findings);
}

} // namespace kneepoint
