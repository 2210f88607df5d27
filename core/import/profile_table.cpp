#include "core/import/profile_table.h"

#include "core/base/format.h"
#include "core/base/number_spelling.h"
#include "core/base/quantities.h"
#include "core/plan/limits.h"
#include "core/plan/table_shape.h"

#include <QDateTime>
#include <QRegularExpression>

namespace kneepoint {
namespace {

/// Goes by the last row of figures, since titles come first. A comma may also be within a number.
char separator_in(const QString& text) {
    static const QRegularExpression digit(R"(\d)");
    static const QRegularExpression line_end(R"([\r\n])");
    const qsizetype last_digit = std::max<qsizetype>(0, text.lastIndexOf(digit));
    const QString row = text.mid(text.lastIndexOf(line_end, last_digit) + 1).section(line_end, 0, 0);
    for (const char separator : {'\t', ';', '|', ','}) {
        if (row.contains(separator)) {
            return separator;
        }
    }
    return ' ';
}

class ProfileTableReader {
public:
    Result<Profile> read(const QString& text) {
        const QString plain = text.normalized(QString::NormalizationForm_KC).remove(QChar::ByteOrderMark);
        for_each_row(plain.toUtf8(), separator_in(plain),
                     [this](RowLine line) { return take(std::move(line)); });
        if (rows_.empty() && fault_.isEmpty()) {
            return bad_input(QObject::tr(
                "There are no rows of a time and a level. Give two columns, as in 0,0 and then 60,500."));
        }
        find_decimal_mark();
        std::vector<Point> points;
        for (const RowLine& row : rows_) {
            line_ = row.number;
            points.push_back({time_in(row.cells[0]), number_in(row.cells[1])});
        }
        if (!fault_.isEmpty()) {
            return bad_input(fault_);
        }
        constexpr double earliest_unix_s = 1e9;
        const double first = points.front().time_s;
        const double unit_s = has_clock_                        ? 1
                              : first >= 1000 * earliest_unix_s ? 0.001
                              : first >= earliest_unix_s        ? 1
                                                                : unit_s_;
        for (Point& point : points) {
            point.time_s = (point.time_s - (has_clock_ || first >= earliest_unix_s ? first : 0)) * unit_s;
        }
        return check_points(points).map([&] { return Profile(std::move(points)); });
    }

private:
    void refuse(const QString& reason) {
        fault_ = fault_.isEmpty() ? QObject::tr("Line %1: %2").arg(QString::number(line_), reason) : fault_;
    }

    bool take(RowLine line) {
        static const QRegularExpression figure(R"(^[-+.,]?\d)");
        for (QString& cell : line.cells) {
            cell = cell.simplified();
        }
        const qsizetype filled = line.cells.size() - line.cells.count(QString());
        const qsizetype figures = line.cells.filter(figure).size();
        if (filled == 0 || line.cells.join("").startsWith('#') || line.cells.front().startsWith("```")) {
            return true;
        }
        if (!has_begun_ && figures == 0) {
            // What stood above the header was a title, even if it held a number.
            rows_.clear();
            fault_.clear();
            take_heading(line.cells);
            return true;
        }
        has_begun_ = has_begun_ || figures > 1;
        line_ = line.number;
        if (columns_) {
            line.cells = {line.cells.value(columns_->first), line.cells.value(columns_->second)};
        }
        line.cells.removeAll(QString());
        if (line.cells.size() != 2) {
            refuse(line.cells.size() < 2
                       ? QObject::tr("the time or the level is missing. Give two columns.")
                       : QObject::tr(
                             "it has %1 cells. Give two columns, or head the two with \"time\" and \"rate\".")
                             .arg(line.cells.size()));
        } else if (std::ssize(rows_) >= limits::points) {
            refuse(QObject::tr("a profile has at most %1 points.").arg(format_count(limits::points)));
        } else {
            rows_.push_back(std::move(line));
        }
        return fault_.isEmpty() || !has_begun_;
    }

    /// The last line above the figures may name the two columns, and the unit of the times.
    void take_heading(const QStringList& cells) {
        static const QRegularExpression time_word("time|date|^(t|s|sec(ond)?s?|min(ute)?s?|hours?)$",
                                                  QRegularExpression::CaseInsensitiveOption);
        static const QRegularExpression level_word("rate|user|vu|load|level|rps",
                                                   QRegularExpression::CaseInsensitiveOption);
        const QStringList times = cells.filter(time_word);
        const QStringList levels = cells.filter(level_word);
        columns_ = times.size() == 1 && levels.size() == 1 && times != levels
                       ? std::optional(std::pair(cells.indexOf(times[0]), cells.indexOf(levels[0])))
                       : std::nullopt;
        const QString heading = columns_ ? times[0] : cells.filter(QRegularExpression(".")).front();
        static const QRegularExpression unit(
            R"((?<![a-z])(?:(ms|millis[a-z]*)|(min|mins|minutes?)|(h|hrs?|hours?))(?![a-z]))",
            QRegularExpression::CaseInsensitiveOption);
        unit_s_ =
            std::array{1.0, 0.001, 60.0, 3600.0}.at(std::max(0, unit.match(heading).lastCapturedIndex()));
    }

    void find_decimal_mark() {
        for (const RowLine& row : rows_) {
            for (const QString& text : row.cells) {
                const std::string field = text.toStdString();
                const auto cell = cell_of(field);
                mark_ = mark_ || !cell ? mark_ : mark_shown_by(cell->digits);
            }
        }
    }

    double number_in(const QString& text) {
        const std::string field = text.toStdString();
        const auto cell = cell_of(field);
        if (cell && !mark_ && cell->digits.find_first_of(".,") != std::string_view::npos) {
            refuse(QObject::tr("the mark in %1 may be for decimals or for thousands. Save the numbers with "
                               "no thousands mark, and with other than three decimals.")
                       .arg(text.left(40)));
        }
        const auto value =
            cell && cell->unit.empty() ? value_of(cell->digits, mark_.value_or('.')) : std::nullopt;
        if (!value) {
            refuse(QObject::tr("\"%1\" is not a number.").arg(text.left(40)));
        }
        return value.value_or(0);
    }

    double time_in(const QString& text) {
        static const QRegularExpression clock(
            R"(^(?:(\S+)[ T])?(\d+):(\d\d)(?::(\d\d(?:[.,]\d+)?))?(?: ?([AP])M)?(Z|[-+]\d\d:?\d\d)?$)",
            QRegularExpression::CaseInsensitiveOption);
        const auto parts = clock.match(text);
        if (!parts.hasMatch()) {
            const auto duration_s =
                text.back().isLetter() ? parse_duration(QString(text).replace(',', '.')) : std::nullopt;
            return duration_s ? *duration_s / unit_s_ : number_in(text);
        }
        has_clock_ = true;
        if (!parts.hasCaptured(1) && !parts.hasCaptured(4) && !parts.hasCaptured(5)) {
            refuse(
                QObject::tr("%1 may be hours and minutes, or minutes and seconds. Write times as in 0:01:30.")
                    .arg(text));
        }
        const int hour = parts.hasCaptured(5)
                             ? parts.captured(2).toInt() % 12 + (parts.captured(5).toUpper() == "P" ? 12 : 0)
                             : parts.captured(2).toInt();
        const int offset_s =
            QDateTime::fromString("2000-01-01T00:00" + (parts.hasCaptured(6) ? parts.captured(6) : "Z"),
                                  Qt::ISODate)
                .offsetFromUtc();
        return 86400 * day_in(parts.captured(1)) + 3600.0 * hour + 60 * parts.captured(3).toInt() +
               parts.captured(4).replace(',', '.').toDouble() - offset_s;
    }

    /// A date that starts with no year is read only while it stays the same, since day and month may be in
    /// either order.
    double day_in(QString text) {
        if (const QDate date =
                QDate::fromString(QString(text).replace('/', '-').replace('.', '-'), "yyyy-M-d");
            date.isValid()) {
            return static_cast<double>(date.toJulianDay());
        }
        if (first_date_.value_or(text) != text) {
            refuse(QObject::tr(
                       "the day and the month of %1 may be in either order. Write dates as in 2025-12-31.")
                       .arg(text.left(40)));
        }
        first_date_ = std::move(text);
        return 0;
    }

    std::vector<RowLine> rows_;
    double unit_s_ = 1;
    std::optional<char> mark_;
    std::optional<QString> first_date_;
    bool has_clock_ = false;
    bool has_begun_ = false;
    /// Of the time and the level, where the header names them.
    std::optional<std::pair<qsizetype, qsizetype>> columns_;
    qint64 line_ = 0;
    QString fault_;
};

} // namespace

Result<Profile> profile_from_table(const QString& text) {
    if (text.size() > largest_profile_table) {
        return bad_input(QObject::tr("The table is larger than %1 MB.").arg(largest_profile_table >> 20));
    }
    return ProfileTableReader().read(text);
}

} // namespace kneepoint
