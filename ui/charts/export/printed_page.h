#pragma once

#include "core/report/answers.h"
#include "core/report/figures.h"
#include "core/report/text_table.h"
#include "ui/charts/chart_spec.h"

/// The parts of a document, in HTML that both a browser and Qt's PDF writer lay out.
namespace kneepoint::printed {

enum class Medium { Browser, Paper };

/// Escapes `text`. All text must enter the page through here.
QString element(const QString& tag, const QString& text);
QString html_of(const TextTable& table);
/// Nothing for a table with no rows.
QString section(const QString& title, const TextTable& table);
QString html_of(const std::vector<ChartSpec>& charts, Medium medium);
QString html_of(const std::vector<Figure>& figures);
QString html_of(const std::array<Answer, 3>& answers);
QString class_of(Answer::Tone tone);
/// A heading that starts a new sheet of paper.
QString page_heading(const QString& text);

/// A self-contained HTML file, or a PDF file of A4 pages.
QByteArray file_of(const QString& title, const QString& body, Medium medium);

} // namespace kneepoint::printed
