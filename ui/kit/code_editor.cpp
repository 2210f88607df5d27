#include "ui/kit/code_editor.h"

#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"

#include <QPainter>
#include <QRegularExpression>
#include <QSyntaxHighlighter>
#include <QTextBlock>

namespace kneepoint {
namespace {

class Highlighter final : public QSyntaxHighlighter {
public:
    Highlighter(QTextDocument* document, CodeEditor::Language language)
        : QSyntaxHighlighter(document), language_(language) {}

private:
    void highlightBlock(const QString& line) override {
        // The groups are in the order of `inks`.
        static const QRegularExpression data(
            R"re(("(?:[^"\\]|\\.)*+"(?=\s*:)|</?[\w:-]+>?)|("(?:[^"\\]|\\.)*+")|((?<![\w.])-?\d[\d.]*+(?!\w)|\b(?:true|false|null)\b))re");
        static const QRegularExpression script(
            R"re(\b(const|let|var|if|else|for|of|while|do|return|function|new|typeof|try|catch|throw|break|continue)\b|)re"
            R"re(("(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|`[^`]*+`?)|(\b(?:\d[\d.]*|true|false|null|undefined)\b)|(//.*|/\*.*?(?:\*/|$)))re");
        static const QRegularExpression placeholder(R"((?<!\$)\$\{[^}]*+\})");
        constexpr std::array inks{colour::blue, colour::good, colour::amber, colour::faint};
        constexpr int longest = 10'000;
        const QString start = line.left(longest);
        for (const auto& match :
             (language_ == CodeEditor::Language::Data ? data : script).globalMatch(start)) {
            paint(match, inks.at(match.lastCapturedIndex() - 1));
        }
        for (const auto& match : placeholder.globalMatch(start)) {
            paint(match, colour::purple);
        }
    }

    void paint(const QRegularExpressionMatch& match, const QColor& ink) {
        setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()), ink);
    }

    CodeEditor::Language language_;
};

} // namespace

class CodeEditor::Gutter final : public QWidget {
public:
    explicit Gutter(CodeEditor& editor) : QWidget(&editor), editor_(editor) {}

private:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setFont(editor_.font());
        painter.setPen(colour::faint);
        for (QTextBlock block = editor_.firstVisibleBlock(); block.isValid(); block = block.next()) {
            const double top = editor_.blockBoundingGeometry(block).translated(editor_.contentOffset()).top();
            if (top > height()) {
                break;
            }
            painter.drawText(QRectF(0, top, width() - 8, height()), Qt::AlignRight,
                             QString::number(block.blockNumber() + 1));
        }
    }

    CodeEditor& editor_;
};

CodeEditor::CodeEditor(const char* name, const QString& accessible_name, Language language)
    : gutter_(new Gutter(*this)) {
    named(this, name, accessible_name);
    setFont(fixed_font());
    setTabChangesFocus(true);
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    new Highlighter(document(), language);
    connect(this, &QPlainTextEdit::updateRequest, gutter_, qOverload<>(&QWidget::update));
    connect(document(), &QTextDocument::blockCountChanged, this, &CodeEditor::fit_gutter);
    fit_gutter();
}

QString CodeEditor::code() const {
    return document()
        ->toRawText()
        .replace(QChar::ParagraphSeparator, '\n')
        .replace(QChar::LineSeparator, '\n');
}

void CodeEditor::fit_gutter() {
    const int width = fontMetrics().horizontalAdvance(QString::number(std::max(10, blockCount()))) + 8;
    setViewportMargins(width, 0, 0, 0);
    gutter_->setGeometry(contentsRect().left(), contentsRect().top(), width, contentsRect().height());
}

bool CodeEditor::event(QEvent* event) {
    if (event->type() == QEvent::StyleChange) {
        const QSignalBlocker quiet(this);
        for (QSyntaxHighlighter* highlighter : document()->findChildren<QSyntaxHighlighter*>()) {
            highlighter->rehighlight();
        }
    }
    // With nothing of its own to undo, it leaves the key to the window.
    const auto* key = event->type() == QEvent::ShortcutOverride ? static_cast<QKeyEvent*>(event) : nullptr;
    const bool is_for_window =
        key != nullptr && ((key->matches(QKeySequence::Undo) && !document()->isUndoAvailable()) ||
                           (key->matches(QKeySequence::Redo) && !document()->isRedoAvailable()));
    return !is_for_window && QPlainTextEdit::event(event);
}

void CodeEditor::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    fit_gutter();
}

void CodeEditor::keyPressEvent(QKeyEvent* event) {
    if (isReadOnly() || !event->matches(QKeySequence::InsertParagraphSeparator)) {
        QPlainTextEdit::keyPressEvent(event);
        return;
    }
    static const QRegularExpression indent(R"(^[ \t]*)");
    insertPlainText(
        '\n' + indent.match(textCursor().block().text().left(textCursor().positionInBlock())).captured());
    ensureCursorVisible();
}

} // namespace kneepoint
