#include "ui/results/server_page.h"

#include "core/report/diagnosis_wording.h"
#include "ui/charts/chart_grid.h"
#include "ui/charts/server_charts.h"
#include "ui/charts/verdict_banner.h"
#include "ui/kit/table_view.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QComboBox>
#include <QCompleter>
#include <QLabel>
#include <QLineEdit>

namespace kneepoint {

ServerPage::ServerPage(Workspace& workspace)
    : RunPage(workspace, tr("This page then shows the server's own figures, and which resource filled.")),
      banner_(new VerdictBanner("server_")), resources_(new TableView("resources", tr("Resources"))),
      suspects_(new TableView("suspects", tr("Suspects"))),
      timings_(new TableView("server_timings", tr("Server-Timing"))),
      metric_(named(new QComboBox, "charted_metric", tr("Chart any metric"))) {
    metric_->setEditable(true);
    metric_->setInsertPolicy(QComboBox::NoInsert);
    metric_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    metric_->completer()->setCompletionMode(QCompleter::PopupCompletion);
    metric_->completer()->setFilterMode(Qt::MatchContains);
    metric_->lineEdit()->setPlaceholderText(tr("type any part of its name"));
    metric_->lineEdit()->setAccessibleName(metric_->accessibleName());
    const auto card = [](TableView* table) { return make_card(column({table}), {14, 6, 14, 0}); };
    figures_ = make_holder(column({{charts_, 1},
                                   row({make_label(metric_->accessibleName(), "muted"), {metric_, 1}}),
                                   card(resources_),
                                   card(suspects_),
                                   card(timings_)}));
    lay_out(column({banner_, {figures_, 100}, Spacer()}));

    connect(metric_, &QComboBox::activated, this, [this](int index) {
        chosen_ = offered_.at(index);
        invalidate();
    });
    connect(
        suspects_, &TableView::currentCellChanged, this,
        [this](int row) {
            if (const SharedReport& report = workspace_.scene().report;
                report && row >= 0 && row < std::ssize(report->diagnosis.suspects)) {
                chosen_ = report->diagnosis.suspects[row].metric;
                invalidate();
            }
        },
        Qt::QueuedConnection);
}

void ServerPage::offer_metrics(const Run& run) {
    if (std::vector<ChartedMetric> all = charted_metrics(run); all != offered_) {
        offered_ = std::move(all);
        QStringList names;
        std::ranges::transform(offered_, std::back_inserter(names),
                               [](const ChartedMetric& each) { return each.name + " · " + each.source; });
        // A source can gain a series while the user is typing.
        const QString typed = metric_->currentText();
        metric_->clear();
        metric_->addItems(names);
        metric_->setCurrentIndex(-1);
        metric_->setEditText(metric_->hasFocus() ? typed : QString());
    }
    const auto place = std::ranges::find(offered_, chosen_);
    chosen_ = place == offered_.end() ? std::nullopt : chosen_;
    if (chosen_ && !metric_->hasFocus()) {
        metric_->setCurrentIndex(static_cast<int>(place - offered_.begin()));
    }
}

void ServerPage::show_scene(const Scene& scene) {
    const Report& report = *scene.report;
    const bool has_figures = has_server_figures(report);
    figures_->setVisible(has_figures);
    if (!has_figures) {
        banner_->show_words(
            {tr("The server was not watched"), tr("To learn which resource fills, add a monitor in Design, "
                                                  "on the page Servers, and run again.")},
            {}, "card");
        charts_->set_charts({});
        return;
    }
    const bool had_trouble = std::ranges::any_of(
        report.run.sources, [](const MetricSource& each) { return !each.troubles.isEmpty(); });
    banner_->show_words(server_wording(report), {}, had_trouble ? "warning" : "card");
    for (const auto& [view, table] : {std::pair(resources_, resources_table(report)),
                                      {suspects_, suspects_table(report.diagnosis)},
                                      {timings_, server_timing_table(report.run)}}) {
        view->show_table(table);
        view->parentWidget()->setVisible(!table.rows.isEmpty());
    }
    offer_metrics(report.run);
    std::vector<ChartedMetric> charted;
    if (const auto& suspects = report.diagnosis.suspects;
        chosen_ || (!report.diagnosis.cause && !suspects.empty())) {
        charted.push_back(chosen_ ? *chosen_ : suspects.front().metric);
    }
    charts_->set_charts(server_charts(scene, charted));
}

Sheet ServerPage::sheet() const {
    Sheet shown = RunPage::sheet();
    if (const SharedReport& report = workspace_.scene().report) {
        shown.wording = server_wording(*report);
    }
    return shown;
}

} // namespace kneepoint
