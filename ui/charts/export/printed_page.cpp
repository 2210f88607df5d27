#include "ui/charts/export/printed_page.h"

#include "core/base/markup_text.h"
#include "ui/charts/export/picture.h"
#include "ui/kit/theme.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QTextDocument>

namespace kneepoint::printed {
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
.good { color: #00795a; }
.bad { color: #b43c00; }
.figure { font-size: 22px; font-weight: 600; }
.tile { background: #f3f5f8; padding: 10px 14px; border-bottom: none; }
pre { white-space: pre-wrap; background: #f3f5f8; font-size: 11px; }
</style>
)";

constexpr const char* browser_style = R"(<style>
body { max-width: 1080px; margin: 32px auto; padding: 0 20px; line-height: 1.45; font-size: 14px; }
img { max-width: 100%; height: auto; }
td, pre { overflow-wrap: anywhere; }
.tile { border: 4px solid #ffffff; }
pre { padding: 10px; font-size: 12px; }
</style>
)";

QByteArray pdf_of(const QString& title, const QString& body) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&buffer);
    pdf.setResolution(96);
    pdf.setPageSize(QPageSize::A4);
    pdf.setPageMargins({14, 14, 14, 14}, QPageLayout::Millimeter);
    pdf.setTitle(title);
    pdf.setCreator("Kneepoint");
    QTextDocument document;
    QFont font = sized_font(13);
    // Shaping picks other glyphs for brackets and dashes beside digits, and those cannot be copied from the
    // file.
    font.setStyleStrategy(QFont::PreferNoShaping);
    document.setDefaultFont(font);
    constexpr int foot = 22;
    const QSize text_size(pdf.width(), pdf.height() - foot);
    document.setPageSize(text_size);
    document.setHtml(page_head + ("</head><body>" + body) + "</body></html>");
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

} // namespace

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
    // Qt drops a heading's margin after a table.
    QString html = R"(<table width="100%" style="margin-bottom: 18px">)" +
                   (table.header.isEmpty() ? QString() : "<thead>" + line(table.header, "th") + "</thead>");
    for (const QStringList& row : table.rows) {
        html += line(row, "td");
    }
    return html + "</table>\n";
}

QString html_of(const std::vector<ChartSpec>& charts, Medium medium) {
    const bool is_alone = charts.size() == 1;
    const QSize size = medium == Medium::Paper ? QSize(676, is_alone ? 420 : 215)
                       : is_alone              ? QSize(1070, 380)
                                               : QSize(530, 290);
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

QString class_of(Answer::Tone tone) {
    return tone == Answer::Tone::Good ? "good" : tone == Answer::Tone::Bad ? "bad" : "plain";
}

QString html_of(const std::array<Answer, 3>& answers) {
    QString html = R"(<table width="100%"><tr>)";
    for (const Answer& answer : answers) {
        html += R"(<td class="tile" width="33%">)" + element(R"(div class="muted")", answer.question) +
                element(QString(R"(div class="figure %1")").arg(class_of(answer.tone)), answer.value) +
                (answer.aside.isEmpty() ? QString() : element(R"(div class="muted")", answer.aside)) +
                element("div", answer.sentence) + "</td>";
    }
    return html + "</tr></table>\n";
}

QString page_heading(const QString& text) {
    return element(R"(h2 style="page-break-before: always")", text);
}

QByteArray file_of(const QString& title, const QString& body, Medium medium) {
    return medium == Medium::Paper ? pdf_of(title, body)
                                   : (page_head + (browser_style + element("title", title)) +
                                      "</head><body>\n" + body + "</body></html>\n")
                                         .toUtf8();
}

} // namespace kneepoint::printed
