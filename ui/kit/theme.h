#pragma once

#include "ui/kit/ink.h"

#include <QFont>

#include <optional>

namespace kneepoint {

enum class Theme { Light, Dark };

/// Sets the application's style, palette, font and icon.
void apply_theme(Theme theme = Theme::Light);

/// The user's choice, or else the desktop's.
Theme preferred_theme();
/// An empty theme means following the desktop's.
std::optional<Theme> chosen_theme();
void choose_theme(std::optional<Theme> theme);

/// Switches to the light theme's colours while it exists, since reports are light whatever the window's
/// theme.
class LightThemeScope {
public:
    LightThemeScope();
    ~LightThemeScope();
    Q_DISABLE_COPY_MOVE(LightThemeScope)

private:
    Theme before_;
};

/// Sized in pixels, so that a chart looks the same on screen and in a file.
QFont sized_font(int pixels, QFont::Weight weight = QFont::Normal);

/// For code, and for what a server sent.
QFont fixed_font();
QColor with_alpha(QColor colour, int alpha);

} // namespace kneepoint
