#include "core/base/format.h"

#include <QObject>
#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace kneepoint {
namespace {

thread_local int fixed_locales = 0;

} // namespace

QLocale number_locale() {
    return fixed_locales > 0 ? FixedLocale::locale() : QLocale();
}

FixedLocale::FixedLocale() {
    ++fixed_locales;
}

FixedLocale::~FixedLocale() {
    --fixed_locales;
}

QString FixedLocale::localised(const QString& sentence) {
    static const QRegularExpression number(R"(\d+(,\d{3})*(\.\d+)?)");
    QString local;
    qsizetype done = 0;
    for (const auto& match : number.globalMatch(sentence)) {
        local += sentence.mid(done, match.capturedStart() - done) +
                 QLocale().toString(locale().toDouble(match.captured()), 'f', QLocale::FloatingPointShortest);
        done = match.capturedEnd();
    }
    return local + sentence.mid(done);
}

QString format_count(std::int64_t count) {
    return number_locale().toString(static_cast<qlonglong>(count));
}

QString format_number(double value) {
    if (value == 0) {
        return number_locale().toString(0);
    }
    const double power = std::isfinite(value) ? std::floor(std::log10(std::abs(value))) : 0;
    const int decimals = std::clamp(2 - static_cast<int>(power), 0, 9);
    return number_locale().toString(plain_number(value, decimals).toDouble(), 'f',
                                    QLocale::FloatingPointShortest);
}

QString format_multiple(double times) {
    return format_number(std::floor(100 * times) / 100);
}

QString format_signed(double value) {
    return (value > 0 ? "+" : "") + format_number(value);
}

QString format_percent(double fraction) {
    const double percent = fraction * 100;
    if (percent > 0 && percent < 0.1) {
        return "<" + format_number(0.1) + "%";
    }
    const double rounded = std::round(percent * 10) / 10;
    return format_number(percent < 100 ? std::min(rounded, 99.9) : rounded) + "%";
}

QString format_bytes(double bytes) {
    if (bytes < 10'000) {
        return QObject::tr("%1 bytes").arg(format_count(std::llround(bytes)));
    }
    return bytes < 999'500 ? QObject::tr("%1 kB").arg(format_number(bytes / 1e3))
                           : QObject::tr("%1 MB").arg(format_number(bytes / 1e6));
}

QString format_latency(double milliseconds) {
    return milliseconds >= 999.5 ? QObject::tr("%1 s").arg(format_number(milliseconds / 1000))
                                 : QObject::tr("%1 ms").arg(format_number(milliseconds));
}

QString format_duration(double seconds) {
    if (seconds < 120) {
        return QObject::tr("%1 s").arg(format_number(seconds));
    }
    const auto whole = std::llround(seconds);
    if (whole < 7200) {
        return whole % 60 == 0 ? QObject::tr("%1 min").arg(whole / 60)
                               : QObject::tr("%1 min %2 s").arg(whole / 60).arg(whole % 60);
    }
    const auto minutes = std::llround(seconds / 60);
    return minutes % 60 == 0 ? QObject::tr("%1 h").arg(minutes / 60)
                             : QObject::tr("%1 h %2 min").arg(minutes / 60).arg(minutes % 60);
}

double round_step(double value) {
    const double decade = std::pow(10, std::floor(std::log10(value)));
    const double digit = value / decade * (1 - 1e-12);
    return decade * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

QString plain_number(double value, int decimals) {
    QString text = QString::number(value, 'f', decimals);
    if (text.contains('.')) {
        while (text.endsWith('0')) {
            text.chop(1);
        }
        if (text.endsWith('.')) {
            text.chop(1);
        }
    }
    return text == "-0" ? "0" : text;
}

} // namespace kneepoint
