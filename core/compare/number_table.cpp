#include "core/compare/number_table.h"

#include "core/base/csv_reader.h"
#include "core/compare/number_spelling.h"

#include <QObject>
#include <QRegularExpression>

#include <cmath>

namespace kneepoint {
namespace {

using Row = CsvReader::Row;

/// Enough rows to see the header and the shape of the table.
constexpr std::size_t sample_rows = 200;
constexpr char one_column = '\x1f';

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

bool is_total(std::string_view label) {
    static const QRegularExpression word(R"(^(grand )?(totals?|sum|average|mean):?$)",
                                         QRegularExpression::CaseInsensitiveOption);
    return !label.empty() && label.front() > '9' && word.match(text_of(label)).hasMatch();
}

/// Whether the whole parts go 1, 2, 3, or 0, 1, 2.
bool counts_rows(const std::vector<double>& values) {
    return values.size() >= 3 && values.front() >= 0 && values.front() < 2 &&
           std::ranges::adjacent_find(values, [](double one, double next) {
               return std::floor(next) != std::floor(one) + 1;
           }) == values.end();
}

class NumberTable {
public:
    NumberTable(QString text, QString place, const NumberOptions& options)
        : place_(std::move(place)), options_(options) {
        // A spreadsheet's #N/A or #DIV/0! is a cell, and starts no comment.
        static const QRegularExpression comment(
            R"((?m)(^|(?<=\d)[ \t]+)#(?!N/?[ADV]\b|¡?[\p{Lu}/0]+[!?])[^\r\n]*)");
        text.replace(QChar(0x2212), '-')
            .replace(QChar::Nbsp, ' ')
            .replace(QChar(0x202f), ' ')
            .remove(comment);
        choose_separator(text);
        bytes_ = text.toUtf8();
    }

    Result<std::vector<Dataset>> read(const QString& name) {
        return find_header()
            .and_then([&] { return choose_columns(); })
            .and_then([&](const std::vector<std::size_t>& columns) -> Result<std::vector<Dataset>> {
                std::vector<Dataset> datasets;
                for (const std::size_t column : columns) {
                    auto dataset = read_column(column, columns.size() > 1 ? title_of(column) : name);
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

    void choose_separator(QString& text) {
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

        separator_ = separator_of(lines.join('\n').toUtf8());
        if (lines.size() == 1 && lines.first().count(QRegularExpression(R"(\d[,;\s]+[-+.]?\d)")) >= 2) {
            // One row of values, as people paste them.
            text.replace(QRegularExpression(lines.first().contains(QRegularExpression(R"([;\s])"))
                                                ? R"((?<=\d)(,?[ \t]+|;[ \t]*)(?=[-+.\d]))"
                                                : ","),
                         "\n");
            separator_ = one_column;
        } else if (
            separator_ == ',' &&
            most_match(
                R"(^\s*"?[-+]?(\d{1,3}([., ']\d{3})+|\d*)([.,]\d+)?([eE][-+]?\d+)?\s*[^\d,\s]*"?\s*$)") &&
            !(header.contains(QRegularExpression(R"(,\S)")) && lines.filter(",").size() == lines.size()) &&
            (options_.columns.isEmpty() || !header.isEmpty())) {
            // With no header to say otherwise, 10,5 is one number.
            separator_ = one_column;
            grouped_by_spaces_ = lines.filter(QRegularExpression(R"(\d \d)")).size() == lines.size();
        } else if (separator_ == ',' && (!most_match(",") || most_match(R"(\d[ \t]+[-+]?\d)"))) {
            text.replace(QRegularExpression(R"((?<=\S)[ \t]+(?=\S))"), "\t");
            separator_ = '\t';
            is_ministat_ = header.isEmpty();
        }
    }

    void each_row(std::string_view bytes, const std::function<void(const Row&)>& on_row) const {
        CsvReader reader(separator_, on_row);
        reader.feed(bytes);
        reader.finish();
    }

    /// Titles and the header are the rows above the first with a number.
    Result<> find_header() {
        qint64 rows_above = 0;
        each_row(std::string_view(bytes_.data(), bytes_.size()).substr(0, 1 << 20), [&](const Row& row) {
            std::vector<std::string> fields(row.fields.begin(), row.fields.end());
            if (first_line_ == 0 && has_number(fields)) {
                first_line_ = row.line;
                first_row_ = std::move(fields);
            } else if (first_line_ == 0) {
                if (header_.size() < 2 || !is_row_of_units(fields)) {
                    header_ = std::move(fields);
                    header_line_ = row.line;
                }
                ++rows_above;
            }
        });
        if (first_line_ == 0 || rows_above > 20) {
            return bad_input(
                QObject::tr("%1 holds no numbers to compare. Give one a line, a table, or JMH results.")
                    .arg(place_));
        }
        if (grouped_by_spaces_ && !options_.decimal_mark) {
            return refuse(first_line_, QObject::tr("this may be one number or two columns. Choose a column, "
                                                   "or say what the decimal mark is."));
        }
        return {};
    }

    QString title_of(std::size_t column) const {
        return header_.size() >= first_row_.size() && !header_[column].empty()
                   ? text_of(header_[column])
                   : QObject::tr("column %1").arg(column + 1);
    }

    Result<std::vector<std::size_t>> choose_columns() const {
        std::vector<std::size_t> numeric;
        QStringList titles;
        for (std::size_t column = 0; column < first_row_.size(); ++column) {
            if (cell_of(first_row_[column])) {
                numeric.push_back(column);
                titles << title_of(column);
            }
        }
        if (options_.columns.isEmpty()) {
            if (numeric.size() > 1 && !is_ministat_) {
                return refuse(first_line_, QObject::tr("several columns hold numbers: %1. Choose one or more "
                                                       "under Columns, or with a --column for each.")
                                               .arg(titles.mid(0, 20).join(", ")));
            }
            return std::vector{numeric.front()};
        }
        std::vector<std::size_t> chosen;
        for (const QString& wanted : options_.columns) {
            std::size_t column = 0;
            while (column < first_row_.size() &&
                   title_of(column).compare(wanted.trimmed(), Qt::CaseInsensitive) != 0) {
                ++column;
            }
            column = column < first_row_.size() ? column : wanted.toUInt() - std::size_t{1};
            if (column >= first_row_.size()) {
                return refuse(first_line_, QObject::tr("there is no column \"%1\". These hold numbers: %2.")
                                               .arg(wanted, titles.mid(0, 20).join(", ")));
            }
            chosen.push_back(column);
        }
        return chosen;
    }

    /// Calls `take` with each of the column's cells, until it or a cell fails. A row with numbers elsewhere,
    /// or a total, goes to `pass_over`.
    Result<> each_cell(
        std::size_t column, const std::function<Result<>(const Cell&, qint64 line)>& take,
        const std::function<void(qint64 line, bool is_total)>& pass_over = [](qint64, bool) {}) const {
        Result<> result;
        each_row({bytes_.data(), static_cast<std::size_t>(bytes_.size())}, [&](const Row& row) {
            if (!result || row.line < first_line_ || std::ranges::equal(row.fields, header_)) {
                return;
            }
            if (column >= row.fields.size() || row.fields[column].empty()) {
                if (has_number({row.fields.begin(), row.fields.end()})) {
                    pass_over(row.line, false);
                }
            } else if (column > 0 && is_total(row.fields.front()) && !is_total(first_row_.front())) {
                pass_over(row.line, true);
            } else if (std::any_of(row.fields.begin() +
                                       std::min(std::ssize(row.fields),
                                                std::max(std::ssize(first_row_), std::ssize(header_))),
                                   row.fields.end(), [](std::string_view field) { return !field.empty(); }) &&
                       !is_ministat_) {
                result = refuse(
                    row.line,
                    QObject::tr(
                        "this row has more columns than the first. Put a number with a comma in quotes."));
            } else if (const auto cell = cell_of(row.fields[column])) {
                result = take(*cell, row.line);
            } else {
                result = refuse(row.line, QObject::tr("\"%1\" is not a number. Mend or remove that line.")
                                              .arg(text_of(row.fields[column]).left(40)));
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
                    separator_ == ';'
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
        QStringList warnings;
        qint64 gaps = 0;
        const auto pass_over = [&](qint64 line, bool is_total) {
            if (!is_total) {
                // It keeps its place, so that a paired test pairs the right rows.
                values.push_back(NAN);
                ++gaps;
            } else if (warnings.isEmpty()) {
                warnings << QObject::tr("%1, line %2 was taken for a total, and left out.")
                                .arg(place_, QString::number(line));
            }
        };
        qint64 last_line = first_line_;
        const Result<> read = decimal_mark(column).and_then([&](char mark) {
            return each_cell(
                column,
                [&](const Cell& cell, qint64 line) -> Result<> {
                    const auto value = value_of(cell.digits, mark);
                    if (!value) {
                        return refuse(line, QObject::tr("\"%1\" is not a number. Mend or remove that line.")
                                                .arg(text_of(cell.digits).left(40)));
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
                pass_over);
        });
        if (!read) {
            return failure_of(read);
        }
        if (is_ministat_ && first_row_.size() > 1 && options_.columns.isEmpty() && counts_rows(values)) {
            return refuse(first_line_, QObject::tr("the first column seems to count the rows. Choose another "
                                                   "under Columns, or as with --column 2."));
        }
        if (gaps > 0) {
            warnings << QObject::tr("Rows with no value for %1 were left out: %2.")
                            .arg(name, QString::number(gaps));
        }
        warnings << doubts_about(values);
        static const QRegularExpression unit_in_title(R"([_ (\[](ns|us|µs|ms|s|rps|\w+/s)[)\]]?$)");
        Dataset dataset = dataset_of(
            name, std::move(values),
            unit.value_or("").empty() ? unit_in_title.match(title_of(column)).captured(1) : text_of(*unit));
        dataset.place = QObject::tr("%1, lines %2 to %3")
                            .arg(place_, QString::number(first_line_), QString::number(last_line));
        dataset.warnings = warnings;
        return dataset;
    }

    /// Where the likelier of two readings was taken.
    QStringList doubts_about(const std::vector<double>& values) const {
        QStringList doubts;
        if (header_.size() == 1 &&
            text_of(header_.front()).contains(QRegularExpression(R"(^\S{0,2}\d\S{0,10}$)")) &&
            text_of(header_.front()).count(QRegularExpression(R"([^\d.,])")) == 1 &&
            !header_.front().starts_with('p')) {
            doubts << QObject::tr("%1, line %2 is not a number, and was taken for a title.")
                          .arg(place_, QString::number(header_line_));
        }
        if (separator_ == one_column && !options_.decimal_mark &&
            first_row_.front().find(',') != std::string::npos && counts_rows(values)) {
            doubts << QObject::tr(
                          "The commas of %1 were read as decimal marks. If they part columns, choose one.")
                          .arg(place_);
        }
        return doubts;
    }

    QString place_;
    const NumberOptions& options_;
    QByteArray bytes_;
    char separator_ = ',';
    /// Columns parted by spaces, with no header: the first is meant.
    bool is_ministat_ = false;
    bool grouped_by_spaces_ = false;
    std::vector<std::string> header_;
    std::vector<std::string> first_row_;
    qint64 header_line_ = 0;
    qint64 first_line_ = 0;
};

} // namespace

Result<std::vector<Dataset>> read_numbers(const QString& text, const QString& name, const QString& place,
                                          const NumberOptions& options) {
    return NumberTable(text, place, options).read(name);
}

} // namespace kneepoint
