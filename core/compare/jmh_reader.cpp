#include "core/compare/jmh_reader.h"

#include "core/base/csv_reader.h"
#include "core/base/format.h"
#include "core/base/json_parser.h"
#include "core/base/number_spelling.h"
#include "core/stats/descriptive.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QObject>
#include <QRegularExpression>

#include <cmath>

namespace kneepoint {
namespace {

using Datasets = std::vector<Dataset>;

const QRegularExpression& header_line() {
    static const QRegularExpression pattern(
        R"((?im)^(?=(.*[,;\t]|\[\w+\])?\W*benchmark\b)(?=.*\bmode\b)(?=.*\bscore\b).{20,2000}$)");
    return pattern;
}

Dataset named(const QString& benchmark, const QStringList& parameters, const QString& mode,
              const QString& unit, const QString& place) {
    // JMH's text shortens the packages, so only the class and the method can be matched.
    static const QRegularExpression java_name(R"(^[A-Za-z_][\w$]*(\.[\w$]+)+$)");
    const bool is_java = benchmark.contains(java_name);
    const QString key = (is_java ? benchmark.section('.', -2) : benchmark) +
                        (parameters.isEmpty() ? QString() : " (" + parameters.join(", ") + ')');
    return {.name = key, .unit = unit, .place = place, .key = key, .mode = mode.toLower()};
}

double mean_of_histogram(const QJsonArray& bins) {
    double sum = 0;
    double count = 0;
    for (const QJsonValue bin : bins) {
        sum += bin[0].toDouble() * bin[1].toDouble();
        count += bin[1].toDouble();
    }
    return count > 0 ? sum / count : NAN;
}

/// JMH's error is the half-width at 99.9%.
Moments moments_from(double count, double score, double error) {
    return count > 2 && count < 1e15 && std::abs(error) < 1e100
               ? Moments{count, score, error * std::sqrt(count) / t_factor(0.999, count - 1)}
               : Moments{std::min(count, 2.0), score, 0};
}

Result<Datasets> read_json(const QString& text, const QString& place) {
    const auto document = parse_json(text);
    if (!document) {
        return bad_input(place + ": " + document.error().message);
    }
    Datasets datasets;
    for (const QJsonValue result : document->array()) {
        const QJsonValue metric = result["primaryMetric"];
        const QString at = QObject::tr("%1, result %2").arg(place, QString::number(datasets.size() + 1));
        if (!result["benchmark"].isString() || !metric.isObject()) {
            return bad_input(
                QObject::tr("%1: this is not a JMH result, which has \"benchmark\" and \"primaryMetric\".")
                    .arg(at));
        }
        QStringList parameters;
        const QJsonObject given = result["params"].toObject();
        for (auto entry = given.begin(); entry != given.end(); ++entry) {
            parameters << entry.key() + '=' + entry->toVariant().toString();
        }
        Dataset& dataset =
            datasets.emplace_back(named(result["benchmark"].toString(), parameters, result["mode"].toString(),
                                        metric["scoreUnit"].toString(), at));
        for (const QJsonValue fork :
             (metric["rawData"].isArray() ? metric["rawData"] : metric["rawDataHistogram"]).toArray()) {
            std::vector<double> scores;
            for (const QJsonValue iteration : fork.toArray()) {
                // One observation is one iteration, also where JMH kept every sample.
                const double score =
                    iteration.isArray() ? mean_of_histogram(iteration.toArray()) : iteration.toDouble(NAN);
                scores.push_back(std::abs(score) < 1e100 ? score : NAN);
            }
            dataset.values.insert(dataset.values.end(), scores.begin(), scores.end());
            if (const Moments moments = dataset_of({}, scores).moments; moments.count > 0) {
                dataset.fork_means.push_back(moments.mean);
            }
        }
        dataset.moments =
            !dataset.values.empty()
                ? moments_of(known_values(dataset))
                : moments_from(result["forks"].toDouble() * result["measurementIterations"].toDouble(),
                               metric["score"].toDouble(), metric["scoreError"].toDouble(NAN));
        if (const auto lost = dataset.values.size() - known_values(dataset).size(); lost > 0) {
            dataset.warnings << QObject::tr("Iterations with no score for %1 were left out: %2.")
                                    .arg(dataset.name, QString::number(lost));
        }
        dataset.rounds_id = result["kneepoint"]["rounds_id"].toString();
        dataset.failed_share = std::clamp(result["kneepoint"]["failed_share"].toDouble(), 0.0, 1.0);
    }
    return datasets;
}

/// One line of the CSV or the text.
struct JmhLine {
    QString benchmark, mode, count, score, error, unit;
    QStringList parameters;
    qint64 number = 0;
    bool is_csv = false;
};

struct Rounded {
    double value = NAN;
    /// Half a unit of the last digit.
    double rounding = 0;
};

/// JMH groups no thousands, so a lone comma is a decimal mark. A spreadsheet may add groups.
Rounded rounded_number(const QString& text) {
    const std::string digits = text.simplified().toStdString();
    const char mark = mark_shown_by(digits).value_or(text.contains(',') ? ',' : '.');
    const QString mantissa = text.toLower().section('e', 0, 0);
    const int exponent = std::clamp(text.toLower().section('e', 1).toInt(), -100, 100);
    return {value_of(digits, mark).value_or(NAN),
            0.5 * std::pow(10, exponent - mantissa.section(mark, 1).size())};
}

/// JMH prints a score that would round to zero as "≈ 10⁻⁴" or "≈ 0", with no error.
std::optional<double> approximate_score(const QString& score) {
    static const QRegularExpression power(R"(^≈\s*(?:0|10\x{2212}(\d{1,2}))$)");
    const auto match = power.match(score.normalized(QString::NormalizationForm_KC));
    if (!match.hasMatch()) {
        return std::nullopt;
    }
    return match.captured(1).isEmpty() ? 0 : std::pow(10, -match.captured(1).toInt());
}

Result<> add_line(const JmhLine& line, const QString& place, Datasets& datasets) {
    if (line.benchmark.endsWith(":failed") && line.unit == "%" && !datasets.empty()) {
        datasets.back().failed_share =
            std::clamp(QString(line.score).replace(',', '.').toDouble() / 100, 0.0, 1.0);
        return {};
    }
    // Percentiles and profilers' figures follow their benchmark, after a colon.
    static const QRegularExpression side_figure(R"(:(p\d\.\d+$|[^/\d]*·|gc\.)|^[\w$]+(\.[\w$]+)+:[A-Za-z])");
    if (line.benchmark.contains(side_figure)) {
        return {};
    }
    const QString at = QObject::tr("%1, line %2").arg(place, QString::number(line.number));
    const std::optional<double> approximate = approximate_score(line.score);
    const Rounded score = approximate ? Rounded{*approximate} : rounded_number(line.score);
    const Rounded error = rounded_number(line.error);
    const double count = line.count.isEmpty() ? 1 : rounded_number(line.count).value;
    for (const auto& [is_bad, what, text] :
         {std::tuple(std::isnan(score.value), QObject::tr("score"), line.score),
          {std::isnan(count), QObject::tr("count"), line.count},
          {std::isnan(error.value) && !line.error.isEmpty() && line.error != "NaN", QObject::tr("error"),
           line.error}}) {
        if (is_bad) {
            return bad_input(QObject::tr("%1: the %2 \"%3\" is not a number. Correct or remove that line.")
                                 .arg(at, what, text.left(40)));
        }
    }
    Dataset& dataset =
        datasets.emplace_back(named(line.benchmark, line.parameters, line.mode, line.unit, at));
    dataset.moments = moments_from(count, score.value, error.value);
    // The CSV has as many decimals in the score as in the error, but a spreadsheet drops the last zeros.
    const double finest = std::min(score.rounding, error.rounding);
    dataset.mean_rounding = line.is_csv ? finest : score.rounding;
    dataset.sd_rounding = moments_from(count, score.value, line.is_csv ? finest : error.rounding).sd;
    if (approximate || score.value == 0) {
        dataset.moments.count = count;
        dataset.untestable =
            QObject::tr(
                "the score in %1 has lost its digits. Run JMH with a smaller time unit, or with -rf json.")
                .arg(at);
    } else if (dataset.mode == "sample") {
        dataset.untestable = QObject::tr("in sample mode, text and CSV count calls, which are not "
                                         "independent. Compare the JSON, which has the iterations.");
    }
    return {};
}

Result<Datasets> read_csv(const QString& text, qsizetype header_at, const QString& place) {
    const QByteArray bytes = text.mid(header_at).toUtf8();
    const qint64 lines_above = text.left(header_at).count('\n');
    QStringList header;
    Datasets datasets;
    Result<> read;
    CsvReader reader(separator_of(bytes), [&](const CsvReader::Row& row) {
        QStringList cells;
        std::ranges::transform(row.fields, std::back_inserter(cells),
                               [](std::string_view field) { return text_of(field).trimmed(); });
        if (header.isEmpty() || cells == header) {
            header = cells;
            return;
        }
        const auto cell = [&](const char* title) {
            return cells.value(
                header.indexOf(QRegularExpression(title, QRegularExpression::CaseInsensitiveOption)));
        };
        JmhLine line{
            cell("benchmark"), cell("mode"), cell("samples"),        cell("score"), cell("score.error.*"),
            cell("unit"),      {},           lines_above + row.line, true};
        for (qsizetype i = 0; i < header.size(); ++i) {
            if (header[i].startsWith("Param:", Qt::CaseInsensitive) && !cells.value(i).isEmpty()) {
                line.parameters << header[i].mid(6).trimmed() + '=' + cells[i];
            }
        }
        // A row with neither a mode nor a unit is a total or a note.
        if (read && !(line.mode.isEmpty() && line.unit.isEmpty())) {
            read = add_line(line, place, datasets);
        }
    });
    reader.feed({bytes.data(), static_cast<std::size_t>(bytes.size())});
    reader.finish();
    return read.map([&] { return datasets; });
}

/// The text table's columns before Mode: the benchmark, and its parameters.
class NameColumns {
public:
    explicit NameColumns(const QString& header)
        : prefix_(header.left(header.indexOf("benchmark", 0, Qt::CaseInsensitive))) {
        static const QRegularExpression title(R"((?<!\S)\((\S+)\)(?!\S))");
        for (const auto& match : title.globalMatch(header)) {
            names_ << match.captured(1);
            ends_ << match.capturedEnd();
        }
    }

    /// Fills in `line` from the row's text before its mode. False if the values cannot be told apart.
    bool read(const QString& front, JmhLine& line) const {
        // A build tool puts the same prefix, such as "[info] ", before every line.
        const qsizetype from = front.startsWith(prefix_) ? prefix_.size() : 0;
        const QString text = front.mid(from).trimmed();
        static const QRegularExpression padding(R"(\s{2,}|\t)");
        for (const QStringList& cells : {names_.isEmpty() ? QStringList{text} : aligned_cells(front, from),
                                         text.split(padding), text.simplified().split(' ')}) {
            if (cells.size() == names_.size() + 1) {
                line.benchmark = cells.first();
                for (qsizetype i = 0; i < names_.size(); ++i) {
                    if (cells[i + 1] != "N/A" && !cells[i + 1].isEmpty()) {
                        line.parameters << names_[i] + '=' + cells[i + 1];
                    }
                }
                return true;
            }
        }
        return false;
    }

private:
    /// JMH ends each value under the end of its title, with two spaces or more before it. Empty for a row
    /// that is no longer laid out so.
    QStringList aligned_cells(const QString& front, qsizetype from) const {
        qsizetype start = front.indexOf("  ", from);
        if (start < 0 || start > ends_.first()) {
            return {};
        }
        QStringList cells{front.mid(from, start - from)};
        for (const qsizetype end : ends_) {
            const QString cell = front.mid(start, end - start);
            if (!cell.trimmed().isEmpty() &&
                (!cell.startsWith("  ") || cell.endsWith(' ') || start + cell.size() < end)) {
                return {};
            }
            cells << cell.trimmed();
            start = end;
        }
        return front.mid(start).trimmed().isEmpty() ? cells : QStringList();
    }

    QString prefix_;
    QStringList names_;
    QList<qsizetype> ends_;
};

Result<Datasets> read_table(const QString& text, const QString& place) {
    static const QRegularExpression row(
        R"(^(\s*\S.*?)\s+(thrpt|avgt|sample|ss)\s+(?:(\d+)\s+)?(≈\s*\S+|\S+)\s+(?:(?:±|\+/?-|\?)\s*(\S+)\s+)?(\S+)\s*$)");
    std::optional<NameColumns> columns;
    Datasets datasets;
    qint64 number = 0;
    for (const QString& words : text.split('\n')) {
        ++number;
        const auto parts = words.size() < 2000 ? row.match(words) : QRegularExpressionMatch();
        if (header_line().match(words).hasMatch()) {
            columns.emplace(words);
        } else if (columns && parts.hasMatch()) {
            JmhLine line{{},
                         parts.captured(2),
                         parts.captured(3),
                         parts.captured(4),
                         parts.captured(5),
                         parts.captured(6),
                         {},
                         number};
            if (!columns->read(parts.captured(1), line)) {
                return bad_input(QObject::tr("%1, line %2: the parameters cannot be told apart. Keep the "
                                             "table's spacing as JMH printed it.")
                                     .arg(place, QString::number(number)));
            }
            if (const auto added = add_line(line, place, datasets); !added) {
                return failure_of(added);
            }
        } else if (columns && words.contains(QRegularExpression(R"(\s(thrpt|avgt|sample|ss)\s)"))) {
            return bad_input(
                QObject::tr(
                    "%1, line %2: this is not a whole row of JMH's table. Correct or remove that line.")
                    .arg(place, QString::number(number)));
        }
    }
    return datasets;
}

void name_modes_and_failures(Datasets& datasets) {
    const bool one_mode =
        std::ranges::count(datasets, datasets.front().mode, &Dataset::mode) == std::ssize(datasets);
    for (Dataset& dataset : datasets) {
        dataset.name += one_mode ? QString() : " (" + dataset.mode + ')';
        if (dataset.failed_share > 0) {
            dataset.warnings << QObject::tr("%1 of the VUs of %2 failed.")
                                    .arg(format_percent(dataset.failed_share), dataset.name);
        }
    }
}

} // namespace

bool looks_like_jmh(const QString& text) {
    return text.contains(QRegularExpression(R"(^\s*\[\s*[{\]])")) || header_line().match(text).hasMatch();
}

Result<Datasets> read_jmh(const QString& text, const QString& place) {
    const auto header = header_line().match(text);
    auto datasets = text.contains(QRegularExpression(R"(^\s*\[\s*[{\]])")) ? read_json(text, place)
                    : header.captured().contains("samples", Qt::CaseInsensitive)
                        ? read_csv(text, header.capturedStart(), place)
                        : read_table(text, place);
    if (datasets && datasets->empty()) {
        return bad_input(QObject::tr("%1 holds no JMH results.").arg(place));
    }
    if (datasets) {
        name_modes_and_failures(*datasets);
    }
    return datasets;
}

} // namespace kneepoint
