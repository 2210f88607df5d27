#include "ui/kit/widgets.h"

#include "ui/kit/theme.h"

#include <QAction>
#include <QDialogButtonBox>
#include <QMessageBox>
#include <QPainter>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QSettings>
#include <QStackedWidget>
#include <QStyle>
#include <QTabWidget>
#include <QTimer>

namespace kneepoint {
namespace {

/// Asks for only three lines and expands into any spare room, so that a form with several need not scroll.
class TextBox final : public QPlainTextEdit {
    QSize sizeHint() const override { return {200, 68}; }
};

class LineLabel final : public QLabel {
    QSize minimumSizeHint() const override { return {1, QLabel::minimumSizeHint().height()}; }

    void paintEvent(QPaintEvent* /*event*/) override {
        const QRect place = contentsRect().adjusted(std::max(0, indent()), 0, 0, 0);
        QPainter(this).drawText(place, static_cast<int>(alignment()),
                                fontMetrics().elidedText(text(), Qt::ElideRight, place.width() + 1));
    }
};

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

QLabel* make_line_label(const char* role) {
    auto* label = new LineLabel;
    label->setTextFormat(Qt::PlainText);
    label->setProperty("role", role);
    label->setProperty("elides", true);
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

QPushButton* make_link(const char* name, const QString& text, const QString& tip) {
    QPushButton* link = make_button(name, text, tip);
    set_role(*link, "link");
    return link;
}

QAction* make_view_switch(const char* name, const QString& text, const QKeySequence& key, QWidget& part) {
    auto* action = new QAction(text, part.parentWidget());
    action->setObjectName(name);
    action->setShortcut(key);
    action->setCheckable(true);
    action->setChecked(true);
    const QString setting = QString("window/") + name;
    QObject::connect(action, &QAction::toggled, &part, [&part, setting](bool shown) {
        part.setVisible(shown);
        QSettings().setValue(setting, shown);
    });
    action->setChecked(QSettings().value(setting, true).toBool());
    return action;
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
    // The area scrolls to follow the focus among its children, and is not a tab stop itself.
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidget(content);
    return scroller;
}

void turn_to(QWidget& widget) {
    for (QWidget* inner = &widget; QWidget* outer = inner->parentWidget(); inner = outer) {
        if (auto* tabs = qobject_cast<QTabWidget*>(outer->parentWidget());
            tabs != nullptr && tabs->indexOf(inner) >= 0) {
            tabs->setCurrentWidget(inner);
        } else if (auto* stack = qobject_cast<QStackedWidget*>(outer)) {
            stack->setCurrentWidget(inner);
        }
    }
}

void reveal(QWidget& widget) {
    turn_to(widget);
    widget.setFocus();
    for (QWidget* outer = widget.parentWidget(); outer != nullptr; outer = outer->parentWidget()) {
        if (auto* scroller = qobject_cast<QScrollArea*>(outer)) {
            // The widget has its position only after the next layout.
            QTimer::singleShot(50, &widget, [scroller, &widget] { scroller->ensureWidgetVisible(&widget); });
        }
    }
}

QWidget* first_field_in(QWidget& page) {
    const QWidgetList inner = page.findChildren<QWidget*>();
    const auto first = std::ranges::find_if(inner, [](const QWidget* each) {
        return each->isVisible() && each->isEnabled() && (each->focusPolicy() & Qt::TabFocus) != 0;
    });
    return first == inner.end() ? nullptr : *first;
}

QWidget* make_holder(QLayout* content) {
    auto* widget = new QWidget;
    widget->setLayout(content);
    return widget;
}

QString as_menu_text(const QString& text) {
    constexpr int longest = 60;
    const QString line = text.simplified();
    QString shown = line.size() > longest ? line.left(longest) + "…" : line;
    return shown.replace('&', "&&");
}

QBoxLayout* row(std::initializer_list<LayoutItem> items, int spacing) {
    return box(QBoxLayout::LeftToRight, items, spacing);
}

QBoxLayout* column(std::initializer_list<LayoutItem> items, int spacing) {
    return box(QBoxLayout::TopToBottom, items, spacing);
}

void tell(QWidget* parent, const QString& title, const QString& message) {
    auto* dialog = new QMessageBox(QMessageBox::Warning, title, message, QMessageBox::Ok, parent);
    dialog->setTextFormat(Qt::PlainText);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

bool confirm(QWidget* parent, const QString& question, const QString& detail, const QString& action) {
    constexpr int most_lines = 24;
    const qsizetype more_lines = detail.count('\n') + 1 - most_lines;
    QMessageBox dialog(QMessageBox::Question, "Kneepoint",
                       question + "\n\n" + detail.section('\n', 0, most_lines - 1), QMessageBox::Cancel,
                       parent);
    if (more_lines > 0) {
        dialog.setInformativeText(QObject::tr("There are %1 more lines under Show Details.").arg(more_lines));
        dialog.setDetailedText(detail);
    }
    dialog.setTextFormat(Qt::PlainText);
    const QAbstractButton* accept = dialog.addButton(action, QMessageBox::AcceptRole);
    dialog.setDefaultButton(QMessageBox::Cancel);
    dialog.exec();
    return dialog.clickedButton() == accept;
}

QPlainTextEdit* make_text_box(const char* name, const QString& accessible_name, const QString& placeholder) {
    auto* box = named(new TextBox, name, accessible_name);
    box->setFont(fixed_font());
    box->setPlaceholderText(placeholder);
    box->setTabChangesFocus(true);
    return box;
}

} // namespace kneepoint
