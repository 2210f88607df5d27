#include "ui/kit/completion.h"

#include "ui/kit/widgets.h"

#include <QAbstractItemView>
#include <QCompleter>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QStringListModel>
#include <QTextBlock>

namespace kneepoint {
namespace {

class PlaceholderCompleter final : public QCompleter {
public:
    /// `replace` puts text in place of so many characters before the cursor.
    PlaceholderCompleter(QWidget& field, ValueNames names,
                         const std::function<void(int, const QString&)>& replace)
        : QCompleter(&field), names_(std::move(names)), list_(new QStringListModel(this)) {
        setModel(list_);
        setWidget(&field);
        setCaseSensitivity(Qt::CaseInsensitive);
        setMaxVisibleItems(10);

        connect(this, qOverload<const QString&>(&QCompleter::activated), this,
                [this, replace](const QString& name) {
                    replace(static_cast<int>(completionPrefix().size()), is_closed_ ? name : name + '}');
                });
    }

    void offer(const QString& before, const QString& after, QRect place) {
        static const QRegularExpression open(R"((?<!\$)\$\{(?:raw:)?([\w:.-]*)\z)");
        const auto match = open.match(before.right(200));
        // The list is made when it is first needed, since most fields never show it.
        if (!match.hasMatch() && list_->rowCount() == 0) {
            return;
        }
        popup()->setAccessibleName(QObject::tr("Values"));
        if (match.hasMatch() && !popup()->isVisible()) {
            list_->setStringList(names_());
        }
        is_closed_ = after.startsWith('}');
        setCompletionPrefix(match.captured(1));
        if (!match.hasMatch() || completionCount() == 0) {
            popup()->hide();
            return;
        }
        place.setWidth(240);
        complete(place);
        popup()->setCurrentIndex(completionModel()->index(0, 0));
    }

private:
    /// The field would otherwise take these keys first, for a new line or to move the focus.
    bool eventFilter(QObject* watched, QEvent* event) override {
        const int key = watched != widget() && event->type() == QEvent::KeyPress
                            ? static_cast<QKeyEvent*>(event)->key()
                            : 0;
        // A key that was typed quickly may still come here after the list has closed.
        if ((key != Qt::Key_Return && key != Qt::Key_Enter && key != Qt::Key_Tab) || !popup()->isVisible()) {
            return QCompleter::eventFilter(watched, event);
        }
        const QString name = popup()->currentIndex().data().toString();
        popup()->hide();
        emit activated(name);
        return true;
    }

    ValueNames names_;
    QStringListModel* list_;
    bool is_closed_ = false;
};

class PlanLine final : public QLineEdit {

    bool event(QEvent* event) override {
        const auto* key =
            event->type() == QEvent::ShortcutOverride ? static_cast<QKeyEvent*>(event) : nullptr;
        return (key == nullptr || (!key->matches(QKeySequence::Undo) && !key->matches(QKeySequence::Redo))) &&
               QLineEdit::event(event);
    }
};

} // namespace

void complete_placeholders(QLineEdit& field, const ValueNames& names) {
    auto* completer = new PlaceholderCompleter(field, names, [&field](int typed, const QString& text) {
        field.cursorBackward(true, typed);
        field.insert(text);
    });
    QObject::connect(&field, &QLineEdit::textEdited, completer, [&field, completer](const QString& text) {
        const int left = field.inputMethodQuery(Qt::ImCursorRectangle).toRect().left();
        completer->offer(text.left(field.cursorPosition()), text.mid(field.cursorPosition(), 1),
                         {left, 0, 1, field.height()});
    });
}

void complete_placeholders(QPlainTextEdit& field, const ValueNames& names) {
    auto* completer = new PlaceholderCompleter(field, names, [&field](int typed, const QString& text) {
        QTextCursor cursor = field.textCursor();
        cursor.movePosition(QTextCursor::Left, QTextCursor::KeepAnchor, typed);
        cursor.insertText(text);
    });
    QObject::connect(&field, &QPlainTextEdit::textChanged, completer, [&field, completer] {
        const QString line = field.textCursor().block().text();
        const int at = field.textCursor().positionInBlock();
        completer->offer(field.hasFocus() ? line.left(at) : QString(), line.mid(at, 1),
                         field.cursorRect().translated(field.viewport()->pos()));
    });
}

QLineEdit* make_plan_line(const char* name, const QString& accessible_name, const QString& placeholder) {
    auto* line = named(new PlanLine, name, accessible_name);
    line->setMaxLength(INT32_MAX);
    line->setPlaceholderText(placeholder);
    return line;
}

} // namespace kneepoint
