#include "ui/compare/result_view.h"

#include "core/base/format.h"
#include "core/compare/comparison_output.h"
#include "ui/charts/chart_grid.h"
#include "ui/charts/comparison_charts.h"
#include "ui/charts/verdict_banner.h"
#include "ui/kit/table_view.h"
#include "ui/kit/widgets.h"

#include <QComboBox>

namespace kneepoint {

const char* role_of(const Comparison& comparison) {
    const auto has = [&](Outcome outcome) {
        return std::ranges::count(comparison.contrasts, outcome, &Contrast::outcome) > 0;
    };
    return has(Outcome::Worse) ? "warning" : has(Outcome::Better) ? "good" : "card";
}

Findings findings_of(const Comparison& comparison) {
    return {comparison_sheet(comparison),
            {datasets_table(comparison), spread_table(comparison), tests_table(comparison)},
            role_of(comparison)};
}

Findings findings_of(const Error& error) {
    return {{{QObject::tr("These cannot be compared yet"), error.message}}, {}, "warning"};
}

ResultView::ResultView(const QString& name) : banner_(new VerdictBanner(name)), charts_(new ChartGrid) {
    constexpr int max_tables = 4;
    QBoxLayout* tables = column({});
    for (int i = 0; i < max_tables; ++i) {
        tables_.push_back(new TableView(qPrintable(name + "table_" + QString::number(i)),
                                        QObject::tr("Results, table %1").arg(i + 1)));
        tables->addWidget(tables_.back());
    }
    auto* content = new QWidget;
    content->setLayout(column({banner_, {charts_, 100}, make_card(tables, {8, 6, 8, 2}), Spacer()}));
    setLayout(column({make_scroller(content)}));
}

void ResultView::show_findings(const Findings& findings) {
    findings_ = findings;
    banner_->show_words(findings_.sheet.wording, {}, findings.role);
    const auto count = static_cast<int>(findings_.sheet.charts.size());
    charts_->setVisible(count > 0);
    charts_->setMinimumHeight(200 * ((count + 1) / 2));
    charts_->set_charts(findings_.sheet.charts);
    for (std::size_t i = 0; i < tables_.size(); ++i) {
        tables_[i]->show_table(i < findings.tables.size() ? findings.tables[i] : TextTable());
    }
    tables_.front()->parentWidget()->setVisible(!findings.tables.empty());
}

Findings ResultView::shown() const {
    Findings shown = findings_;
    shown.sheet.charts = charts_->shown_charts();
    return shown;
}

QComboBox* make_confidence_box(const char* name) {
    auto* box = named(new QComboBox, name, QObject::tr("Confidence"));
    for (const double percent : {80.0, 90.0, 95.0, 98.0, 99.0, 99.5}) {
        box->addItem(format_number(percent) + '%');
    }
    box->setEditable(true);
    box->setCompleter(nullptr);
    box->setCurrentIndex(2);
    return box;
}

double confidence_in(QComboBox& box) {
    const double percent = QLocale().toDouble(box.currentText().remove('%').trimmed());
    if (percent >= 50 && percent <= 99.9999) {
        return percent / 100;
    }
    box.setCurrentIndex(box.findText("95%"));
    box.setEditText("95%");
    return 0.95;
}

} // namespace kneepoint
