#include "ui/kit/typed_numbers.h"

#include "core/base/format.h"

#include <QRegularExpression>

namespace kneepoint {
namespace {

QString with_mark(QString text, const QString& old_mark, const QString& mark) {
    return text.replace(QRegularExpression(QRegularExpression::escape(old_mark) + R"((?=\d))"), mark);
}

} // namespace

QString with_local_mark(const QString& text) {
    return with_mark(text, ".", QLocale().decimalPoint());
}

Result<QString> with_decimal_point(const QString& text) {
    static const QRegularExpression grouped(R"((?<![\d.])[1-9]\d{0,2}\.\d{3}(?!\d))");
    if (const auto match = grouped.match(text); match.hasMatch() && QLocale().groupSeparator() == ".") {
        return bad_input(
            QObject::tr("The point of \"%1\" may mark decimals or thousands. Write %2 or %3.")
                .arg(match.captured(), with_local_mark(match.captured()), match.captured().remove('.')));
    }
    return with_mark(text, QLocale().decimalPoint(), ".");
}

Result<double> read_number(const QString& typed, const QString& unit) {
    const QString text = typed.trimmed();
    const QString digits =
        (text.endsWith(unit, Qt::CaseInsensitive) ? text.chopped(unit.size()) : text).trimmed();
    return with_decimal_point(digits).and_then([&](const QString& plain) -> Result<double> {
        bool is_number = false;
        const double local = QLocale().toDouble(digits, &is_number);
        const double number = is_number ? local : plain.toDouble(&is_number);
        if (!is_number || !std::isfinite(number)) {
            return bad_input(QObject::tr("\"%1\" is not a number. Type one such as %2.")
                                 .arg(text.left(40), (typed_number(12.5) + ' ' + unit).trimmed()));
        }
        return number;
    });
}

QString typed_number(double number) {
    return with_local_mark(plain_number(number, 9));
}

} // namespace kneepoint
