#include "ui/charts/export/report_document.h"

#include "core/base/markup_text.h"
#include "core/report/agents_output.h"
#include "core/report/generator_wording.h"
#include "core/report/run_tables.h"
#include "ui/charts/export/picture.h"
#include "ui/charts/scene_charts.h"
#include "ui/charts/step_charts.h"
#include "ui/kit/theme.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QTextDocument>

#include <set>

namespace kneepoint {
namespace {

/// Both a browser and QTextDocument lay this out. The policy forbids scripts and any request.
constexpr const char* page_head = R"(<!DOCTYPE html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font-family: Inter, sans-serif; font-size: 13px; color: #1c2333; background: #ffffff; }
h1 { font-size: 26px; font-weight: 600; margin-top: 4px; margin-bottom: 6px; }
h2 { font-size: 18px; font-weight: 600; margin-top: 26px; margin-bottom: 8px; }
table { border-collapse: collapse; }
th, td { padding: 4px 8px; border-bottom: 1px solid #dfe3ea; vertical-align: top; }
th, .muted { color: #5d6880; font-weight: 400; }
.lead { font-size: 15px; }
.figure { font-size: 22px; font-weight: 600; }
.tile { background: #f3f5f8; padding: 10px 14px; border-bottom: none; }
pre { white-space: pre-wrap; background: #f3f5f8; font-size: 11px; }
</style>
)";

constexpr const char* browser_style = R"(<style>
body { max-width: 1080px; margin: 32px auto; padding: 0 20px; line-height: 1.45; font-size: 14px; }
img { max-width: 100%; height: auto; }
td, pre { overflow-wrap: anywhere; }
pre { padding: 10px; font-size: 12px; }
</style>
)";

/// Escapes `text`. All text must enter the page through here.
QString element(const QString& tag, const QString& text) {
    return '<' + tag + '>' + fit_for_markup(text).toHtmlEscaped() + "</" + tag.section(' ', 0, 0) + ">\n";
}

QString html_of(const TextTable& table) {
    const auto line = [&](const QStringList& cells, const QString& tag) {
        QString html = "<tr>";
        for (qsizetype i = 0; i < cells.size(); ++i) {
            const bool is_figure = i >= table.text_columns;
            // Qt draws no rule under a cell that has its own style, so wrapping and indentation go on the
            // text instead.
            const QString text =
                element(is_figure ? "nobr" : "span", cells[i]).chopped(1).replace('\n', "<br>");
            html += QString(R"(<%1 align="%2">%3%4</%1>)")
                        .arg(tag, is_figure ? "right" : "left",
                             cells[i].startsWith(' ') ? "&nbsp;&nbsp;&nbsp;&nbsp;" : "", text);
        }
        return html + "</tr>\n";
    };
    QString html = R"(<table width="100%">)" +
                   (table.header.isEmpty() ? QString() : "<thead>" + line(table.header, "th") + "</thead>");
    for (const QStringList& row : table.rows) {
        html += line(row, "td");
    }
    return html + "</table>\n";
}

QString html_of(const std::vector<ChartSpec>& charts, QSize size) {
    QString html = "<p>";
    for (const ChartSpec& chart : charts) {
        QBuffer png;
        render_image(chart, size).save(&png, "PNG");
        html += QString(R"(<img width="%1" height="%2" alt="%3" src="data:image/png;base64,%4"> )")
                    .arg(QString::number(size.width()), QString::number(size.height()),
                         fit_for_markup(chart.title).toHtmlEscaped(), png.data().toBase64());
    }
    return html + "</p>\n";
}

QString html_of(const std::vector<Figure>& figures) {
    QString html = R"(<table width="100%"><tr>)";
    for (const auto& [value, caption] : figures) {
        html += R"(<td class="tile" width="25%">)" + element(R"(div class="figure")", value) +
                element(R"(div class="muted")", caption) + "</td>";
    }
    return html + "</tr></table>\n";
}

QString section(const QString& title, const TextTable& table) {
    return table.rows.isEmpty() ? QString() : element("h2", title) + html_of(table);
}

QString examples_html(const Run& run) {
    QString html;
    std::set<std::pair<std::size_t, Cause>> shown;
    for (const Example& example : run.info.examples) {
        constexpr int longest = 600;
        if (shown.emplace(example.step, example.cause).second) {
            html += element(R"(p class="muted")", heading_of(example, run.plan)) +
                    (example.response.isEmpty() ? QString() : element("pre", example.response.left(longest)));
        }
    }
    return html;
}

QString body_of(const SharedReport& report, QSize chart_size) {
    const Run& run = report->run;
    const LightThemeScope paper;
    const Scene scene = scene_of(report);
    QString html = element(R"(p class="muted")", QObject::tr("Load test: %1").arg(caption_of(scene))) +
                   element("h1", scene.wording.headline) +
                   element(R"(p class="lead")", scene.wording.detail) + html_of(scene.figures);
    html += section(QObject::tr("Thresholds"), thresholds_table(report->thresholds));
    html += element("h2", QObject::tr("Charts")) +
            element(R"(p class="muted")",
                    QObject::tr("A virtual user (VU) is one pass through the steps, and VU/s is how many "
                                "start each second. Measurements are solid, and models dashed.")) +
            html_of(charts_of(scene), chart_size);
    html += section(QObject::tr("Models"), models_table(*report));
    html += element("h2", QObject::tr("Steps")) +
            element(R"(p class="muted")", QObject::tr("Latencies are of those that succeeded.")) +
            html_of(steps_table(run));
    html += step_count(run.plan) > 1 ? html_of(step_charts(scene), chart_size) : QString();
    const TextTable errors = errors_table(run);
    html += element("h2", QObject::tr("Errors")) + (errors.rows.isEmpty()
                                                        ? element("p", QObject::tr("Nothing failed."))
                                                        : html_of(errors) + examples_html(run));
    html += section(QObject::tr("Agents"), agents_table(run));
    html += run.info.imported ? QString() : section(QObject::tr("Plan"), plan_table(run));
    return html + element(R"(p class="muted")",
                          (describe_health(run).mid(0, 2) << "Kneepoint " KNEEPOINT_VERSION).join(" · "));
}

} // namespace

QByteArray report_html(const SharedReport& report) {
    return (page_head +
            (browser_style + element("title", report->run.info.name + " — " + report->wording.headline)) +
            "</head><body>\n" + body_of(report, {530, 290}) + "</body></html>\n")
        .toUtf8();
}

QByteArray report_pdf(const SharedReport& report) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&buffer);
    pdf.setResolution(96);
    pdf.setPageSize(QPageSize::A4);
    pdf.setPageMargins({14, 14, 14, 14}, QPageLayout::Millimeter);
    pdf.setTitle(report->wording.headline);
    pdf.setCreator("Kneepoint");
    QTextDocument document;
    document.setDefaultFont(sized_font(13));
    constexpr int foot = 22;
    const QSize text_size(pdf.width(), pdf.height() - foot);
    document.setPageSize(text_size);
    document.setHtml(page_head + ("</head><body>" + body_of(report, {pdf.width() - 12, 240})) +
                     "</body></html>");
    {
        QPainter painter(&pdf);
        for (int page = 0; page < document.pageCount(); ++page) {
            if (page > 0) {
                pdf.newPage();
            }
            painter.resetTransform();
            painter.setFont(sized_font(11));
            painter.setPen(colour::muted.light);
            painter.drawText(QRect(0, text_size.height(), pdf.width(), foot),
                             Qt::AlignRight | Qt::AlignBottom,
                             QObject::tr("Page %1 of %2").arg(page + 1).arg(document.pageCount()));
            painter.translate(0, -page * text_size.height());
            document.drawContents(&painter, QRect(QPoint(0, page * text_size.height()), text_size));
        }
    }
    return buffer.data();
}

} // namespace kneepoint
