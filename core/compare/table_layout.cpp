#include "core/compare/table_layout.h"

#include "core/base/number_spelling.h"

#include <QObject>
#include <QRegularExpression>

#include <algorithm>

namespace kneepoint {
namespace {

/// Enough rows to see the header and the shape of the table.
constexpr std::size_t sample_rows = 200;

bool has_number(const std::vector<std::string>& fields) {
    return std::ranges::any_of(fields, [](const std::string& field) { return cell_of(field).has_value(); });
}

bool is_row_of_units(const std::vector<std::string>& fields) {
    return std::ranges::all_of(fields, [](const std::string& field) {
        const QString unit = text_of(field).remove(QRegularExpression(R"([-()\[\]])"));
        return cell_of('1' + unit.toStdString()).has_value() &&
               !unit.contains(QRegularExpression(R"(^[bB]$|\d)"));
    });
}

void choose_separator(QString& text, bool has_columns, TableLayout& table) {
    QStringList lines = text.left(64 << 10)
                            .split(QRegularExpression(R"(\s*[\r\n]\s*)"), Qt::SkipEmptyParts)
                            .mid(0, sample_rows);
    const auto first_data = std::ranges::find_if(lines, [](const QString& line) {
        return line.contains(QRegularExpression(R"((^|[,;\t|])\s*"?[-+]?[.,]?\d)"));
    });
    const QString header =
        first_data == lines.begin() || first_data == lines.end() ? QString() : *std::prev(first_data);
    lines.erase(lines.begin(), first_data);
    const auto most_match = [&](const char* pattern) {
        return 2 * lines.filter(QRegularExpression(pattern)).size() > lines.size();
    };

    table.separator = separator_of(lines.join('\n').toUtf8());
    if (lines.size() == 1 && lines.first().count(QRegularExpression(R"(\d[,;\s]+[-+.]?\d)")) >= 2) {
        // One row of values, as people paste them.
        text.replace(QRegularExpression(lines.first().contains(QRegularExpression(R"([;\s])"))
                                            ? R"((?<=\d)(,?[ \t]+|;[ \t]*)(?=[-+.\d]))"
                                            : ","),
                     "\n");
        table.separator = TableLayout::one_column;
    } else if (table.separator == ',' &&
               most_match(
                   R"(^\s*"?[-+]?(\d{1,3}([., ']\d{3})+|\d*)([.,]\d+)?([eE][-+]?\d+)?\s*[^\d,\s]*"?\s*$)") &&
               !(header.contains(QRegularExpression(R"(,\S)")) && lines.filter(",").size() == lines.size()) &&
               (!has_columns || !header.isEmpty())) {
        // With no header to say otherwise, 10,5 is one number.
        table.separator = TableLayout::one_column;
        table.grouped_by_spaces = lines.filter(QRegularExpression(R"(\d \d)")).size() == lines.size();
    } else if (table.separator == ',' && (!most_match(",") || most_match(R"(\d[ \t]+[-+]?\d)"))) {
        text.replace(QRegularExpression(R"((?<=\S)[ \t]+(?=\S))"), "\t");
        table.separator = '\t';
        table.is_ministat = header.isEmpty();
    }
}

void take_row_above(const TableLayout::TextRow& row, TableLayout& table) {
    const auto filled = [](const std::vector<std::string>& fields) {
        return std::ssize(fields) - std::ranges::count(fields, std::string());
    };
    table.rows_above.push_back(row);
    if (!table.header.empty() && is_row_of_units(row.fields)) {
        table.units = row.fields;
    } else if (table.header.empty() || (filled(row.fields) >= filled(table.header) &&
                                        std::ranges::none_of(row.fields, is_failed_value))) {
        table.header = row.fields;
        table.header_line = row.line;
    }
}

/// Titles and the header are the rows above the first with a number.
bool find_header(TableLayout& table) {
    constexpr std::size_t max_rows_above = 20;
    std::vector<std::size_t> numbers_by_column;
    std::size_t rows = 0;
    const auto look_at = [&](const CsvReader::Row& row) {
        if (rows >= sample_rows || table.rows_above.size() > max_rows_above) {
            return;
        }
        const std::vector<std::string> fields(row.fields.begin(), row.fields.end());
        if (!has_number(fields)) {
            if (rows == 0) {
                take_row_above({row.line, fields}, table);
            }
            return;
        }
        if (rows++ == 0) {
            table.first_line = row.line;
            table.first_row = fields;
        }
        // A row that is wider than the header and the first row is refused later.
        numbers_by_column.resize(std::max(table.first_row.size(), table.header.size()));
        for (std::size_t i = 0; i < std::min(fields.size(), numbers_by_column.size()); ++i) {
            numbers_by_column[i] += cell_of(fields[i]) ? 1 : 0;
        }
    };
    table.each_row(look_at, 1 << 20);
    for (std::size_t i = 0; i < numbers_by_column.size(); ++i) {
        if (2 * numbers_by_column[i] >= rows || (i < table.first_row.size() && cell_of(table.first_row[i]))) {
            table.numeric_columns.push_back(i);
            table.first_row.resize(std::max(table.first_row.size(), i + 1));
        }
    }
    return rows > 0;
}

} // namespace

void TableLayout::each_row(const std::function<void(const CsvReader::Row&)>& on_row,
                           std::size_t max_bytes) const {
    CsvReader reader(separator, on_row);
    reader.feed(std::string_view(bytes.data(), bytes.size()).substr(0, max_bytes));
    reader.finish();
}

QString TableLayout::title_of(std::size_t column) const {
    return header.size() >= first_row.size() && !header[column].empty()
               ? text_of(header[column])
               : QObject::tr("column %1").arg(column + 1);
}

std::optional<TableLayout> find_layout(QString text, bool has_columns) {
    // A spreadsheet's #N/A or #DIV/0! is a cell, and starts no comment.
    static const QRegularExpression comment(
        R"((?m)(^|(?<=\d)[ \t]+)#(?!N/?[ADV]\b|¡?[\p{Lu}/0]+[!?]|#+[,;\t])[^\r\n]*)");
    text.replace(QChar(0x2212), '-').replace(QChar::Nbsp, ' ').replace(QChar(0x202f), ' ');
    TableLayout table;
    table.numbers_in_comments = text.count(QRegularExpression(R"((?m)^#\d)"));
    text.remove(comment);
    choose_separator(text, has_columns, table);
    table.bytes = text.toUtf8();
    return find_header(table) ? std::optional(std::move(table)) : std::nullopt;
}

} // namespace kneepoint
