#include "core/formats/data_table.h"

#include "core/base/files.h"
#include "core/formats/csv_reader.h"
#include "core/plan/limits.h"

#include <QObject>

namespace kneepoint {
namespace {

QStringList cells_of(const CsvReader::Row& row) {
    QStringList cells;
    std::ranges::transform(row.fields, std::back_inserter(cells),
                           [](std::string_view field) { return text_of(field); });
    while (cells.last().isEmpty()) {
        cells.removeLast();
    }
    return cells;
}

void each_row(const QByteArray& bytes, char separator,
              const std::function<void(const QStringList&, qint64 line)>& take) {
    CsvReader reader(separator, [&](const CsvReader::Row& row) { take(cells_of(row), row.line); });
    reader.feed({bytes.data(), static_cast<std::size_t>(bytes.size())});
    reader.finish();
}

/// Titles are the rows above the first that is as wide as most, or in a single column those set off by an
/// empty line.
qint64 first_table_line(const QByteArray& start, char separator) {
    std::vector<std::pair<qsizetype, qint64>> rows;
    each_row(start, separator,
             [&](const QStringList& cells, qint64 line) { rows.emplace_back(cells.size(), line); });
    if (rows.size() < 3) {
        return 0;
    }
    const auto width_of = &std::pair<qsizetype, qint64>::first;
    auto widths = rows;
    std::ranges::nth_element(widths, widths.begin() + std::ssize(widths) / 2);
    const qsizetype usual = widths[widths.size() / 2].first;
    if (usual == 1 && std::ranges::max(rows, {}, width_of).first == 1) {
        const bool only_gap = rows[1].second > rows[0].second + 1 && rows[2].second == rows[1].second + 1;
        return only_gap ? rows[1].second : 0;
    }
    return std::ranges::find_if(rows,
                                [&](const auto& row) { return row.first >= std::max<qsizetype>(2, usual); })
        ->second;
}

} // namespace

Result<DataTable> read_data_table(const DataSource& source) {
    if (source.file.isEmpty()) {
        return DataTable();
    }
    const auto text = read_text_file(source.file, limits::plan_bytes);
    if (!text) {
        return bad_input(text.error().message, "data.file");
    }
    const QByteArray bytes = text->toUtf8();
    const char separator = separator_of(bytes);
    const qint64 first_line =
        source.columns.isEmpty() ? first_table_line(bytes.left(64 << 10), separator) : 0;
    DataTable table{source.columns};
    QString fault;
    each_row(bytes, separator, [&](QStringList cells, qint64 line) {
        if (line < first_line || !fault.isEmpty() || cells == table.columns) {
            return;
        }
        if (table.columns.isEmpty()) {
            table.columns = cells;
            fault = cells.removeDuplicates() > 0
                        ? QObject::tr("line %1: two columns have one name. Rename one.").arg(line)
                        : QString();
        } else if (cells.size() > table.columns.size() && source.columns.isEmpty()) {
            fault = QObject::tr("line %1: this row has more cells than the header. Put a value that holds "
                                "\"%2\" in double quotes.")
                        .arg(line)
                        .arg(separator);
        } else {
            cells.resize(table.columns.size());
            table.cells.insert(table.cells.end(), cells.begin(), cells.end());
        }
    });
    if (!fault.isEmpty() || table.cells.empty()) {
        return bad_input(
            source.file + ", " +
                (fault.isEmpty()
                     ? QObject::tr("below its header, has no rows. The first line names the columns.")
                     : fault),
            "data.file");
    }
    return table;
}

} // namespace kneepoint
