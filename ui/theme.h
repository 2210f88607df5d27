#pragma once

#include <QColor>
#include <QFont>

#include <array>
#include <optional>

/// Curves take Okabe and Ito's colours, which stay apart for colour-blind readers. These are the light
/// theme's; the dark one changes them in place.
namespace kneepoint::colour {

inline QColor page{0xf3, 0xf5, 0xf8};
inline QColor card{0xff, 0xff, 0xff};
inline QColor border{0xdf, 0xe3, 0xea};
inline QColor control_border{0xd0, 0xd6, 0xe0};
inline QColor grid{0xed, 0xf0, 0xf4};
inline QColor text{0x1c, 0x23, 0x33};
inline QColor muted{0x5d, 0x68, 0x80};
inline QColor faint{0x9a, 0xa3, 0xb5};
inline QColor selection{0xe1, 0xee, 0xf7};
inline QColor fault{0xb4, 0x3c, 0x00};
inline QColor warning_fill{0xff, 0xf5, 0xec};
inline QColor warning_border{0xf2, 0xd3, 0xb8};
inline QColor good_fill{0xee, 0xf9, 0xf4};
inline QColor good_border{0xbb, 0xe3, 0xd3};

inline QColor blue{0x00, 0x72, 0xb2};
inline QColor sky{0x56, 0xb4, 0xe9};
inline QColor green{0x00, 0x9e, 0x73};
inline QColor vermilion{0xd5, 0x5e, 0x00};
inline QColor amber{0xb8, 0x7d, 0x00};
inline QColor purple{0xb0, 0x4a, 0x8c};
// From Paul Tol's muted scheme, where seven colours are not enough.
inline QColor indigo{0x33, 0x22, 0x88};
inline QColor wine{0x88, 0x22, 0x55};
inline QColor teal{0x44, 0xaa, 0x99};
inline QColor olive{0x99, 0x99, 0x33};
inline QColor rose{0xcc, 0x66, 0x77};

inline const QColor& accent = blue;
inline const QColor& danger = vermilion;

} // namespace kneepoint::colour

namespace kneepoint {

enum class Theme { Light, Dark };

/// Sets the application's style, palette, font and icon. Charts take the colours when they are next drawn.
void apply_theme(Theme theme = Theme::Light);

/// The user's choice, or else the desktop's.
Theme preferred_theme();
/// Nothing follows the desktop.
std::optional<Theme> chosen_theme();
void choose_theme(std::optional<Theme> theme);

/// While it lives, the colours are the light theme's, as a report's are whatever the window's.
class OnPaper {
public:
    OnPaper();
    ~OnPaper();
    Q_DISABLE_COPY_MOVE(OnPaper)

private:
    Theme before_;
};

/// Sized in pixels, so that a chart looks the same on screen and in a file.
QFont sized_font(int pixels, QFont::Weight weight = QFont::Normal);

/// For curves that differ only in what they are of.
inline std::array<QColor, 8> distinct_colours() {
    return {colour::blue, colour::green,     colour::amber,  colour::purple,
            colour::sky,  colour::vermilion, colour::indigo, colour::muted};
}

QColor with_alpha(QColor colour, int alpha);

} // namespace kneepoint
