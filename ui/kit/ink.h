#pragma once

#include <QColor>

#include <array>

namespace kneepoint {

/// A colour in both themes. It is resolved only when painted, so a chart's spec suits either.
struct Ink {
    QRgb light = 0;
    QRgb dark = 0;

    /// The colour in the current theme. Only for the GUI thread.
    QColor now() const;
    operator QColor() const { return now(); }
};

/// Curves use Okabe and Ito's colours, which colour-blind readers can tell apart. The dark theme lightens
/// them, and keeps their hues.
namespace colour {

inline constexpr Ink page{0xf3f5f8, 0x161a22};
inline constexpr Ink card{0xffffff, 0x1f2530};
inline constexpr Ink border{0xdfe3ea, 0x303847};
inline constexpr Ink control_border{0xd0d6e0, 0x414b5e};
inline constexpr Ink grid{0xedf0f4, 0x2a313e};
inline constexpr Ink text{0x1c2333, 0xe6eaf2};
inline constexpr Ink muted{0x5d6880, 0xa3adc2};
inline constexpr Ink faint{0x8a94a8, 0x7f8aa0};
inline constexpr Ink selection{0xe1eef7, 0x24405a};
inline constexpr Ink fault{0xb43c00, 0xff9a6b};
inline constexpr Ink good{0x00795a, 0x3fd3a8};
inline constexpr Ink warning_fill{0xfff5ec, 0x35281e};
inline constexpr Ink warning_border{0xf2d3b8, 0x65452a};
inline constexpr Ink good_fill{0xeef9f4, 0x1b302b};
inline constexpr Ink good_border{0xbbe3d3, 0x2c5a4b};

inline constexpr Ink blue{0x0072b2, 0x3d9be0};
inline constexpr Ink sky{0x56b4e9, 0xa5d8f7};
inline constexpr Ink green{0x009e73, 0x1fbf93};
inline constexpr Ink vermilion{0xd55e00, 0xf0792b};
inline constexpr Ink amber{0xb87d00, 0xe6b13a};
inline constexpr Ink purple{0xb04a8c, 0xf0a8e4};
// From Paul Tol's muted scheme, where seven colours are not enough.
inline constexpr Ink indigo{0x332288, 0x9d8ff0};
inline constexpr Ink wine{0x882255, 0xc9468c};
inline constexpr Ink teal{0x44aa99, 0x44aa99};
inline constexpr Ink olive{0x999933, 0x999933};
inline constexpr Ink rose{0xcc6677, 0xf07f74};

inline constexpr Ink accent = blue;
inline constexpr Ink danger = vermilion;

} // namespace colour

/// For curves of the same kind, such as one per step or per worker.
inline constexpr std::array distinct_colours{colour::blue, colour::green,     colour::amber,  colour::purple,
                                             colour::sky,  colour::vermilion, colour::indigo, colour::muted};

} // namespace kneepoint
