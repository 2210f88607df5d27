#include "ui/compare/trend_panel.h"

#include "ui/charts/comparison_charts.h"
#include "ui/kit/widgets.h"
#include "ui/state/run_history.h"

#include <QListWidget>

namespace kneepoint {

TrendPanel::TrendPanel(const RunHistory& history)
    : ComparePanel("trend_"), history_(history), plans_(named(new QListWidget, "trend_plans", tr("Plans"))) {
    plans_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    plans_->setTextElideMode(Qt::ElideMiddle);
    lay_out(column(
        {make_label(plans_->accessibleName(), "title"),
         make_paragraph(tr("Runs belong to one plan if they send the same requests to the same hosts."),
                        "caption"),
         {plans_, 1}},
        6));
    connect(plans_, &QListWidget::currentRowChanged, this, &TrendPanel::show_trend);
    connect(&history_, &RunHistory::rowsInserted, this, &TrendPanel::read);
    connect(&history_, &RunHistory::rowsRemoved, this, &TrendPanel::read);
    connect(&history_, &RunHistory::dataChanged, this, &TrendPanel::read);
}

void TrendPanel::showEvent(QShowEvent* /*event*/) {
    read();
}

void TrendPanel::read() {
    if (!isVisible() || reading_.is_busy()) {
        return;
    }
    QStringList unknown;
    for (const RunEntry& entry : history_.entries()) {
        if (entry.info.state != RunState::Running && !known_.contains(entry.path)) {
            unknown << entry.path;
        }
    }
    if (unknown.isEmpty()) {
        list_plans();
        return;
    }
    show_now({{{tr("Reading the runs…")}}});
    reading_.start([this, unknown](const StopFlag& stop) {
        std::map<QString, std::optional<TrendPoint>> found;
        for (auto path = unknown.begin(); path != unknown.end() && !stop; ++path) {
            const auto report = load_run(*path).map(analyse);
            found[*path] = report ? std::optional(trend_point_of(**report)) : std::nullopt;
        }
        return [this, found] {
            known_.insert(found.begin(), found.end());
            read();
        };
    });
}

void TrendPanel::list_plans() {
    const QString chosen =
        plans_->currentRow() < 0 ? QString() : trends_.at(plans_->currentRow()).front().subject;
    const auto trend_of = [this](const QString& subject) {
        return std::ranges::find(trends_, subject,
                                 [](const std::vector<TrendPoint>& each) { return each.front().subject; });
    };
    trends_.clear();
    for (const RunEntry& entry : history_.entries()) {
        if (const auto found = known_.find(entry.path); found != known_.end() && found->second) {
            TrendPoint point = *found->second;
            point.name = entry.info.name.simplified();
            point.comment = entry.info.comment.simplified();
            const auto trend = trend_of(point.subject);
            std::vector<TrendPoint>& points = trend == trends_.end() ? trends_.emplace_back() : *trend;
            points.insert(points.begin(), point);
        }
    }
    {
        const QSignalBlocker quiet(plans_);
        plans_->clear();
        for (const std::vector<TrendPoint>& points : trends_) {
            plans_->addItem(QString("%1  (%2)").arg(points.back().name, QString::number(points.size())));
        }
        plans_->setCurrentRow(
            trend_of(chosen) == trends_.end() ? 0 : static_cast<int>(trend_of(chosen) - trends_.begin()));
    }
    show_trend();
}

void TrendPanel::show_trend() {
    if (plans_->currentRow() < 0) {
        show_now({{{tr("Is it getting better or worse?"),
                    tr("Run a plan more than once. This page then follows its breaking point and its p95 "
                       "from run to run.")}}});
        return;
    }
    const std::vector<TrendPoint>& points = trends_.at(plans_->currentRow());
    show_now({trend_sheet(points), {trend_table(points)}});
}

} // namespace kneepoint
