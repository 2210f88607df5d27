#include "core/plan/data_table.h"

#include "core/base/files.h"
#include "core/base/format.h"
#include "core/plan/limits.h"
#include "core/plan/table_shape.h"

#include <QFileInfo>
#include <QObject>

#include <algorithm>
#include <set>
#include <span>

namespace kneepoint {
namespace {

constexpr std::size_t max_cells = 20'000'000;

/// Where files were joined, the second one's byte order mark stands before its first line.
bool repeats(const QStringList& cells, const QStringList& earlier) {
    return std::ranges::equal(cells, earlier, [](QStringView cell, QStringView name) {
        return cell.mid(cell.startsWith(QChar::ByteOrderMark) ? 1 : 0) == name;
    });
}

QString at_line(const QString& file, qint64 line, const QString& sentence) {
    return QObject::tr("%1, line %2: %3").arg(file, QString::number(line), sentence);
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

/// Walks through a text's lines, for what splitting them into cells loses.
class RawLines {
public:
    explicit RawLines(const QByteArray& bytes) : rest_(bytes.data(), bytes.size()) {}

    qint64 next_number() const { return next_number_; }
    bool at_end() const { return rest_.empty(); }

    std::string_view take() {
        const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
        rest_.remove_prefix(
            std::min(rest_.size(), line.size() + (rest_.substr(line.size(), 2) == "\r\n" ? 2 : 1)));
        ++next_number_;
        return line;
    }

private:
    std::string_view rest_;
    qint64 next_number_ = 1;
};

/// Adds a row to a table whose `text` is still the file. A row is never longer than its line was, so it
/// overwrites only what has been read.
void pack_row(DataTable& table, const QStringList& cells) {
    std::uint32_t end = table.ends.empty() ? 0 : table.ends.back();
    for (qsizetype column = 0; column < table.columns.size(); ++column) {
        const QByteArray bytes = cells.value(column).toUtf8();
        std::ranges::copy(bytes, table.text.data() + end);
        table.ends.push_back(end += bytes.size());
    }
}

QString fault_in_size(const DataTable& table, const RowLine& line) {
    return line.cells.size() > max_data_columns || table.ends.size() + table.columns.size() > max_cells
               ? QObject::tr("data may have %1 columns and %2 cells in all. Use less of it.")
                     .arg(format_count(max_data_columns), format_count(max_cells))
               : QString();
}

/// Puts rows into a table, and notes each kind of stray row or cell once.
class TableBuilder {
public:
    TableBuilder(const DataSource& source, DataTable& table, const TableShape& shape)
        : source_(source), shape_(shape), lines_(table.text), table_(table) {}

    /// Returns what is wrong with the row, or an empty string.
    QString add(const RowLine& line) {
        add_empty_values_before(line.number);
        const std::string_view raw = lines_.take();
        while (lines_.next_number() <= line.last_number) {
            lines_.take();
        }
        if (std::exchange(is_first_line_, false) && source_.skips_first_line && !source_.columns.isEmpty()) {
            return {};
        }
        if (is_stray(line, raw)) {
            return {};
        }
        if (QString fault = fault_in_size(table_, line); !fault.isEmpty()) {
            return fault;
        }
        if (table_.columns.isEmpty()) {
            table_.columns = line.cells;
            raw_header_ = raw;
            pads_cells_ = is_padded(raw);
            return fault_in_header(line.cells);
        }
        if (line.cells.size() > table_.columns.size() && source_.columns.isEmpty()) {
            return QObject::tr("this row has more cells than the header. Name every column, and put a value "
                               "that holds \"%1\" in double quotes.")
                .arg(shape_.separator);
        }
        note_changes(line, raw);
        pack_row(table_, line.cells);
        return {};
    }

    void finish() { add_empty_values_before(INT64_MAX); }

private:
    enum class Warning { Header, Remark, Spaces, Surplus };

    /// An empty line is no row. In a single column, "" is how an empty value is written.
    void add_empty_values_before(qint64 number) {
        while (lines_.next_number() < number && !lines_.at_end()) {
            if (lines_.take() == "\"\"" && table_.columns.size() == 1) {
                pack_row(table_, {});
            }
        }
    }

    bool is_stray(const RowLine& line, std::string_view raw) {
        const bool is_below_header =
            !table_.columns.isEmpty() && (source_.columns.isEmpty() || !table_.ends.empty());
        const bool is_quoted_value = raw.starts_with('"') && !raw_header_.starts_with('"');
        const auto titles = std::span(shape_.lines).first(shape_.header);
        if ((repeats(line.cells, table_.columns) && !(is_below_header && is_quoted_value)) ||
            std::ranges::any_of(titles,
                                [&](const RowLine& title) { return repeats(line.cells, title.cells); })) {
            if (is_below_header) {
                warn(Warning::Header, line,
                     QObject::tr("this repeats the header or a title, so it is left out. If it is data, put "
                                 "its first value in double quotes."));
            }
            return true;
        }
        const bool is_remark =
            raw.starts_with("# ") || (raw.starts_with('#') && line.width < table_.columns.size());
        if (is_remark && !table_.columns.isEmpty()) {
            warn(Warning::Remark, line,
                 QObject::tr("this is taken for a remark, and left out. If it is data, put its first value "
                             "in double quotes."));
        }
        return is_remark && !table_.columns.isEmpty();
    }

    void note_changes(const RowLine& line, std::string_view raw) {
        if (line.cells.size() > table_.columns.size()) {
            warn(Warning::Surplus, line,
                 QObject::tr("data.columns names fewer cells than this row has, so the rest are not sent. If "
                             "\"%1\" is part of a value, put that value in double quotes.")
                     .arg(shape_.separator));
        } else if (line.width < table_.columns.size()) {
            table_.short_lines.emplace(line.width, line.number);
        }
        if (!pads_cells_ && !warned_.contains(Warning::Spaces) && is_padded(raw)) {
            warn(
                Warning::Spaces, line,
                QObject::tr(
                    "the spaces around a value are not sent. To keep them, put the value in double quotes."));
        }
    }

    /// Whether a space outside quotes starts or ends a cell.
    bool is_padded(std::string_view raw) const {
        bool is_quoted = false;
        for (std::size_t i = 0; i < raw.size(); ++i) {
            is_quoted = is_quoted != (raw[i] == '"');
            if (raw[i] == ' ' && !is_quoted &&
                (i == 0 || i + 1 == raw.size() || raw[i - 1] == shape_.separator ||
                 raw[i + 1] == shape_.separator)) {
                return true;
            }
        }
        return false;
    }

    void warn(Warning kind, const RowLine& line, const QString& sentence) {
        if (warned_.insert(kind).second) {
            table_.warnings << at_line(QFileInfo(source_.file).fileName(), line.number, sentence);
        }
    }

    const DataSource& source_;
    const TableShape& shape_;
    RawLines lines_;
    DataTable& table_;
    std::string raw_header_;
    bool is_first_line_ = true;
    /// The header has spaces around its names, so those in the rows are layout too.
    bool pads_cells_ = false;
    std::set<Warning> warned_;
};

/// Where a file is at fault, if `what` is not empty.
struct LineFault {
    qint64 line = 0;
    QString what;
};

QString unclosed_quote() {
    return QObject::tr(
        "a quote opens here and is never closed. Close it, and double each quote within a value.");
}

LineFault read_as_people_save(const DataSource& source, DataTable& table) {
    const TableShape shape = find_shape(table.text, source.columns.isEmpty(), source.separator);
    TableBuilder builder(source, table, shape);
    LineFault fault;
    const bool closed = for_each_row(table.text, shape.separator, [&](const RowLine& line) {
        fault = {line.number, builder.add(line)};
        return fault.what.isEmpty();
    });
    builder.finish();
    return closed ? fault : LineFault{fault.line, unclosed_quote()};
}

/// Splits the next row off `lines`. Nothing if it ends within quotes.
std::optional<QStringList> take_exact_row(RawLines& lines, const DataSource& source) {
    std::vector<std::string> cells(1);
    for (bool is_quoted = false; !lines.at_end(); cells.back() += '\n') {
        const std::string_view line = lines.take();
        for (std::size_t i = 0; i < line.size() && std::ssize(cells) <= max_data_columns; ++i) {
            const bool is_quote = line[i] == '"' && !source.keeps_quotes;
            if (is_quote && is_quoted && line.substr(i, 2) == "\"\"") {
                cells.back() += line[i++];
            } else if (is_quote && (is_quoted || cells.back().empty())) {
                is_quoted = !is_quoted;
            } else if (line[i] == source.separator.value_or(',') && !is_quoted) {
                cells.emplace_back();
            } else {
                cells.back() += line[i];
            }
        }
        if (!is_quoted) {
            QStringList texts;
            std::ranges::transform(cells, std::back_inserter(texts), &QString::fromStdString);
            return texts;
        }
    }
    return std::nullopt;
}

LineFault read_exactly(const DataSource& source, DataTable& table) {
    RawLines lines(table.text);
    if (source.skips_first_line && !source.columns.isEmpty()) {
        lines.take();
    }
    LineFault fault;
    while (!lines.at_end() && fault.what.isEmpty()) {
        fault.line = lines.next_number();
        const auto cells = take_exact_row(lines, source);
        fault.what = cells ? fault_in_size(table, {*cells}) : unclosed_quote();
        if (fault.what.isEmpty() && table.columns.isEmpty()) {
            table.columns = *cells;
            fault.what = fault_in_header(*cells);
        } else if (fault.what.isEmpty()) {
            pack_row(table, *cells);
        }
    }
    return fault;
}

} // namespace

Result<DataTable> read_data_table(const DataSource& source) {
    if (const QFileInfo file(source.file); file.exists() && !file.isFile() && !file.isDir()) {
        // Reading a pipe may never end, and the file is read more than once.
        return bad_input(QObject::tr("%1 is a pipe or a device. Save the data as a file.").arg(source.file),
                         "data.file");
    }
    auto bytes = read_as_utf8(source.file, source.encoding, limits::plan_bytes);
    if (!bytes) {
        return bad_input(bytes.error().message, "data.file");
    }
    DataTable table{source.columns, std::move(*bytes)};
    if (const LineFault fault = (source.is_exact ? read_exactly : read_as_people_save)(source, table);
        !fault.what.isEmpty()) {
        return bad_input(at_line(source.file, fault.line, fault.what), "data.file");
    }
    if (table.ends.empty()) {
        return bad_input(
            QObject::tr("%1 has no rows of data. Its first line names the columns, unless data.columns does.")
                .arg(source.file),
            "data.file");
    }
    return table;
}

Result<> check_column(const DataTable& table, qsizetype column, const DataSource& source) {
    if (table.short_lines.empty() || table.short_lines.begin()->first > column) {
        return {};
    }
    return bad_input(
        at_line(source.file, table.short_lines.begin()->second,
                QObject::tr("this row ends before the column \"%1\", which the plan sends. Complete the row, "
                            "or remove it. For an empty value, keep the separator before it.")
                    .arg(table.columns[column].left(40))),
        "data.file");
}

} // namespace kneepoint
