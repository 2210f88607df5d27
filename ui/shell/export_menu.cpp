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

ExportMenu::ExportMenu(Workspace& workspace, std::function<PageContent()> shown, QWidget* parent)
    : QMenu(tr("&Export"), parent), workspace_(workspace), shown_(std::move(shown)) {
    connect(this, &QMenu::aboutToShow, this, &ExportMenu::rebuild);
}

void ExportMenu::rebuild() {
    clear();
    qDeleteAll(findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    const PageContent content = shown_();
    add_reports(content);
    addSeparator();
    if (!content.sheet.charts.empty()) {
        add_picture_actions(*this, {});
    }
    addSeparator();
    for (const ChartSpec& chart : content.sheet.charts) {
        add_picture_actions(*addMenu(tr("%1 chart").arg(chart.title)), chart.name);
    }
    addSeparator();
    add_figures(content);
}

void ExportMenu::add_reports(const PageContent& content) {
    if (content.subject == PageContent::Subject::Prediction) {
        return;
    }
    const bool compares = content.subject == PageContent::Subject::Comparison;
    const SharedReport report = workspace_.scene().report;
    for (const auto& entry :
         {std::tuple(compares ? tr("&Report of this comparison as HTML…") : tr("&Report as HTML…"), "html",
                     printed::Medium::Browser),
          {compares ? tr("Report of this comparison as &PDF…") : tr("Report as &PDF…"), "pdf",
           printed::Medium::Paper}}) {
        addAction(std::get<0>(entry), this, [=, this] {
            const printed::Medium medium = std::get<2>(entry);
            save({}, std::get<1>(entry), [&] {
                return compares ? report_file(content.sheet, content.tables, medium)
                                : report_file(report, medium);
            });
        })->setEnabled(compares ? !content.tables.empty() : report != nullptr);
    }
}

void ExportMenu::add_figures(const PageContent& content) {
    if (content.subject == PageContent::Subject::Prediction) {
        const Scene scene = workspace_.prediction();
        addAction(tr("Prediction as &CSV…"), this, [=, this] {
            save({}, "csv", [&] {
                return prediction_csv(scene.profile, {scene.simulations, scene.unknown_from_s});
            });
        })->setEnabled(!scene.simulations.empty());
    } else if (const SharedReport report = workspace_.scene().report;
               content.subject == PageContent::Subject::Run) {
        addAction(tr("Report as &CSV…"), this, [=, this] {
            save({}, "csv", [&] { return report_csv(*report); });
        })->setEnabled(report != nullptr);
        addAction(tr("S&teps as CSV…"), this, [=, this] {
            save("steps", "csv", [&] { return steps_csv(report->run); });
        })->setEnabled(report != nullptr);
        addAction(tr("Goals as &JUnit XML…"), this, [=, this] {
            save({}, "xml", [&] { return junit_xml(*report); });
        })->setEnabled(report != nullptr);
    }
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
    Sheet sheet = shown_().sheet;
    std::erase_if(sheet.charts,
                  [&](const ChartSpec& chart) { return !chart_name.isEmpty() && chart.name != chart_name; });
    return sheet;
}

void ExportMenu::save(const QString& part, const QString& suffix,
                      const std::function<QByteArray()>& content) {
    const SharedReport report = workspace_.scene().report;
    const PageContent::Subject subject = shown_().subject;
    const QString name = (subject == PageContent::Subject::Comparison      ? tr("comparison")
                          : subject == PageContent::Subject::Run && report ? report->run.info.name
                                                                           : tr("prediction")) +
                         (part.isEmpty() ? part : '-' + part);
    const QString path = ask_file_to_save(parentWidget(), tr("Export"), name, suffix);
    if (!path.isEmpty()) {
        // Make the content here, since charts can be drawn only on the GUI thread.
        workspace_.write(path, [bytes = content()] { return bytes; });
    }
}

} // namespace kneepoint
