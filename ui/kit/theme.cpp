#include "ui/kit/theme.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QIcon>
#include <QPalette>
#include <QProxyStyle>
#include <QRegularExpression>
#include <QSettings>

namespace kneepoint {
namespace {

Theme current_theme = Theme::Light;

class Style final : public QProxyStyle {
public:
    Style() : QProxyStyle("Fusion") {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* more) const override {
        // Scrolling a page must not change the choices that pass under the mouse.
        if (hint == SH_ComboBox_AllowWheelScrolling || hint == SH_DialogButtonBox_ButtonsHaveIcons) {
            return 0;
        }
        return QProxyStyle::styleHint(hint, option, widget, more);
    }
};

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
        {"good", colour::good},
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

QColor Ink::now() const {
    return current_theme == Theme::Dark ? dark : light;
}

std::optional<Theme> chosen_theme() {
    const QString name = QSettings().value("window/theme").toString();
    return name == "dark" ? Theme::Dark : name == "light" ? std::optional(Theme::Light) : std::nullopt;
}

Theme preferred_theme() {
    // Read once, before any theme has changed the palette.
    static const bool desktop_is_dark = QApplication::palette().color(QPalette::Window).lightness() < 128;
    return chosen_theme().value_or(desktop_is_dark ? Theme::Dark : Theme::Light);
}

void choose_theme(std::optional<Theme> theme) {
    QSettings().setValue("window/theme", !theme ? "desktop" : theme == Theme::Dark ? "dark" : "light");
    apply_theme(preferred_theme());
}

LightThemeScope::LightThemeScope() : before_(current_theme) {
    current_theme = Theme::Light;
}

LightThemeScope::~LightThemeScope() {
    current_theme = before_;
}

void apply_theme(Theme theme) {
    current_theme = theme;
    if (qApp->styleSheet().isEmpty()) {
        QApplication::setStyle(new Style);
    }
    QPalette palette(colour::card.now(), colour::page.now());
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

QFont fixed_font() {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPixelSize(13);
    return font;
}

QColor with_alpha(QColor colour, int alpha) {
    colour.setAlpha(alpha);
    return colour;
}

} // namespace kneepoint
