#include "ui/results/range_bar.h"

#include "core/report/figures.h"
#include "ui/charts/chart_grid.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

namespace kneepoint {

RangeBar::RangeBar(Workspace& workspace, ChartGrid& charts)
    : workspace_(workspace), charts_(charts), figures_(make_label()) {
    set_role(*this, "card");
    figures_->setObjectName("range_figures");
    figures_->setMinimumWidth(1);
    figures_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QPushButton* all = make_link("show_all", tr("Show all"));
    setLayout(row({{figures_, 1}, all}));
    layout()->setContentsMargins(14, 2, 8, 2);
    hide();
    timer_.setSingleShot(true);
    timer_.setInterval(100);
    timer_.callOnTimeout(this, &RangeBar::refresh);
    connect(all, &QPushButton::clicked, this, [this] { charts_.set_range(std::nullopt); });
    connect(&charts_, &ChartGrid::range_set, this, [this] {
        if (!timer_.isActive()) {
            timer_.start();
        }
    });
}

void RangeBar::refresh() {
    const std::optional<TimeRange> range = charts_.range();
    if (!range || !workspace_.scene().report || workspace_.experiments().current()) {
        hide();
        return;
    }
    if (std::exchange(is_reading_, true)) {
        timer_.start();
        return;
    }
    // Percentiles need the histograms, which only the run's file keeps.
    const std::int64_t from_s = std::llround(range->from_s);
    const std::int64_t to_s = std::max<std::int64_t>(from_s + 1, std::llround(range->to_s));
    on_disk_thread(
        this, [=, path = workspace_.run_path()] { return load_range(path, from_s, to_s); },
        [=, this](const Result<RangeSum>& sum) {
            is_reading_ = false;
            figures_->setText(sum ? describe(*sum) : sum.error().message);
            setVisible(charts_.range().has_value());
        });
}

} // namespace kneepoint
