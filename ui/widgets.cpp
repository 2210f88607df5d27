#include "ui/widgets.h"

#include "core/base/format.h"

#include <QApplication>
#include <QDialogButtonBox>
#include <QMessageBox>
#include <QScrollArea>
#include <QStyle>
#include <QTimer>
#include <QToolTip>

namespace kneepoint {
namespace {

QBoxLayout* box(QBoxLayout::Direction direction, std::initializer_list<LayoutItem> items, int spacing) {
    auto* layout = new QBoxLayout(direction);
    layout->setContentsMargins({});
    layout->setSpacing(spacing);
    for (const LayoutItem& item : items) {
        if (const auto* widget = std::get_if<QWidget*>(&item.content)) {
            layout->addWidget(*widget, item.stretch);
        } else if (const auto* inner = std::get_if<QLayout*>(&item.content)) {
            layout->addLayout(*inner, item.stretch);
        } else if (const auto* gap = std::get_if<int>(&item.content)) {
            layout->addSpacing(*gap);
        } else {
            layout->addStretch(1);
        }
    }
    return layout;
}

} // namespace

void set_role(QWidget& widget, const char* role) {
    if (widget.property("role").toString() != role) {
        widget.setProperty("role", role);
        widget.style()->unpolish(&widget);
        widget.style()->polish(&widget);
        widget.update();
    }
}

QLabel* make_label(const QString& text, const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setProperty("role", role);
    label->setText(text);
    return label;
}

QLabel* make_paragraph(const QString& text, const char* role) {
    QLabel* label = make_label(text, role);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setMinimumWidth(1);
    return label;
}

void show_text(QLabel& label, const QString& text) {
    label.setText(text);
    label.setVisible(!text.isEmpty());
}

QString as_html(const QString& text) {
    return "<p>" + text.toHtmlEscaped().replace('\n', "<br>") + "</p>";
}

QPushButton* make_button(const char* name, const QString& text, const QString& tip) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setToolTip(tip);
    return button;
}

QFrame* make_card(QLayout* content, QMargins margins) {
    auto* card = new QFrame;
    card->setProperty("role", "card");
    content->setContentsMargins(margins);
    card->setLayout(content);
    return card;
}

QWidget* make_dialog_buttons(QDialog& dialog, const QString& action) {
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* accept = buttons->addButton(action, QDialogButtonBox::AcceptRole);
    set_role(*accept, "primary");
    accept->setDefault(true);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    return buttons;
}

QWidget* make_scroller(QWidget* content) {
    auto* scroller = new QScrollArea;
    scroller->setWidgetResizable(true);
    scroller->setWidget(content);
    return scroller;
}

QBoxLayout* row(std::initializer_list<LayoutItem> items, int spacing) {
    return box(QBoxLayout::LeftToRight, items, spacing);
}

QBoxLayout* column(std::initializer_list<LayoutItem> items, int spacing) {
    return box(QBoxLayout::TopToBottom, items, spacing);
}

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
}

QSize NumberBox::sizeHint() const {
    return {fontMetrics().horizontalAdvance("00000" + suffix()) + 16, QDoubleSpinBox::sizeHint().height()};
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
    // The box's own "s" ends a time such as "1 min 30 s".
    const QString time = input.isEmpty() || input.back().isLetter() ? input : input + 's';
    const auto number = is_number                                     ? plain
                        : is_time                                     ? parse_duration(time)
                        : !input.isEmpty() && input.back().isLetter() ? parse_quantity(input)
                                                                      : std::nullopt;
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
    QToolTip::showText(
        mapToGlobal(rect().bottomLeft()),
        as_html(cure.arg(input, format_number(minimum()), format_number(maximum()), format_number(12.5))));
}

void NumberBox::focusInEvent(QFocusEvent* event) {
    QDoubleSpinBox::focusInEvent(event);
    // After the click that gave the focus, so that typing replaces the number.
    QTimer::singleShot(0, this, &QDoubleSpinBox::selectAll);
}

void finish_typing() {
    if (auto* box = qobject_cast<QAbstractSpinBox*>(QApplication::focusWidget())) {
        box->interpretText();
    }
}

void tell(QWidget* parent, const QString& title, const QString& message) {
    auto* dialog = new QMessageBox(QMessageBox::Warning, title, message, QMessageBox::Ok, parent);
    dialog->setTextFormat(Qt::PlainText);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

bool confirm(QWidget* parent, const QString& question, const QString& detail, const QString& action) {
    QMessageBox dialog(QMessageBox::Question, "Kneepoint", question + "\n\n" + detail, QMessageBox::Cancel,
                       parent);
    dialog.setTextFormat(Qt::PlainText);
    const QAbstractButton* accept = dialog.addButton(action, QMessageBox::AcceptRole);
    dialog.setDefaultButton(QMessageBox::Cancel);
    dialog.exec();
    return dialog.clickedButton() == accept;
}

} // namespace kneepoint
