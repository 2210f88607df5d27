#pragma once

#include <QColor>
#include <QFont>

/// Curves take Okabe and Ito's colours, which stay apart for colour-blind readers.
namespace kneepoint::colour {

constexpr QColor page{0xf3, 0xf5, 0xf8};
constexpr QColor card{0xff, 0xff, 0xff};
constexpr QColor border{0xdf, 0xe3, 0xea};
constexpr QColor control_border{0xd0, 0xd6, 0xe0};
constexpr QColor grid{0xed, 0xf0, 0xf4};
constexpr QColor text{0x1c, 0x23, 0x33};
constexpr QColor muted{0x5d, 0x68, 0x80};
constexpr QColor faint{0x9a, 0xa3, 0xb5};
constexpr QColor selection{0xe1, 0xee, 0xf7};
constexpr QColor fault{0xb4, 0x3c, 0x00};
constexpr QColor warning_fill{0xff, 0xf5, 0xec};
constexpr QColor warning_border{0xf2, 0xd3, 0xb8};
constexpr QColor good_fill{0xee, 0xf9, 0xf4};
constexpr QColor good_border{0xbb, 0xe3, 0xd3};

constexpr QColor blue{0x00, 0x72, 0xb2};
constexpr QColor sky{0x56, 0xb4, 0xe9};
constexpr QColor green{0x00, 0x9e, 0x73};
constexpr QColor vermilion{0xd5, 0x5e, 0x00};
constexpr QColor amber{0xb8, 0x7d, 0x00};
constexpr QColor purple{0xb0, 0x4a, 0x8c};
// From Paul Tol's muted scheme, where seven colours are not enough.
constexpr QColor indigo{0x33, 0x22, 0x88};
constexpr QColor wine{0x88, 0x22, 0x55};
constexpr QColor teal{0x44, 0xaa, 0x99};
constexpr QColor olive{0x99, 0x99, 0x33};
constexpr QColor rose{0xcc, 0x66, 0x77};

constexpr QColor accent = blue;
constexpr QColor danger = vermilion;

} // namespace kneepoint::colour

namespace kneepoint {

/// Sets the application's style, palette, font and icon.
void apply_theme();

/// Sized in pixels, so that a chart looks the same on screen and in a file.
QFont sized_font(int pixels, QFont::Weight weight = QFont::Normal);

QColor with_alpha(QColor colour, int alpha);

} // namespace kneepoint
