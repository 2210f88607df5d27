#include "ui/shell/export_menu.h"

#include "core/report/csv_report.h"
#include "core/report/junit.h"
#include "ui/charts/export/report_document.h"
#include "ui/kit/file_dialogs.h"
#include "ui/state/workspace.h"

#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>

namespace kneepoint {

ExportMenu::ExportMenu(Workspace& workspace, std::function<Sheet()> shown, QWidget* parent)
    : QMenu(tr("&Export"), parent), workspace_(workspace), shown_(std::move(shown)) {
    connect(this, &QMenu::aboutToShow, this, &ExportMenu::rebuild);
}

void ExportMenu::rebuild() {
    clear();
    qDeleteAll(findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    const SharedReport report = workspace_.scene().report;
    addAction(tr("&Report as HTML…"), this, [=, this] {
        save({}, "html", [&] { return report_html(report); });
    })->setEnabled(report != nullptr);
    addAction(tr("Report as &PDF…"), this, [=, this] {
        save({}, "pdf", [&] { return report_pdf(report); });
    })->setEnabled(report != nullptr);
    addSeparator();
    if (!shown_().charts.empty()) {
        add_picture_actions(*this, {});
    }
    addSeparator();
    for (const ChartSpec& chart : shown_().charts) {
        add_picture_actions(*addMenu(tr("%1 chart").arg(chart.title)), chart.name);
    }
    addSeparator();
    const Scene& scene = workspace_.scene();
    addAction(scene.report ? tr("Report as &CSV…") : tr("Prediction as &CSV…"), this, [this] {
        save({}, "csv", [shown = workspace_.scene()] {
            return shown.report ? report_csv(*shown.report)
                                : prediction_csv(shown.profile, {shown.simulations, shown.unknown_from_s});
        });
    })->setEnabled(scene.report || !scene.simulations.empty());
    addAction(tr("S&teps as CSV…"), this, [=, this] {
        save("steps", "csv", [&] { return steps_csv(report->run); });
    })->setEnabled(report != nullptr);
    addAction(tr("Thresholds as &JUnit XML…"), this, [=, this] {
        save({}, "xml", [&] { return junit_xml(*report); });
    })->setEnabled(report != nullptr);
}

void ExportMenu::add_picture_actions(QMenu& menu, const QString& chart_name) {
    const bool all = chart_name.isEmpty();
    for (const QString suffix : {"png", "svg", "pdf"}) {
        menu.addAction((all ? tr("All charts as %1…") : tr("Save as %1…")).arg(suffix.toUpper()), this,
                       [=, this] {
                           save(chart_name, suffix, [sheet = sheet_of(chart_name), suffix] {
                               return picture_file(sheet, *picture_format(suffix));
                           });
                       });
    }
    menu.addAction(all ? tr("Copy all charts") : tr("Copy to the clipboard"), this, [=, this] {
        QGuiApplication::clipboard()->setImage(render_image(sheet_of(chart_name)));
        emit workspace_.noted(tr("Copied to the clipboard."));
    });
}

Sheet ExportMenu::sheet_of(const QString& chart_name) const {
    Sheet sheet = shown_();
    std::erase_if(sheet.charts,
                  [&](const ChartSpec& chart) { return !chart_name.isEmpty() && chart.name != chart_name; });
    return sheet;
}

void ExportMenu::save(const QString& part, const QString& suffix,
                      const std::function<QByteArray()>& content) {
    const SharedReport& report = workspace_.scene().report;
    const QString name =
        (report ? report->run.info.name : tr("simulation")) + (part.isEmpty() ? part : '-' + part);
    const QString path = ask_file_to_save(parentWidget(), tr("Export"), name, suffix);
    if (!path.isEmpty()) {
        // Make the content here, since charts can be drawn only on the GUI thread.
        workspace_.write(path, [bytes = content()] { return bytes; });
    }
}

} // namespace kneepoint
