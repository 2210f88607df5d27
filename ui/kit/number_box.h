#pragma once

#include <QDoubleSpinBox>

#include <optional>

namespace kneepoint {

/// A number field without trailing zeros, which signals only when the user has finished typing. It accepts
/// every key and then rejects invalid text as a whole, saying why: dropping the comma of 400,5 would make it
/// 4005.
class NumberBox : public QDoubleSpinBox {
public:
    NumberBox(double least, double most, int decimals, const QString& unit = {});

    /// Lets the box be empty or 0, which then reads as `text`.
    void allow_none(const QString& text);
    std::optional<double> optional_value() const;
    void show_value(std::optional<double> number);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return sizeHint(); }

private:
    QString textFromValue(double number) const override;
    double valueFromText(const QString& input) const override;
    QValidator::State validate(QString& input, int& position) const override;
    void fixup(QString& input) const override;
    std::optional<double> read(QString input) const;
    void focusInEvent(QFocusEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
};

/// Commits a number that is being typed. A shortcut does not move the focus, so it would otherwise be
/// ignored.
void finish_typing();

} // namespace kneepoint
