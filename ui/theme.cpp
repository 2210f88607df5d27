#include "ui/theme.h"

#include <QApplication>
#include <QFile>
#include <QIcon>
#include <QPalette>
#include <QRegularExpression>

namespace kneepoint {
namespace {

QString style_sheet() {
    QFile file(":/theme.qss");
    file.open(QIODevice::ReadOnly);
    QString sheet = QString::fromUtf8(file.readAll());
    const std::initializer_list<std::pair<const char*, QColor>> tokens{
        {"page", colour::page},
        {"card", colour::card},
        {"border", colour::border},
        {"control_border", colour::control_border},
        {"grid", colour::grid},
        {"text", colour::text},
        {"muted", colour::muted},
        {"faint", colour::faint},
        {"selection", colour::selection},
        {"fault", colour::fault},
        {"accent", colour::accent},
        {"danger", colour::danger},
        {"warning_fill", colour::warning_fill},
        {"warning_border", colour::warning_border},
        {"good_fill", colour::good_fill},
        {"good_border", colour::good_border}};
    for (const auto& [name, value] : tokens) {
        sheet.replace(QRegularExpression(QString("@%1\\b").arg(name)), value.name());
    }
    return sheet;
}

} // namespace

void apply_theme() {
    QApplication::setStyle("Fusion");
    QPalette palette(colour::card, colour::page);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, colour::text);
        palette.setColor(QPalette::Disabled, role, colour::faint);
    }
    palette.setColor(QPalette::Base, colour::card);
    palette.setColor(QPalette::PlaceholderText, colour::faint);
    palette.setColor(QPalette::Highlight, colour::accent);
    palette.setColor(QPalette::HighlightedText, colour::card);
    palette.setColor(QPalette::Link, colour::accent);
    QApplication::setPalette(palette);
    QFont font = sized_font(13);
    font.setFamilies({"Inter", font.family()});
    QApplication::setFont(font);
    QApplication::setWindowIcon(QIcon(":/icons/kneepoint.svg"));
    qApp->setStyleSheet(style_sheet());
}

QFont sized_font(int pixels, QFont::Weight weight) {
    QFont font = QApplication::font();
    font.setPixelSize(pixels);
    font.setWeight(weight);
    return font;
}

QColor with_alpha(QColor colour, int alpha) {
    colour.setAlpha(alpha);
    return colour;
}

} // namespace kneepoint
