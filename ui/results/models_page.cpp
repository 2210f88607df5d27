#include "ui/results/models_page.h"

#include "core/base/format.h"
#include "core/report/model_wording.h"
#include "ui/charts/chart_grid.h"
#include "ui/charts/model_curves.h"
#include "ui/charts/scene_charts.h"
#include "ui/charts/verdict_banner.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/results/lesson.h"
#include "ui/state/workspace.h"

#include <QEvent>
#include <QHeaderView>
#include <QSlider>
#include <QTableWidget>

namespace kneepoint {
namespace {

constexpr int steps_to_double = 8;
constexpr int row_height = 22;

enum TableColumn { Name, Rank, Meaning, ThroughputError, LatencyError, ColumnCount };

} // namespace

double ModelsPage::Factor::value() const {
    return std::exp2(static_cast<double>(slider->value()) / steps_to_double);
}

ModelsPage::ModelsPage(Workspace& workspace)
    : workspace_(workspace), banner_(new VerdictBanner("models_")), content_(new QWidget),
      ranking_(named(new QTableWidget(0, ColumnCount), "ranking", tr("Models, the best first"))),
      charts_(new ChartGrid) {
    content_->setLayout(column({row({{make_ranking(), 1}, make_sliders()}), {charts_, 1}}));
    QWidget* lesson = make_lesson(tr("Why a light test cannot be scaled up"),
                                  tr("Under light load, twice the load gets twice the throughput, and a "
                                     "linear (LTI) model expects that to go on for ever. A real server "
                                     "saturates, so only a model that is fitted to a run past the breaking "
                                     "point can predict what heavy load does."));
    setLayout(column({make_scroller(make_holder(column({lesson, banner_, {content_, 100}, Spacer()})))}));
    connect(&workspace_, &Workspace::results_changed, this, &ModelsPage::invalidate);
}

QWidget* ModelsPage::make_ranking() {
    ranking_->setHorizontalHeaderLabels({tr("Model"), tr("Rank"), tr("What it says of this server"),
                                         tr("Throughput error"), tr("Latency error")});
    ranking_->horizontalHeaderItem(ThroughputError)
        ->setToolTip(tr("The root mean square of its residuals, as a share of the breaking point."));
    ranking_->horizontalHeaderItem(LatencyError)
        ->setToolTip(tr("The mean relative error of each second's p50."));
    ranking_->horizontalHeaderItem(Rank)->setToolTip(
        tr("By fit, with a penalty for each parameter. Linear models fit a ramp by construction, and do not "
           "compete; nor does a model whose behaviour the run does not show."));
    ranking_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    ranking_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    ranking_->horizontalHeader()->setSectionResizeMode(Meaning, QHeaderView::Stretch);
    ranking_->horizontalHeader()->setHighlightSections(false);
    ranking_->verticalHeader()->hide();
    ranking_->verticalHeader()->setMinimumSectionSize(row_height);
    ranking_->setShowGrid(false);

    ranking_->setTabKeyNavigation(false);
    ranking_->setSelectionMode(QAbstractItemView::NoSelection);
    ranking_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    connect(ranking_->horizontalHeader(), &QHeaderView::sectionResized, this, &ModelsPage::fit_ranking,
            Qt::QueuedConnection);
    ranking_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    ranking_->horizontalHeader()->setSectionResizeMode(Name, QHeaderView::Fixed);
    ranking_->setColumnWidth(Name, 135);
    connect(ranking_, &QTableWidget::itemChanged, this, [this](const QTableWidgetItem* item) {
        workspace_.show_model(find_model(item->data(Qt::UserRole).toString()),
                              item->checkState() == Qt::Checked);
    });
    return make_card(column({ranking_}), {8, 6, 8, 6});
}

QWidget* ModelsPage::make_sliders() {
    QPushButton* reset = make_link("reset_what_if", tr("Reset"));
    auto* grid = new QGridLayout;
    for (const auto& [name, title] : {std::pair("capacity", tr("Capacity")),
                                      {"queue", tr("Queue")},
                                      {"latency", tr("Latency")},
                                      {"load", tr("Load")}}) {
        const Factor factor{named(new QSlider(Qt::Horizontal), QByteArray("what_if_").append(name), title),
                            make_label()};
        factor.slider->setRange(-2 * steps_to_double, 2 * steps_to_double);
        factor.slider->setPageStep(steps_to_double);
        factor.label->setFixedWidth(50);
        connect(factor.slider, &QSlider::valueChanged, this, &ModelsPage::refresh);
        connect(reset, &QPushButton::clicked, this, [factor] { factor.slider->setValue(0); });
        const int line = grid->rowCount();
        grid->addWidget(make_label(title, "muted"), line, 0);
        grid->addWidget(factor.slider, line, 1);
        grid->addWidget(factor.label, line, 2);
        factors_.push_back(factor);
    }
    QFrame* card =
        make_card(column({row({make_label(tr("What if…"), "title"), Spacer(), reset}), grid, Spacer()}));
    card->setFixedWidth(230);
    return card;
}

void ModelsPage::fill_ranking(const Report& report) {
    const QSignalBlocker quiet(ranking_);
    ranking_->setRowCount(static_cast<int>(report.simulations.size()));
    int line = 0;
    for (const Simulation& each : report.simulations) {
        const QString none = "–";
        const QStringList cells{
            label_of(*each.model),
            each.model->is_lti ? tr("linear")
            : each.ruled_out   ? tr("no sign")
                               : QString::number(line + 1),
            describe(each), each.score ? format_percent(each.score->throughput_error) : none,
            each.score && each.score->latency_error ? format_percent(*each.score->latency_error) : none};
        for (int place = 0; place < ColumnCount; ++place) {
            if (ranking_->item(line, place) == nullptr) {
                ranking_->setItem(line, place, new QTableWidgetItem);
            }
            ranking_->item(line, place)->setText(cells[place]);
        }
        QTableWidgetItem* name = ranking_->item(line, Name);
        name->setData(Qt::UserRole, each.model->name);
        name->setData(Qt::DecorationRole, colour_of(*each.model).now());
        name->setCheckState(workspace_.model_choice().shows(each.model, report.simulations.front().model)
                                ? Qt::Checked
                                : Qt::Unchecked);
        ++line;
    }
    fit_ranking();
}

void ModelsPage::fit_ranking() {
    ranking_->resizeRowsToContents();
    ranking_->setFixedHeight(ranking_->horizontalHeader()->sizeHint().height() +
                             ranking_->verticalHeader()->length() + 4);
}

void ModelsPage::changeEvent(QEvent* event) {
    // The swatches follow the theme.
    if (event->type() == QEvent::StyleChange) {
        invalidate();
    }
    ChartPage::changeEvent(event);
}

Scene ModelsPage::scene_to_show() const {
    const SharedReport& report = workspace_.chosen_run();
    const WhatIf change{factors_[0].value(), factors_[1].value(), factors_[2].value()};
    if (const double load = factors_[3].value(); change != WhatIf() || load != 1) {
        if (auto changed = what_if_scene(report, workspace_.model_choice(), change, load)) {
            return std::move(*changed);
        }
    }
    Scene scene = fitted_scene(report, workspace_.model_choice());
    const Simulation& best = report->simulations.front();
    scene.wording = {tr("The %1 model fits best").arg(label_of(*best.model)),
                     describe(best) + ' ' + word_forecast(report->forecast)};
    if (report->best_model() == nullptr) {
        scene.wording = {
            tr("No model fits this run"),
            tr("The closest is the %1 model, and it is too far from what was measured to predict anything. "
               "The breaking point does not rest on it.")
                .arg(label_of(*best.model))};
    }
    scene.figures.clear();
    return scene;
}

void ModelsPage::refresh() {
    const SharedReport& report = workspace_.chosen_run();
    const bool fitted = report && report->verdict.breaking_point && !report->simulations.empty();
    content_->setVisible(fitted);

    factors_.front().slider->parentWidget()->setEnabled(fitted && predictor_of(*report));
    const bool another_run = std::exchange(shown_path_, workspace_.run_path()) != workspace_.run_path();
    for (const Factor& factor : factors_) {
        const QSignalBlocker quiet(factor.slider);
        factor.slider->setValue(another_run ? 0 : factor.slider->value());
        factor.label->setText("× " + format_number(std::round(factor.value() * 100) / 100));
    }
    if (!fitted) {
        wording_ = {tr("No models to show yet"),
                    report && is_closed(report->run.plan)
                        ? tr("These models predict rates. The USL fit of this "
                             "run's concurrent users is on the Overview page.")
                    : report ? tr("Models are fitted to a run that reaches its breaking point in VU/s, and "
                                  "this one has not. Run a ramp that does.")
                             : tr("Choose a run that reached its breaking point, or press Run. Seven models "
                                  "are then fitted to it, ranked and drawn here.")};
        banner_->show_words(wording_, {}, "card");
        charts_->set_charts({});
        return;
    }
    const Scene scene = scene_to_show();
    wording_ = scene.wording;
    caption_ = caption_of(scene);
    banner_->show_words(wording_, scene.figures, "card");
    fill_ranking(*report);
    std::vector<ChartSpec> charts = charts_of(scene);
    std::ranges::move(residual_charts(fitted_scene(report, workspace_.model_choice())),
                      std::back_inserter(charts));
    charts_->set_charts(std::move(charts));
}

Sheet ModelsPage::sheet() const {
    return {wording_, caption_, charts_->shown_charts()};
}

} // namespace kneepoint
