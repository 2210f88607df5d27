#include "core/plan/data_table.h"

#include "core/base/csv_reader.h"
#include "core/base/files.h"
#include "core/base/format.h"
#include "core/plan/limits.h"

#include <QObject>
#include <QRegularExpression>

#include <algorithm>
#include <span>

namespace kneepoint {
namespace {

constexpr std::size_t max_columns = 1000;
constexpr std::size_t max_cells = 5'000'000;

struct RowLine {
    /// The row's cells, without the empty ones at its end.
    QStringList cells;
    qint64 number = 0;
    qint64 last_number = 0;
};

/// Stops once `take` returns false. False where the text ends inside quotes.
bool for_each_row(const QByteArray& bytes, char separator, const std::function<bool(RowLine)>& take) {
    bool going = true;
    CsvReader reader(separator, [&](const CsvReader::Row& row) {
        RowLine line{{}, row.first_line, row.line};
        std::size_t width = row.fields.size();
        while (row.fields[width - 1].empty()) {
            --width;
        }
        for (std::size_t i = 0; going && i < std::min(width, max_columns + 1); ++i) {
            line.cells << text_of(row.fields[i]);
        }
        going = going && take(std::move(line));
    });
    constexpr std::size_t piece = 16 << 10;
    const std::string_view text(bytes.data(), bytes.size());
    for (std::size_t from = 0; going && from < text.size(); from += piece) {
        reader.feed(text.substr(from, piece));
    }
    return !going || reader.finish();
}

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

bool looks_like_header(const RowLine& line) {
    static const QRegularExpression name(R"(^[\p{L}_][\p{L}\p{N}_ .-]*$)");
    return 2 * line.cells.filter(name).size() > line.cells.size() - line.cells.count(QString());
}

/// The first line that is as wide as most. In a single column, a title is set off by an empty line.
std::size_t header_among(const std::vector<RowLine>& lines, qsizetype usual_width) {
    const auto is_set_off = [&](std::size_t i) { return lines[i].number > lines[i - 1].last_number + 1; };
    const auto is_phrase = [](const RowLine& line) { return line.cells.join(QString()).contains(' '); };
    for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
        // A line of plain names right above the rest is the header, even if they have more cells.
        const bool is_wide =
            lines[i].cells.size() >= usual_width || (!is_phrase(lines[i]) && !is_set_off(i + 1));
        if (lines[i].cells.size() > 1 && is_wide && looks_like_header(lines[i])) {
            return i;
        }
    }
    for (std::size_t i = 1; usual_width == 1 && i + 1 < std::min<std::size_t>(lines.size(), 5); ++i) {
        if (is_set_off(i) && !is_phrase(lines[i]) && looks_like_header(lines[i]) &&
            std::all_of(lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(i), is_phrase)) {
            return i;
        }
    }
    static const QRegularExpression remark("^(# |sep=)");
    const auto first =
        std::ranges::find_if(lines, [](const RowLine& line) { return !line.cells.first().contains(remark); });
    return first == lines.end() ? 0 : first - lines.begin();
}

TableShape shape_of(const QByteArray& bytes, char separator, bool has_header) {
    TableShape shape{separator};
    std::vector<qsizetype> widths;
    for_each_row(bytes.left(1 << 20), separator, [&](RowLine line) {
        widths.push_back(line.cells.size());
        shape.lines.push_back(std::move(line));
        return shape.lines.size() < 50;
    });
    if (widths.empty()) {
        return shape;
    }
    shape.usual_width = std::ranges::max(
        widths, {}, [&](qsizetype width) { return std::pair(std::ranges::count(widths, width), width); });
    shape.header = has_header ? header_among(shape.lines, shape.usual_width) : 0;
    const qsizetype first_width = widths[shape.header];
    // A separator that the header lacks is part of the values, as a user agent's semicolon is.
    if (first_width > 1) {
        shape.agreeing =
            std::ranges::count_if(widths, [&](qsizetype width) { return width > 1 && width <= first_width; });
    }
    return shape;
}

TableShape find_shape(const QByteArray& bytes, bool has_header) {
    TableShape best = shape_of(bytes, ',', has_header);
    for (const char separator : {'|', ';', '\t'}) {
        TableShape other = shape_of(bytes, separator, has_header);
        // With no header to go by, a separator counts only if every line has it. A comma may be a decimal
        // mark.
        const bool is_credible = other.agreeing >= (has_header ? 1 : std::ssize(other.lines));
        if (is_credible && other.agreeing >= best.agreeing) {
            best = std::move(other);
        }
    }
    return best;
}

/// Where files were joined, the second one's byte order mark stands before its first line.
bool repeats(const QStringList& cells, const QStringList& earlier) {
    return std::ranges::equal(cells, earlier, [](QStringView cell, QStringView name) {
        return cell.mid(cell.startsWith(QChar::ByteOrderMark) ? 1 : 0) == name;
    });
}

QString fault_in_header(QStringList names) {
    names.removeAll(QString());
    for (const QString& name : names) {
        if (names.count(name) > 1) {
            return QObject::tr("two columns are named \"%1\". Rename one.").arg(name.left(40));
        }
    }
    return {};
}

} // namespace

Result<DataTable> read_data_table(const DataSource& source) {
    if (source.file.isEmpty()) {
        return DataTable();
    }
    const auto bytes = read_text_file(source.file, limits::plan_bytes).map([](const QString& text) {
        return text.toUtf8();
    });
    if (!bytes) {
        return bad_input(bytes.error().message, "data.file");
    }
    const bool has_header = source.columns.isEmpty();
    const TableShape shape = find_shape(*bytes, has_header);
    const auto titles = std::span(shape.lines).first(shape.header);
    DataTable table{source.columns};
    QString fault;
    qint64 line_number = 0;
    const bool closed = for_each_row(*bytes, shape.separator, [&](RowLine line) {
        line_number = line.number;
        QStringList& cells = line.cells;
        if (repeats(cells, table.columns) ||
            std::ranges::any_of(titles, [&](const RowLine& title) { return repeats(cells, title.cells); })) {
            return true;
        }
        if (cells.size() > static_cast<qsizetype>(max_columns) ||
            table.cells.size() + table.columns.size() > max_cells) {
            fault = QObject::tr("data may have %1 columns and %2 cells in all. Use less of it.")
                        .arg(format_count(max_columns), format_count(max_cells));
        } else if (table.columns.isEmpty()) {
            table.columns = cells;
            fault = fault_in_header(cells);
        } else if (has_header && cells.size() > table.columns.size()) {
            fault = QObject::tr("this row has more cells than the header. Name every column, and put a value "
                                "that holds \"%1\" in double quotes.")
                        .arg(shape.separator);
        } else {
            cells.resize(table.columns.size());
            std::ranges::move(cells, std::back_inserter(table.cells));
        }
        return fault.isEmpty();
    });
    if (!closed) {
        fault = QObject::tr(
            "a quote opens here and is never closed. Close it, and double each quote within a value.");
    }
    if (!fault.isEmpty()) {
        return bad_input(QObject::tr("%1, line %2: %3").arg(source.file, QString::number(line_number), fault),
                         "data.file");
    }
    if (table.cells.empty()) {
        return bad_input(
            QObject::tr("%1 has no rows of data. Its first line names the columns, unless data.columns does.")
                .arg(source.file),
            "data.file");
    }
    return table;
}

} // namespace kneepoint
