#include "ui/kit/typed_numbers.h"

#include <QLocale>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

QRegularExpression outside_names(const QString& pattern) {
    return QRegularExpression(R"([ \t]step[ \t].*(*SKIP)(*FAIL)|)" + pattern,
                              QRegularExpression::CaseInsensitiveOption);
}

QString with_mark(QString lines, const QString& old_mark, const QString& mark) {
    return lines.replace(outside_names(QRegularExpression::escape(old_mark) + R"((?=\d))"), mark);
}

} // namespace

QString with_local_mark(const QString& lines) {
    return with_mark(lines, ".", QLocale().decimalPoint());
}

Result<QString> with_decimal_point(const QString& lines) {
    static const QRegularExpression grouped = outside_names(R"((?<![\d.])[1-9]\d{0,2}\.\d{3}(?!\d))");
    if (const auto match = grouped.match(lines); match.hasMatch() && QLocale().groupSeparator() == ".") {
        return bad_input(
            QObject::tr("The point of \"%1\" may mark decimals or thousands. Write %2 or %3.")
                .arg(match.captured(), with_local_mark(match.captured()), match.captured().remove('.')));
    }
    return with_mark(lines, QLocale().decimalPoint(), ".");
}

} // namespace kneepoint
