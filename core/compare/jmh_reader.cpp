#include "core/compare/jmh_reader.h"

#include "core/base/csv_reader.h"
#include "core/base/format.h"
#include "core/base/json_parser.h"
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
        R"((?im)^(?=(.*[,;\t])?\W*benchmark\b)(?=.*\bmode\b)(?=.*\bscore\b).{20,2000}$)");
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
};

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
    const auto number = [](QString text) {
        bool is_number = false;
        const double value = text.replace(',', '.').toDouble(&is_number);
        return is_number && std::abs(value) < 1e100 ? value : NAN;
    };
    if (line.score.contains("≈") || number(line.score) == 0) {
        return bad_input(
            QObject::tr(
                "%1: the score has lost its digits. Run JMH with a smaller time unit, or with -rf json.")
                .arg(at));
    }
    if (std::isnan(number(line.score))) {
        return bad_input(QObject::tr("%1: the score \"%2\" is not a number. Correct or remove that line.")
                             .arg(at, line.score.left(40)));
    }
    Dataset& dataset =
        datasets.emplace_back(named(line.benchmark, line.parameters, line.mode, line.unit, at));
    dataset.moments =
        moments_from(line.count.isEmpty() ? 1 : number(line.count), number(line.score), number(line.error));
    if (dataset.mode == "sample") {
        dataset.warnings << QObject::tr(
            "In sample mode Cnt counts calls, not iterations, so these intervals may be far off. Compare the "
            "JSON, which has the iterations.");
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
            cell("benchmark"), cell("mode"), cell("samples"),       cell("score"), cell("score.error.*"),
            cell("unit"),      {},           lines_above + row.line};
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

Result<Datasets> read_table(const QString& text, const QString& place) {
    static const QRegularExpression row(
        R"(^\s*(\S.*?)\s+(thrpt|avgt|sample|ss)\s+(?:(\d+)\s+)?(≈\s*\S+|\S+)\s+(?:(?:±|\+/?-|\?)\s*(\S+)\s+)?(\S+)\s*$)");
    static const QRegularExpression spaces(R"(\s+)");
    QStringList names;
    bool in_table = false;
    Datasets datasets;
    qint64 number = 0;
    for (const QString& words : text.split('\n')) {
        ++number;
        const auto parts = words.size() < 2000 ? row.match(words) : QRegularExpressionMatch();
        if (header_line().match(words).hasMatch()) {
            in_table = true;
            names = words.split(spaces)
                        .filter(QRegularExpression(R"(^\(.*\)$)"))
                        .replaceInStrings(QRegularExpression("[()]"), {});
        } else if (in_table && parts.hasMatch()) {
            QStringList front = parts.captured(1).split(spaces);
            JmhLine line{{},
                         parts.captured(2),
                         parts.captured(3),
                         parts.captured(4),
                         parts.captured(5),
                         parts.captured(6),
                         {},
                         number};
            for (qsizetype i = names.size(); i-- > 0 && front.size() > 1;) {
                if (const QString value = front.takeLast(); value != "N/A") {
                    line.parameters.prepend(names[i] + '=' + value);
                }
            }
            line.benchmark = front.join(' ');
            if (const auto added = add_line(line, place, datasets); !added) {
                return failure_of(added);
            }
        } else if (in_table && words.contains(QRegularExpression(R"(\s(thrpt|avgt|sample|ss)\s)"))) {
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
