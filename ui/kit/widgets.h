#pragma once

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include <optional>
#include <variant>

class QDialog;

class QPlainTextEdit;

namespace kneepoint {

/// Chooses one of the style sheet's looks.
void set_role(QWidget& widget, const char* role);

/// A label that never interprets its text as HTML.
QLabel* make_label(const QString& text = {}, const char* role = "");
/// A label of one line, which ends in "…" where it has too little room.
QLabel* make_line_label(const char* role = "");
/// A label that wraps, and whose text can be selected.
QLabel* make_paragraph(const QString& text = {}, const char* role = "muted");
/// Shows `text`, or hides the label where there is none.
void show_text(QLabel& label, const QString& text);
/// For tooltips and dialogs that would read plain text as HTML.
QString as_html(const QString& text);

QPushButton* make_button(const char* name, const QString& text, const QString& tip = {});
/// A button that looks like a link.
QPushButton* make_link(const char* name, const QString& text, const QString& tip = {});
/// A menu entry that shows and hides `part`, and is remembered under `name`.
QAction* make_view_switch(const char* name, const QString& text, const QKeySequence& key, QWidget& part);
QFrame* make_card(QLayout* content, QMargins margins = {14, 10, 14, 10});

/// Cancel, and `action` as the default, which accepts the dialog.
QWidget* make_dialog_buttons(QDialog& dialog, const QString& action);

/// A scroll area that `content` fills. It scrolls only if `content` does not fit.
QWidget* make_scroller(QWidget* content);

/// Turns to the pages that hold the widget.
void turn_to(QWidget& widget);
/// Also scrolls to it, and gives it the focus.
void reveal(QWidget& widget);
/// The first widget within `page` that Tab reaches, or null.
QWidget* first_field_in(QWidget& page);
/// A widget that is only its layout.
QWidget* make_holder(QLayout* content);
/// Text for a menu or a button, where an ampersand would mark a key.
QString as_menu_text(const QString& text);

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

/// A warning box that shows `message` as plain text.
void tell(QWidget* parent, const QString& title, const QString& message);
/// Whether the user chose `action` over Cancel.
bool confirm(QWidget* parent, const QString& question, const QString& detail, const QString& action);

/// A multi-line field in a fixed font. Tab moves the focus on.
QPlainTextEdit* make_text_box(const char* name, const QString& accessible_name,
                              const QString& placeholder = {});

} // namespace kneepoint
