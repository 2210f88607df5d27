#pragma once

#include <QBoxLayout>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QPushButton>

#include <optional>
#include <variant>

namespace kneepoint {

/// Chooses one of the style sheet's looks.
void set_role(QWidget& widget, const char* role);

/// It never reads its text as HTML.
QLabel* make_label(const QString& text = {}, const char* role = "");
/// A label that wraps, and whose text can be selected.
QLabel* make_paragraph(const QString& text = {}, const char* role = "muted");
/// Shows `text`, or hides the label where there is none.
void show_text(QLabel& label, const QString& text);
/// For tooltips and dialogs that would read plain text as HTML.
QString as_html(const QString& text);

QPushButton* make_button(const char* name, const QString& text, const QString& tip = {});
QFrame* make_card(QLayout* content, QMargins margins = {14, 10, 14, 10});

/// Cancel, and `action` as the default, which accepts the dialog.
QWidget* make_dialog_buttons(QDialog& dialog, const QString& action);

/// `content` fills it, and scrolls where it does not fit.
QWidget* make_scroller(QWidget* content);

/// Names a widget for tests and for screen readers.
template <typename Widget>
Widget* named(Widget* widget, const char* name, const QString& accessible_name) {
    widget->setObjectName(name);
    widget->setAccessibleName(accessible_name);
    return widget;
}

struct Spacer {};

struct LayoutItem {
    /// A number is a gap, in pixels.
    std::variant<QWidget*, QLayout*, Spacer, int> content;
    int stretch = 0;

    template <typename Content>
    LayoutItem(Content item, int share = 0) : content(item), stretch(share) {}
};

QBoxLayout* row(std::initializer_list<LayoutItem> items, int spacing = 8);
QBoxLayout* column(std::initializer_list<LayoutItem> items, int spacing = 8);

/// A number without trailing zeros. It signals only what the user has finished entering. It takes every key
/// and then refuses the whole, saying why, since dropping the comma of 400,5 would make it 4005.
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
};

/// A shortcut does not move the focus, so a number that is being typed would otherwise not count.
void finish_typing();

/// A warning box that shows `message` as plain text.
void tell(QWidget* parent, const QString& title, const QString& message);
/// Whether the user chose `action` over Cancel.
bool confirm(QWidget* parent, const QString& question, const QString& detail, const QString& action);

} // namespace kneepoint
