#pragma once

#include <optional>
#include <string_view>

namespace kneepoint {

/// A number as people write it, with its unit.
struct Cell {
    /// Includes the decimal and thousands marks as written.
    std::string_view digits;
    std::string_view unit;
};

/// Nothing for a field that is no number, or whose unit is unknown.
std::optional<Cell> cell_of(std::string_view field);
/// Whether a field stands where a measurement failed: n/a, NaN, a dash, or a spreadsheet's error.
bool is_failed_value(std::string_view field);
/// The decimal mark that these digits prove, if any.
std::optional<char> mark_shown_by(std::string_view digits);
/// Parses with `mark` as the decimal mark. Any other mark must separate thousands.
std::optional<double> value_of(std::string_view digits, char mark);

} // namespace kneepoint
