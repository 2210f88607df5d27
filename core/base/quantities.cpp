#include "core/base/quantities.h"

#include <QRegularExpression>

#include <cmath>

namespace kneepoint {

std::optional<double> parse_duration(const QString& text) {
    bool is_plain = false;
    if (const double seconds = text.toDouble(&is_plain); is_plain) {
        return seconds;
    }
    static const QRegularExpression form(
        QString(R"(^(?=.)(?:%1h)?(?:%1m(?:in)?)?(?:%1s)?(?:%1ms)?$)").arg(R"((\d+\.?\d*|\.\d+))"));
    static const QRegularExpression spaces_by_units(R"(\s+(?=[a-z])|(?<=[a-z])\s+|^\s+)");
    const auto parts = form.match(text.toLower().remove(spaces_by_units));
    const auto part = [&](int index) { return parts.captured(index).toDouble(); };
    return parts.hasMatch() ? std::optional(3600 * part(1) + 60 * part(2) + part(3) + part(4) / 1000)
                            : std::nullopt;
}

std::optional<double> parse_quantity(const QString& text) {
    // A bare "m" could be minutes typed in the wrong field, so mega needs "MB".
    static const QRegularExpression form(R"(^(.*?)\s*(?:(k|[mg](?=i?b))(i?))?b?$)");
    const auto parts = form.match(text.toLower());
    bool is_number = false;
    const double number = parts.captured(1).toDouble(&is_number);
    const qsizetype power = parts.captured(2).isEmpty() ? 0 : QString("kmg").indexOf(parts.captured(2)) + 1;
    return is_number ? std::optional(number * std::pow(parts.captured(3).isEmpty() ? 1000 : 1024, power))
                     : std::nullopt;
}

} // namespace kneepoint
