#include "ui/kit/number_box.h"

#include "core/base/format.h"
#include "core/base/quantities.h"
#include "ui/kit/typed_numbers.h"
#include "ui/kit/widgets.h"

#include <QApplication>
#include <QTimer>
#include <QToolTip>
#include <QWheelEvent>

#include <cmath>

namespace kneepoint {

NumberBox::NumberBox(double least, double most, int decimals, const QString& unit) {
    setDecimals(decimals);
    setRange(least, most);
    setSuffix(unit.isEmpty() ? unit : ' ' + unit);
    setButtonSymbols(NoButtons);
    setKeyboardTracking(false);
    setAlignment(Qt::AlignRight);
    setFocusPolicy(Qt::StrongFocus);
    setStepType(AdaptiveDecimalStepType);
}

void NumberBox::allow_none(const QString& text) {
    setMinimum(0);
    setSpecialValueText(text);
}

std::optional<double> NumberBox::optional_value() const {
    return value() > 0 ? std::optional(value()) : std::nullopt;
}

void NumberBox::show_value(std::optional<double> number) {
    const QSignalBlocker quiet(this);
    if (value() != number.value_or(0)) {
        setValue(number.value_or(0));
    }
    updateGeometry();
}

QSize NumberBox::sizeHint() const {
    const QString digits = textFromValue(value()).rightJustified(5, '0');
    return {fontMetrics().horizontalAdvance(digits + suffix()) + 18, QDoubleSpinBox::sizeHint().height()};
}

QString NumberBox::textFromValue(double number) const {
    QLocale plain = locale();
    plain.setNumberOptions(QLocale::OmitGroupSeparator);
    return plain.toString(number, 'f', QLocale::FloatingPointShortest);
}

std::optional<double> NumberBox::read(QString input) const {
    const bool is_time = suffix() == ' ' + tr("s");
    input = (input.endsWith(suffix()) ? input.chopped(suffix().size()) : input).trimmed();
    if (!specialValueText().isEmpty() && (input.isEmpty() || input == specialValueText())) {
        return minimum();
    }
    bool is_number = false;
    const double plain = locale().toDouble(input, &is_number);
    input = with_decimal_point(input).value_or(QString());
    // Put back the box's suffix, which ends a time such as "1 min 30 s".
    const QString time = input.isEmpty() || input.back().isLetter() ? input : input + 's';
    const auto number = is_number ? plain : is_time ? parse_duration(time) : parse_quantity(input);
    const bool fits = number && *number >= minimum() && *number <= maximum() &&
                      (decimals() > 0 || *number == std::floor(*number));
    return fits ? std::optional(QString::number(*number, 'f', decimals()).toDouble()) : std::nullopt;
}

double NumberBox::valueFromText(const QString& input) const {
    return read(input).value_or(value());
}

QValidator::State NumberBox::validate(QString& input, int& /*position*/) const {
    return read(input) ? QValidator::Acceptable : QValidator::Intermediate;
}

void NumberBox::fixup(QString& input) const {
    const QString cure = decimals() > 0 ? tr("\"%1\" was not taken. Type a number from %2 to %3, as in %4.")
                                        : tr("\"%1\" was not taken. Type a whole number from %2 to %3.");
    const QString tip =
        as_html(cure.arg(input, format_number(minimum()), format_number(maximum()), format_number(12.5)));
    // Delay the tooltip, or the click or change of focus that ended the typing would hide it at once.
    QTimer::singleShot(250, this, [this, tip] { QToolTip::showText(mapToGlobal(rect().bottomLeft()), tip); });
}

void NumberBox::focusInEvent(QFocusEvent* event) {
    QDoubleSpinBox::focusInEvent(event);
    // Select all after the click that gave the focus, so that typing replaces the number.
    QTimer::singleShot(0, this, &QDoubleSpinBox::selectAll);
}

/// Scrolling a page must not change the numbers that pass under the mouse.
void NumberBox::wheelEvent(QWheelEvent* event) {
    hasFocus() ? QDoubleSpinBox::wheelEvent(event) : event->ignore();
}

void finish_typing() {
    if (auto* box = qobject_cast<QAbstractSpinBox*>(QApplication::focusWidget())) {
        box->interpretText();
    }
}

} // namespace kneepoint
