#include "core/import/jmx/jmx_times.h"

#include <QHash>
#include <QRegularExpression>

namespace kneepoint::jmx {

std::optional<QString> time_format_of(const QString& java_format) {
    static const QHash<QString, QString> named{
        {"", "ms"}, {"/1000", "unix"}, {"YMD", "yyyyMMdd"}, {"HMS", "HHmmss"}, {"YMDHMS", "yyyyMMdd-HHmmss"}};
    static const QHash<QString, QString> fields{
        {"y", "yyyy"},    {"YYYY", "yyyy"}, {"uuuu", "yyyy"},     {"YY", "yy"}, {"SSS", "zzz"},
        {"S", "zzz"},     {"SS", "zzz"},    {"SSSSSS", "zzz000"}, {"E", "ddd"}, {"EEE", "ddd"},
        {"EEEE", "dddd"}, {"a", "AP"},      {"X", "Z"},           {"XX", "Z"},  {"XXX", "Z"},
        {"Z", "+0000"},   {"z", "UTC"},     {"zzz", "UTC"}};
    static const QRegularExpression same(R"(^(?:yy|yyyy|M{1,4}|dd?|HH?|hh?|mm?|ss?|'.*'|[^A-Za-z]+)$)");
    static const QRegularExpression field(R"('[^']*'|([A-Za-z])\1*|[^A-Za-z']+|')");
    if (named.contains(java_format)) {
        return named[java_format];
    }
    if (java_format.startsWith('/') || java_format.contains('{') || java_format.contains('}')) {
        return std::nullopt;
    }
    QString format;
    for (const auto& match : field.globalMatch(java_format)) {
        if (!fields.contains(match.captured()) && !match.captured().contains(same)) {
            return std::nullopt;
        }
        format += fields.value(match.captured(), match.captured());
    }
    return format;
}

std::optional<QString> time_shift_of(const QString& duration) {
    static const QRegularExpression form(
        R"(^(?:([-+]?)P(?:([-+]?\d{1,5})D)?(?:T(?:([-+]?\d{1,6})H)?(?:([-+]?\d{1,8})M)?(?:([-+]?\d{1,9})S)?)?)?$)",
        QRegularExpression::CaseInsensitiveOption);
    const auto parts = form.match(duration.trimmed());
    const auto part = [&](int group) { return parts.captured(group).toLongLong(); };
    const qint64 shift_s =
        (parts.captured(1) == "-" ? -1 : 1) * (((part(2) * 24 + part(3)) * 60 + part(4)) * 60 + part(5));
    constexpr qint64 day_s = 86'400;
    const bool is_days = shift_s % day_s == 0;
    if (!parts.hasMatch() || (!is_days && std::abs(shift_s) >= 1'000'000'000)) {
        return std::nullopt;
    }
    return shift_s == 0 ? QString("")
                        : (shift_s > 0 ? "+" : "") + QString::number(is_days ? shift_s / day_s : shift_s) +
                              (is_days ? 'd' : 's');
}

} // namespace kneepoint::jmx
