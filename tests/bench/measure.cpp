#include "tests/bench/measure.h"

#include "core/base/format.h"
#include "core/stats/descriptive.h"
#include "tests/support/checks.h"

#include <QRegularExpression>
#include <QTemporaryFile>

namespace kneepoint::bench {

double Measured::figure(const char* pattern) const {
    return QRegularExpression(pattern).match(ended.output).captured(1).toDouble();
}

Measured measure(const QStringList& command) {
    QTemporaryFile usage;
    usage.open();
    QProcess process;
    process.start("/usr/bin/time", QStringList{"-q", "-f", "%U %S %M %e", "-o", usage.fileName()} + command);
    process.waitForFinished(-1);
    const QByteArrayList used = test::read_file(usage.fileName()).trimmed().split(' ');
    return {{process.exitCode(), process.readAllStandardOutput(), process.readAllStandardError()},
            1e6 * (used.value(0).toDouble() + used.value(1).toDouble()),
            used.value(2).toDouble() * 1024 / 1e6,
            used.value(3).toDouble()};
}

Measured measure_kneepoint(const QStringList& arguments) {
    return measure(test::program_path() + arguments << "--json");
}

double Rounds::median_of(const QString& name) const {
    return median(values_.at(name));
}

QString Rounds::spread(const QString& name, const QString& unit) const {
    const auto [least, most] = std::ranges::minmax(values_.at(name));
    return QString("%1%2 (%3 to %4)")
        .arg(format_number(median_of(name)), unit, format_number(least), format_number(most));
}

QString Rounds::ratio(const QString& name, const QString& other) const {
    std::vector<double> logs;
    std::ranges::transform(values_.at(name), values_.at(other), std::back_inserter(logs),
                           [](double own, double theirs) { return std::log(own / theirs); });
    const auto count = static_cast<double>(logs.size());
    const double half_width = t_factor(0.95, count - 1) * std::sqrt(variance(logs) / count);
    const auto at = [&](double offset) { return QString::number(std::exp(mean(logs) + offset), 'f', 2); };
    return QString("%1 × (%2 to %3)").arg(at(0), at(-half_width), at(half_width));
}

} // namespace kneepoint::bench
