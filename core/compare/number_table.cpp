#include "core/compare/number_table.h"

#include "core/base/number_spelling.h"
#include "core/compare/table_layout.h"

#include <QObject>
#include <QRegularExpression>

#include <cmath>

namespace kneepoint {
namespace {

using Row = CsvReader::Row;

bool is_total(std::string_view label) {
    static const QRegularExpression word(R"(^(grand )?(totals?|sum|average|mean):?$)",
                                         QRegularExpression::CaseInsensitiveOption);
    return !label.empty() && label.front() > '9' && word.match(text_of(label)).hasMatch();
}

/// Whether the values look like row numbers: their integer parts go 1, 2, 3, or 0, 1, 2.
bool counts_rows(const std::vector<double>& values) {
    return values.size() >= 3 && values.front() >= 0 && values.front() < 2 &&
           std::ranges::adjacent_find(values, [](double one, double next) {
               return std::floor(next) != std::floor(one) + 1;
           }) == values.end();
}

/// Empty also for "about 12 ms", which is no title.
QString unit_in(const QString& title) {
    static const QRegularExpression unit(R"([_ (\[](?:(ns|us|µs|ms|s|rps)|(\w+/s))[)\]]?$)",
                                         QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression amount(R"(\b\d[\d.,]* ?[^\d\s()\[\]_]+$)");
    const auto match = unit.match(title);
    return title.contains(amount) ? QString() : match.captured(1).toLower() + match.captured(2);
}

class NumberTable {
public:
    NumberTable(const TableLayout& table, QString place, const NumberOptions& options)
        : table_(table), place_(std::move(place)), options_(options) {}

    Result<std::vector<Dataset>> read(const QString& name) {
        if (table_.grouped_by_spaces && !options_.decimal_mark) {
            return refuse(table_.first_line,
                          QObject::tr("this may be one number or two columns. Choose a column, "
                                      "or say what the decimal mark is."));
        }
        return choose_columns().and_then(
            [&](const std::vector<std::size_t>& columns) -> Result<std::vector<Dataset>> {
                std::vector<Dataset> datasets;
                for (const std::size_t column : columns) {
                    auto dataset = read_column(column, columns.size() > 1 ? table_.title_of(column) : name);
                    if (!dataset) {
                        return failure_of(dataset);
                    }
                    datasets.push_back(std::move(*dataset));
                }
                return datasets;
            });
    }

private:
    tl::unexpected<Error> refuse(qint64 line, const QString& message) const {
        return bad_input(QObject::tr("%1, line %2: %3").arg(place_, QString::number(line), message));
    }

    tl::unexpected<Error> not_a_number(qint64 line, std::string_view field) const {
        return refuse(
            line,
            QObject::tr("\"%1\" is not a number. Correct or remove that line.").arg(text_of(field).left(40)));
    }

    /// A bad first value looks like a title. So this refuses what can only be a value, and names every other
    /// row above the numbers, unless it is surely the column's heading or its unit.
    Result<QStringList> account_for_rows_above(std::size_t column) const {
        QStringList named;
        for (const auto& [line, fields] : table_.rows_above) {
            const std::string cell = column < fields.size() ? fields[column] : std::string();
            const QString text = text_of(cell);
            const bool is_heading =
                !unit_in(text).isEmpty() ||
                (line == table_.header_line && options_.columns.contains(text, Qt::CaseInsensitive));
            if (is_heading || (fields == table_.units && !unit_under_header(column).isEmpty())) {
                continue;
            }
            if (is_failed_value(cell)) {
                return not_a_number(line, cell);
            }
            named << QObject::tr("line %1 (\"%2\")")
                         .arg(QString::number(line),
                              (cell.empty() ? text_of(fields.front()) : text).simplified().left(40));
        }
        return named.isEmpty() ? named
                               : QStringList{QObject::tr("In %1, taken for a heading and not a value: %2.")
                                                 .arg(place_, named.join(", "))};
    }

    /// The unit in a row of units, or else in the nearest heading that has one.
    QString unit_above(std::size_t column) const {
        QString unit = unit_under_header(column);
        for (auto row = table_.rows_above.rbegin(); row != table_.rows_above.rend() && unit.isEmpty();
             ++row) {
            unit = row->fields.size() >= table_.first_row.size() ? unit_in(text_of(row->fields[column]))
                                                                 : QString();
        }
        return unit;
    }

    QString unit_under_header(std::size_t column) const {
        return column < table_.units.size()
                   ? text_of(table_.units[column]).remove(QRegularExpression(R"([-()\[\]])"))
                   : QString();
    }

    Result<std::vector<std::size_t>> choose_columns() const {
        const std::vector<std::size_t>& numeric = table_.numeric_columns;
        QStringList titles;
        for (const std::size_t column : numeric) {
            titles << table_.title_of(column);
        }
        if (options_.columns.isEmpty()) {
            if (numeric.size() > 1 && !table_.is_ministat) {
                return refuse(table_.first_line,
                              QObject::tr("several columns hold numbers: %1. Choose one or more "
                                          "under Columns, or with a --column for each.")
                                  .arg(titles.mid(0, 20).join(", ")));
            }
            return std::vector{numeric.front()};
        }
        std::vector<std::size_t> chosen;
        for (const QString& wanted : options_.columns) {
            std::size_t column = 0;
            while (column < table_.first_row.size() &&
                   table_.title_of(column).compare(wanted.trimmed(), Qt::CaseInsensitive) != 0) {
                ++column;
            }
            column = column < table_.first_row.size() ? column : wanted.toUInt() - std::size_t{1};
            if (column >= table_.first_row.size()) {
                return refuse(table_.first_line,
                              QObject::tr("there is no column \"%1\". These hold numbers: %2.")
                                  .arg(wanted, titles.mid(0, 20).join(", ")));
            }
            chosen.push_back(column);
        }
        return chosen;
    }

    /// Calls `take` with each of the column's cells, until it fails or a cell is invalid. A total, or a row
    /// with text only in other columns, goes to `skip`.
    Result<> each_cell(
        std::size_t column, const std::function<Result<>(const Cell&, qint64 line)>& take,
        const std::function<void(qint64 line, bool is_total)>& skip = [](qint64, bool) {}) const {
        Result<> result;
        table_.each_row([&](const Row& row) {
            if (!result || row.line < table_.first_line || std::ranges::equal(row.fields, table_.header)) {
                return;
            }
            if (column >= row.fields.size() || row.fields[column].empty()) {
                if (!std::ranges::all_of(row.fields, &std::string_view::empty)) {
                    skip(row.line, false);
                }
            } else if (column > 0 && is_total(row.fields.front()) && !is_total(table_.first_row.front())) {
                skip(row.line, true);
            } else if (std::any_of(row.fields.begin() +
                                       std::min(std::ssize(row.fields), std::max(std::ssize(table_.first_row),
                                                                                 std::ssize(table_.header))),
                                   row.fields.end(), [](std::string_view field) { return !field.empty(); }) &&
                       !table_.is_ministat) {
                result = refuse(
                    row.line,
                    QObject::tr(
                        "this row has more columns than the first. Put a number with a comma in quotes."));
            } else if (const auto cell = cell_of(row.fields[column])) {
                result = take(*cell, row.line);
            } else {
                result = not_a_number(row.line, row.fields[column]);
            }
        });
        return result;
    }

    Result<char> decimal_mark(std::size_t column) const {
        if (options_.decimal_mark) {
            return options_.decimal_mark->toLatin1();
        }
        std::optional<char> mark;
        Result<char> in_doubt = '.';
        const Result<> read = each_cell(column, [&](const Cell& cell, qint64 line) -> Result<> {
            const auto shown = mark_shown_by(cell.digits);
            if (shown && mark && shown != mark) {
                return refuse(
                    line, QObject::tr(
                              "\"%1\" has another decimal mark than the values above it. Use one throughout.")
                              .arg(text_of(cell.digits)));
            }
            mark = mark ? mark : shown;
            if (!shown && in_doubt && cell.digits.find(',') != std::string_view::npos) {
                in_doubt =
                    table_.separator == ';'
                        ? Result<char>(',')
                        : refuse(line, QObject::tr(
                                           "the comma of \"%1\" may mark decimals or thousands. Say "
                                           "what the decimal mark is, under Decimal mark or with --decimal.")
                                           .arg(text_of(cell.digits)));
            }
            return {};
        });
        return read.and_then([&] { return mark ? *mark : in_doubt; });
    }

    Result<Dataset> read_column(std::size_t column, const QString& name) const {
        std::vector<double> values;
        std::optional<std::string> unit;
        auto above = account_for_rows_above(column);
        if (!above) {
            return failure_of(above);
        }
        QStringList warnings = std::move(*above);
        constexpr qint64 max_totals_named = 5;
        qint64 totals = 0;
        qint64 gaps = 0;
        const auto skip = [&](qint64 line, bool is_total) {
            if (!is_total) {
                // An empty cell keeps its place, so that a paired test pairs the right rows.
                values.push_back(NAN);
                ++gaps;
            } else if (++totals <= max_totals_named) {
                warnings << QObject::tr("%1, line %2 was taken for a total, and left out.")
                                .arg(place_, QString::number(line));
            }
        };
        qint64 last_line = table_.first_line;
        const Result<> read = decimal_mark(column).and_then([&](char mark) {
            return each_cell(
                column,
                [&](const Cell& cell, qint64 line) -> Result<> {
                    const auto value = value_of(cell.digits, mark);
                    if (!value) {
                        return not_a_number(line, cell.digits);
                    }
                    if (!unit) {
                        unit = cell.unit;
                    } else if (cell.unit != *unit) {
                        const auto shown = [](std::string_view each) {
                            return each.empty() ? QObject::tr("none") : '"' + text_of(each) + '"';
                        };
                        return refuse(
                            line,
                            QObject::tr("the units are mixed: %1 here, and %2 above. Give all values in one.")
                                .arg(shown(cell.unit), shown(*unit)));
                    }
                    values.push_back(*value);
                    last_line = line;
                    return {};
                },
                skip);
        });
        if (!read) {
            return failure_of(read);
        }
        if (table_.is_ministat && table_.first_row.size() > 1 && options_.columns.isEmpty() &&
            counts_rows(values)) {
            return refuse(table_.first_line,
                          QObject::tr("the first column seems to count the rows. Choose another "
                                      "under Columns, or as with --column 2."));
        }
        if (totals > max_totals_named) {
            warnings << QObject::tr("In all, %1 rows of %2 were taken for totals.")
                            .arg(QString::number(totals), place_);
        }
        if (gaps > 0) {
            warnings << QObject::tr("Rows with no value for %1 were left out: %2.")
                            .arg(name, QString::number(gaps));
        }
        warnings << doubts_about(values);
        Dataset dataset = dataset_of(name, std::move(values),
                                     unit.value_or("").empty() ? unit_above(column) : text_of(*unit));
        dataset.place = QObject::tr("%1, lines %2 to %3")
                            .arg(place_, QString::number(table_.first_line), QString::number(last_line));
        dataset.warnings = warnings;
        return dataset;
    }

    /// Warnings for ambiguous input, of which the likelier reading was taken.
    QStringList doubts_about(const std::vector<double>& values) const {
        QStringList doubts;
        if (table_.numbers_in_comments > 0) {
            doubts << QObject::tr("Lines of %1 that begin with # and a digit were taken for comments: %2.")
                          .arg(place_, QString::number(table_.numbers_in_comments));
        }
        if (table_.separator == TableLayout::one_column && !options_.decimal_mark &&
            table_.first_row.front().find(',') != std::string::npos && counts_rows(values)) {
            doubts
                << QObject::tr(
                       "The commas of %1 were read as decimal marks. If they separate columns, choose one.")
                       .arg(place_);
        }
        return doubts;
    }

    const TableLayout& table_;
    QString place_;
    const NumberOptions& options_;
};

} // namespace

Result<std::vector<Dataset>> read_numbers(const QString& text, const QString& name, const QString& place,
                                          const NumberOptions& options) {
    const auto table = find_layout(text, !options.columns.isEmpty());
    if (!table) {
        return bad_input(
            QObject::tr("%1 holds no numbers to compare. Give one per line, a table, or JMH results.")
                .arg(place));
    }
    return NumberTable(*table, place, options).read(name);
}

} // namespace kneepoint
