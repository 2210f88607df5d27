#include "app/cli/command.h"
#include "app/cli/console.h"
#include "app/cli/results_input.h"
#include "core/base/files.h"
#include "core/report/csv_report.h"
#include "core/run/output_paths.h"
#include "ui/charts/detail_charts.h"
#include "ui/charts/export/picture.h"
#include "ui/charts/export/report_document.h"
#include "ui/charts/model_curves.h"
#include "ui/charts/scene_charts.h"
#include "ui/charts/server_charts.h"
#include "ui/charts/step_charts.h"

#include <QFileInfo>

namespace kneepoint {
namespace {

class ExportCommand final : public Command {
public:
    const char* name() const override { return "export"; }
    bool draws() const override { return true; }

    void declare(Arguments& arguments) override {
        arguments.describe("Write a run's report, charts or CSV; needs no display",
                           "  kneepoint export today.kneepoint --to report.html\n"
                           "  kneepoint export today.kneepoint --to report.pdf\n"
                           "  kneepoint export today.kneepoint --to charts.pdf --chart all\n"
                           "  kneepoint export today.kneepoint --to latency.svg --chart latency\n"
                           "  kneepoint export today.kneepoint --to today.csv");
        arguments.required("FILE", "", file_, "A stored run; or a JTL file");
        input_.declare(arguments);
        input_.declare_thresholds(arguments);
        arguments.required("--to", "OUT", to_, "A name that ends in .html, .pdf, .png, .svg or .csv");
        QStringList details;
        std::ranges::transform(detail_charts({}), std::back_inserter(details), &ChartSpec::name);
        const QStringList main = chart_names() << "scalability";
        arguments.word(
            "--chart", main + QStringList{"all", "residuals", "steps", "server", "details"} + details, chart_,
            qPrintable(
                QString("%1, or all of those (all); residuals; steps; server;\n%2, or details for those")
                    .arg(main.join(", "), details.join(", "))));
        arguments.texts(
            "--metric", "NAME", metrics_,
            "With --chart server, also draw the monitors' metrics that start so. May be repeated");
        arguments.texts("--model", "NAME", models_,
                        "Draw this fitted model. May be repeated (the best, saturation and lti)");
    }

    Result<Exit> run() override {
        const QString suffix = QFileInfo(to_).suffix().toLower();
        const auto format = picture_format(suffix);
        if (!format && suffix != "csv" && suffix != "html") {
            return bad_input(
                QObject::tr(
                    "--to: %1 does not say what to write. End the name in .html, .pdf, .png, .svg or .csv.")
                    .arg(to_));
        }
        if (!format && chart_.value_or("all") != "all") {
            return bad_input(
                QObject::tr("--chart goes with a picture; a report holds them all. Leave it out."));
        }
        if (const auto unknown = std::ranges::find(models_, nullptr, find_model); unknown != models_.end()) {
            return bad_input(
                QObject::tr("--model: there is no model \"%1\". `kneepoint analyze --models` lists them.")
                    .arg(*unknown));
        }
        return check_outputs({file_}, {to_})
            .and_then([&] { return input_.read(file_); })
            .and_then([&](const SharedReport& report) {
                if (chart_ == "scalability" && !is_closed(report->run.plan)) {
                    return Result<>(bad_input(QObject::tr(
                        "--chart scalability needs a run of concurrent users, as from --unit users.")));
                }

                if (!metrics_.isEmpty() && (chart_ != "server" || chosen_metrics(report->run).empty())) {
                    return Result<>(bad_input(QObject::tr("--metric needs --chart server, and the name of a "
                                                          "metric that the run's monitors read.")));
                }
                return write_file(to_, suffix == "html" ? report_file(report, printed::Medium::Browser)
                                       : suffix == "pdf" && !chart_ && models_.isEmpty()
                                           ? report_file(report, printed::Medium::Paper)
                                       : format ? picture_file(sheet_for(report), *format)
                                                : report_csv(*report));
            })
            .map([] { return Exit::Done; });
    }

private:
    std::vector<ChartedMetric> chosen_metrics(const Run& run) const {
        constexpr std::size_t most = 6;
        std::vector<ChartedMetric> chosen = charted_metrics(run);
        std::erase_if(chosen, [&](const ChartedMetric& each) {
            return std::ranges::none_of(metrics_,
                                        [&](const QString& start) { return each.name.startsWith(start); });
        });
        chosen.resize(std::min(chosen.size(), most));
        return chosen;
    }

    Sheet sheet_for(const SharedReport& report) const {
        ModelChoice choice;
        for (const Model* model : models_.isEmpty() ? std::vector<const Model*>() : models()) {
            choice.set(model, models_.contains(model->name, Qt::CaseInsensitive));
        }
        const Scene scene =
            models_.isEmpty() && chart_ != "residuals" ? scene_of(report) : fitted_scene(report, choice);
        Sheet sheet{scene.wording, caption_of(scene), charts_of(scene)};
        if (chart_ == "residuals") {
            sheet.charts = residual_charts(scene);
        } else if (chart_ == "steps") {
            sheet.charts = step_charts(scene);
        } else if (chart_ == "server") {
            sheet.wording = server_wording(*report);
            sheet.charts = server_charts(scene, chosen_metrics(report->run));
        } else if (chart_ == "details") {
            sheet.wording = detail_wording(scene);
            sheet.charts = detail_charts(scene);
        } else if (chart_.value_or("all") != "all") {
            std::ranges::move(detail_charts(scene), std::back_inserter(sheet.charts));
            std::erase_if(sheet.charts, [&](const ChartSpec& chart) { return chart.name != *chart_; });
        }
        return sheet;
    }

    QString file_;
    ResultsInput input_;
    QString to_;
    std::optional<QString> chart_;
    QStringList models_;
    QStringList metrics_;
};

} // namespace

std::unique_ptr<Command> make_export_command() {
    return std::make_unique<ExportCommand>();
}

} // namespace kneepoint
