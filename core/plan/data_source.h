#pragma once

#include <QFileInfo>
#include <QStringList>

#include <optional>

namespace kneepoint {

/// A CSV file, and how its rows are dealt. The enums are in the order of their keys in `data_json.cpp`.
struct DataSource {
    enum class Order { Sequential, Random, Unique };
    enum class Per { Vu, User, Use };
    /// Who shares one place in the file.
    enum class Cursor { Plan, Scenario, User };

    QString file;
    /// For a file with no header.
    QStringList columns;
    QString name;
    Order order = Order::Sequential;
    /// By default for each VU, but a user with `once` steps keeps its row.
    std::optional<Per> per;
    Cursor cursor = Cursor::Plan;
    /// With unique rows: a concurrent user who finds none leaves, and the run goes on.
    bool user_leaves = false;
    /// With unique rows: every column has this value once they are used up, and the run goes on.
    std::optional<QString> end_value;

    /// Guessed if unset.
    std::optional<char> separator;
    /// Empty for UTF-8, or what a byte order mark says.
    QString encoding;
    /// Each line is a row, and spaces are part of the values.
    bool is_exact = false;
    /// With `is_exact`: quotes are part of the values too.
    bool keeps_quotes = false;
    /// The first line is no row, although `columns` names the columns.
    bool skips_first_line = false;

    bool operator==(const DataSource&) const = default;
};

/// What a `next_row` step calls it.
inline QString name_of(const DataSource& data) {
    return data.name.isEmpty() ? QFileInfo(data.file).fileName() : data.name;
}

} // namespace kneepoint
