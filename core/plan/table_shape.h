#pragma once

#include <QStringList>

#include <functional>
#include <optional>
#include <vector>

namespace kneepoint {

constexpr qsizetype max_data_columns = 1000;

struct RowLine {
    /// The row's cells, without the empty ones at its end.
    QStringList cells;
    qint64 number = 0;
    qint64 last_number = 0;
    /// The number of cells, with the empty ones.
    qsizetype width = 0;
};

/// How the first lines look when split at one separator.
struct TableShape {
    char separator = ',';
    std::vector<RowLine> lines;
    qsizetype usual_width = 1;
    /// How many of the lines have that width, if it is more than one.
    std::ptrdiff_t agreeing = 0;
    /// The lines before this one are titles.
    std::size_t header = 0;
};

/// Stops once `take` returns false. Returns false where the text ends inside quotes.
bool for_each_row(const QByteArray& bytes, char separator, const std::function<bool(RowLine)>& take);

/// Guesses which line of a data file is its header, and its separator unless that is `stated`.
TableShape find_shape(const QByteArray& bytes, bool has_header, std::optional<char> stated);

} // namespace kneepoint
