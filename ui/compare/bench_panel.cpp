#include "ui/compare/bench_panel.h"

#include "core/compare/comparison_output.h"
#include "core/experiments/benchmark/benchmark_output.h"
#include "core/plan/validation.h"
#include "core/run/target.h"
#include "ui/charts/comparison_charts.h"
#include "ui/kit/file_dialogs.h"
#include "ui/kit/number_box.h"
#include "ui/kit/typed_numbers.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QComboBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QMenu>
#include <QPlainTextEdit>
#include <QRandomGenerator>

namespace kneepoint {
namespace {

/// A target that is a URL gets the open plan's settings, and `request` with that URL.
Result<std::vector<Variant>> variants_of(const QStringList& targets, Plan open_plan, const Node& step) {
    open_plan.scenarios = {{Scenario{.is_implicit = true}, {}, {{step.content, step.name}}}};
    open_plan.thresholds.clear();
    link_nodes(open_plan);
    std::vector<Variant> variants;
    for (const QString& target : targets) {
        load_requests(open_plan).front()->request().url = target;
        const auto plan = names_a_file(target) ? load_plan_or_run(target) : open_plan;
        if (const auto checked = plan.and_then(check_settings); !checked) {
            return bad_input(checked.error().message);
        }
        variants.push_back({name_of_target(target), *plan,
                            names_a_file(target) ? QFileInfo(target).absoluteFilePath() : QString()});
    }
    return variants;
}

TextTable in_local_numbers(TextTable table) {
    for (QStringList& cells : table.rows) {
        std::transform(cells.begin() + table.text_columns, cells.end(), cells.begin() + table.text_columns,
                       with_local_mark);
    }
    return table;
}

} // namespace

BenchPanel::BenchPanel(Workspace& workspace)
    : ComparePanel("bench_"), workspace_(workspace),
      variants_(make_text_box("variants", tr("Variants"), tr("the open plan alone"))),
      mode_(named(new QComboBox, "bench_mode", tr("Mode"))),
      warmup_(named(new NumberBox(0, BenchOptions::max_iterations, 0), "bench_warmup", tr("Warm-up rounds"))),
      iterations_(
          named(new NumberBox(1, BenchOptions::max_iterations, 0), "bench_iterations", tr("Iterations"))),
      seconds_(named(new NumberBox(0.001, 3600, 3, tr("s")), "bench_seconds", tr("Each takes"))),
      batch_(named(new NumberBox(1, 1e6, 0), "bench_batch", tr("VUs in a batch"))),
      forks_(named(new NumberBox(0, BenchOptions::max_forks, 0), "bench_forks", tr("Fresh processes"))),
      users_(named(new NumberBox(1, BenchOptions::max_users, 0), "bench_users", tr("Users"))),
      confidence_(make_confidence_box("bench_confidence")) {
    const BenchOptions usual;
    mode_->addItems({tr("Throughput"), tr("Average time"), tr("Sample time"), tr("Single shot"), tr("All")});
    connect(mode_, &QComboBox::activated, this, [this, usual](int index) {
        warmup_->show_value(usual.warmup_for(static_cast<BenchMode>(index)));
    });
    variants_->setLineWrapMode(QPlainTextEdit::NoWrap);
    variants_->setFixedHeight(76);
    forks_->setToolTip(tr("Each has fresh connections, and they run one after another. JMH calls them forks. "
                          "With 0, it is measured in this one."));
    auto* form = new QFormLayout;
    form->setVerticalSpacing(4);
    form->addRow(mode_->accessibleName(), mode_);
    for (const auto& [box, value] :
         {std::pair<NumberBox*, double>(warmup_, usual.warmup_for(BenchMode::Throughput)),
          {iterations_, usual.iterations},
          {seconds_, usual.seconds},
          {batch_, usual.batch},
          {forks_, usual.forks},
          {users_, usual.users}}) {
        box->show_value(value);
        form->addRow(box->accessibleName(), box);
    }
    form->addRow(confidence_->accessibleName(), confidence_);
    QPushButton* start = make_button("start_bench", {});
    QPushButton* save = make_button("save_bench", tr("Save results…"), tr("As JMH's text, CSV or JSON"));
    lay_out(column(
        {make_label(tr("Variants"), "title"),
         make_paragraph(
             tr("One URL or plan file per line, the baseline first. A URL is sent as the open request is."),
             "caption"),
         variants_, row({{start, 1}, save}), form, Spacer()},
        6));

    connect(start, &QPushButton::clicked, this,
            [this] { workspace_.is_busy() ? workspace_.stop() : this->start(); });
    connect(save, &QPushButton::clicked, this, &BenchPanel::save);
    connect(&workspace_.experiments(), &Experiments::benchmark_changed, this, &BenchPanel::show_benchmark);
    const auto refresh = [=, this] {
        start->setText(workspace_.is_busy() ? tr("Stop") : tr("Benchmark"));
        set_role(*start, workspace_.is_busy() ? "stop" : "primary");
        save->setEnabled(!workspace_.is_busy() && !workspace_.experiments().benchmark().iterations.empty());
    };
    connect(&workspace_, &Workspace::changed, this, refresh);
    refresh();
    show_benchmark();
}

void BenchPanel::set_variants(const QStringList& targets) {
    variants_->setPlainText(targets.join('\n'));
}

BenchOptions BenchPanel::options() {
    const auto whole = [](const NumberBox* box) { return static_cast<int>(box->value()); };
    return {modes_named(mode_keys().value(mode_->currentIndex(), "all")),
            whole(warmup_),
            whole(iterations_),
            seconds_->value(),
            whole(batch_),
            whole(forks_),
            whole(users_),
            QRandomGenerator::global()->bounded(INT32_MAX),
            confidence_in(*confidence_)};
}

void BenchPanel::start() {
    const QStringList targets =
        variants_->toPlainText().trimmed().split(QRegularExpression(R"(\s*\n\s*)"), Qt::SkipEmptyParts);
    const Document& document = workspace_.document();
    if (targets.isEmpty()) {
        emit start_asked({{label_of(*load_requests(document.plan()).front()), document.plan()}}, options());
        return;
    }
    for (const QString& target : targets) {
        workspace_.note_input(target);
    }
    on_disk_thread(
        this,
        [targets, plan = document.plan(),
         step = document.chosen().is_request()
                    ? document.chosen()
                    : *load_requests(document.plan()).front()] { return variants_of(targets, plan, step); },
        [this](const Result<std::vector<Variant>>& variants) {
            variants ? emit start_asked(*variants, options()) : show_now(findings_of(variants.error()));
        });
}

void BenchPanel::save() {
    QMenu menu(this);
    for (const auto& entry : {std::pair(QString("txt"), tr("As text…")),
                              {"csv", tr("As CSV…")},
                              {"json", tr("As JMH's JSON, with every iteration…")}}) {
        menu.addAction(entry.second, this, [this, suffix = entry.first] {
            if (const QString path = ask_file_to_save(this, tr("Save results"), tr("benchmark"), suffix);
                !path.isEmpty()) {
                workspace_.write(path, [suffix, benchmark = workspace_.experiments().benchmark()] {
                    return *benchmark_file(benchmark, suffix);
                });
            }
        });
    }
    menu.exec(findChild<QWidget*>("save_bench")->mapToGlobal(QPoint(0, 28)));
}

void BenchPanel::show_benchmark() {
    if (workspace_.experiments().benchmark().variants.empty()) {
        show_now({{{tr("Is B really faster than A?"),
                    tr("Name two variants, and press Benchmark. They take turns in random order, so that a "
                       "drifting machine treats them alike, and the end is a significance test.")}}});
        return;
    }
    compute([benchmark = workspace_.experiments().benchmark()] {
        const std::vector<BenchResult> results = results_of(benchmark);
        const Comparison comparison = comparison_of(benchmark, results);
        return Findings{benchmark_sheet(benchmark),
                        {in_local_numbers(results_table(results)), tests_table(comparison)},
                        role_of(comparison)};
    });
}

} // namespace kneepoint
