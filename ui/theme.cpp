#include "ui/theme.h"

#include <QApplication>
#include <QFile>
#include <QIcon>
#include <QPalette>
#include <QRegularExpression>
#include <QSettings>

namespace kneepoint {
namespace {

Theme current_theme = Theme::Light;

/// Swaps each colour with that of the other theme. Dark curves are lightened, and keep their hues.
void use_colours_of(Theme theme) {
    using namespace colour;
    static std::vector<std::pair<QColor*, QColor>> others{
        {&page, 0x161a22},         {&card, 0x1f2530},
        {&border, 0x303847},       {&control_border, 0x414b5e},
        {&grid, 0x2a313e},         {&text, 0xe6eaf2},
        {&muted, 0xa3adc2},        {&faint, 0x737e94},
        {&selection, 0x24405a},    {&fault, 0xff9a6b},
        {&warning_fill, 0x35281e}, {&warning_border, 0x65452a},
        {&good_fill, 0x1b302b},    {&good_border, 0x2c5a4b},
        {&blue, 0x3d9be0},         {&sky, 0xa5d8f7},
        {&green, 0x1fbf93},        {&vermilion, 0xf0792b},
        {&amber, 0xe6b13a},        {&purple, 0xd683b6},
        {&indigo, 0x9d8ff0},       {&wine, 0xd1588f}};
    if (std::exchange(current_theme, theme) != theme) {
        for (auto& [own, other] : others) {
            std::swap(*own, other);
        }
    }
}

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

std::optional<Theme> chosen_theme() {
    const QString name = QSettings().value("window/theme").toString();
    return name == "dark" ? Theme::Dark : name == "light" ? std::optional(Theme::Light) : std::nullopt;
}

Theme preferred_theme() {
    // As it was before any theme was applied.
    static const bool desktop_is_dark = QApplication::palette().color(QPalette::Window).lightness() < 128;
    return chosen_theme().value_or(desktop_is_dark ? Theme::Dark : Theme::Light);
}

void choose_theme(std::optional<Theme> theme) {
    QSettings().setValue("window/theme", !theme ? "desktop" : theme == Theme::Dark ? "dark" : "light");
    apply_theme(preferred_theme());
}

OnPaper::OnPaper() : before_(current_theme) {
    use_colours_of(Theme::Light);
}

OnPaper::~OnPaper() {
    use_colours_of(before_);
}

void apply_theme(Theme theme) {
    use_colours_of(theme);
    if (qApp->styleSheet().isEmpty()) {
        QApplication::setStyle("Fusion");
    }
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
