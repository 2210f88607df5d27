#include "ui/compare/runs_panel.h"

#include "core/compare/comparison_output.h"
#include "ui/charts/comparison_charts.h"
#include "ui/kit/widgets.h"
#include "ui/state/background.h"
#include "ui/state/workspace.h"

#include <QComboBox>
#include <QFormLayout>
#include <QIdentityProxyModel>
#include <QLineEdit>
#include <QListView>

namespace kneepoint {
namespace {

constexpr int repeats = 4;

/// Runs of one plan share a name, so each line starts with its time.
class RunLines final : public QIdentityProxyModel {
public:
    using QIdentityProxyModel::QIdentityProxyModel;

    QVariant data(const QModelIndex& index, int role) const override {
        const QVariant own = QIdentityProxyModel::data(index, role);
        return role == Qt::DisplayRole ? index.data(RunHistory::WhenRole).toString() + "  " + own.toString()
                                       : own;
    }
};

} // namespace

CompareRunsPanel::CompareRunsPanel(Workspace& workspace)
    : ComparePanel("runs_"), step_(named(new QComboBox, "runs_step", tr("Chart"))),
      metric_(named(new QComboBox, "runs_metric", tr("Compare by"))),
      confidence_(make_confidence_box("runs_confidence")), offers_(new QWidget) {
    auto* lines = new RunLines(this);
    lines->setSourceModel(&workspace.history());
    QBoxLayout* inputs = column({}, 6);
    step_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(step_, &QComboBox::activated, this, &CompareRunsPanel::show_pair);
    offers_->setLayout(column({row({make_label(step_->accessibleName()), {step_, 1}}), 4,
                               make_label(tr("To prove a change"), "title")},
                              4));
    for (int side = 0; side < 2; ++side) {
        QListView* list = lists_.at(side) =
            named(new QListView, side == 0 ? "baseline_runs" : "candidate_runs",
                  side == 0 ? tr("A, the baseline") : tr("B, the candidate"));
        list->setModel(lines);
        list->setSelectionMode(QAbstractItemView::MultiSelection);
        list->setEditTriggers(QAbstractItemView::NoEditTriggers);
        list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        list->setUniformItemSizes(true);
        connect(list->selectionModel(), &QItemSelectionModel::selectionChanged, this,
                &CompareRunsPanel::refresh);
        inputs->addWidget(make_label(list->accessibleName(), "title"));
        inputs->addWidget(list, 1);

        QPushButton* repeat = make_button(side == 0 ? "repeat_a" : "repeat_b",
                                          tr("Run %1 %2 more times").arg(letter_of(side)).arg(repeats),
                                          tr("Then choose all five on this side."));
        connect(repeat, &QPushButton::clicked, this,
                [this, side] { emit repeat_asked(chosen(side).value(0), repeats); });
        offers_->layout()->addWidget(repeat);
    }
    QPushButton* benchmark = make_button("benchmark_both", tr("Benchmark both, in turns"),
                                         tr("Where both servers are up at once, this is the surer test."));
    connect(benchmark, &QPushButton::clicked, this, [this] { emit benchmark_asked(chosen(0) + chosen(1)); });
    offers_->layout()->addWidget(benchmark);

    for (const Metric& metric : run_metrics()) {
        metric_->addItem(metric.key);
    }
    metric_->setCurrentText("capacity");
    // The longest names fit the open list, but not the column.
    metric_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    metric_->setMinimumContentsLength(12);
    metric_->view()->setMinimumWidth(metric_->view()->sizeHintForColumn(0) + fontMetrics().height());
    auto* form = new QFormLayout;
    form->setVerticalSpacing(4);
    for (QComboBox* box : {metric_, confidence_}) {
        form->addRow(box->accessibleName(), box);
        connect(box, &QComboBox::activated, this, &CompareRunsPanel::refresh);
    }
    connect(confidence_->lineEdit(), &QLineEdit::editingFinished, this, &CompareRunsPanel::refresh);
    connect(&workspace, &Workspace::changed, this, [this, &workspace] {
        for (QPushButton* offer : offers_->findChildren<QPushButton*>()) {
            offer->setEnabled(!workspace.is_busy());
        }
    });
    form->setContentsMargins({});
    inputs->addWidget(make_holder(form));
    inputs->addWidget(offers_);
    lay_out(inputs);
    refresh();
}

QStringList CompareRunsPanel::chosen(int side) const {
    QStringList paths;
    for (const QModelIndex& index : lists_.at(side)->selectionModel()->selectedIndexes()) {
        paths << index.data(RunHistory::PathRole).toString();
    }
    return paths;
}

void CompareRunsPanel::read_pair(const QString& baseline, const QString& candidate) {
    on_disk_thread(
        this,
        [=] {
            return load_run(baseline).map(analyse).and_then([&](const SharedReport& first) {
                return load_run(candidate).map(analyse).map(
                    [&](const SharedReport& second) { return compare_two_runs(first, second); });
            });
        },
        [=, this](const Result<RunPair>& pair) {
            if (chosen(0) + chosen(1) != QStringList{baseline, candidate}) {
                return;
            }
            if (!pair) {
                show_now(findings_of(pair.error()));
                return;
            }
            pair_ = *pair;
            step_->clear();
            step_->addItem(tr("Whole VUs"));
            for (const StepPair& step : pair_steps(*pair)) {
                step_->addItem(step.label);
            }
            show_pair();
        });
}

void CompareRunsPanel::show_pair() {
    if (pair_) {
        const int index = step_->currentIndex() - 1;
        show_now(
            {run_pair_sheet(*pair_, index < 0 ? std::nullopt : std::optional(pair_steps(*pair_).at(index))),
             {run_pair_table(*pair_), step_pairs_table(*pair_)},
             pair_->outcome == Outcome::Better  ? "good"
             : pair_->outcome == Outcome::Worse ? "warning"
                                                : "card"});
    }
}

void CompareRunsPanel::refresh() {
    const std::vector<RunGroup> groups{{tr("baseline"), chosen(0)}, {tr("candidate"), chosen(1)}};
    const bool is_pair = groups[0].paths.size() == 1 && groups[1].paths.size() == 1;
    offers_->setVisible(is_pair);
    metric_->parentWidget()->setVisible(!is_pair);
    pair_.reset();
    if (groups[0].paths.isEmpty() || groups[1].paths.isEmpty()) {
        show_now(
            {{{tr("Did the change help?"), tr("Click one run on each side to lay them over each other, or at "
                                              "least three on each side for a significance test.")}}});
    } else if (is_pair) {
        read_pair(groups[0].paths.first(), groups[1].paths.first());
    } else {
        compute([groups, metric = run_metrics().at(metric_->currentIndex()),
                 confidence = confidence_in(*confidence_)] {
            const auto comparison = compare_run_groups(groups, metric, {confidence});
            return comparison ? findings_of(*comparison) : findings_of(comparison.error());
        });
    }
}

} // namespace kneepoint
