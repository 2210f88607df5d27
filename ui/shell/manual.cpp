#include "ui/shell/manual.h"

#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"

#include <QFile>
#include <QListWidget>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

#include <numeric>

namespace kneepoint {
namespace {

constexpr int picture_width = 720;

class PageView final : public QTextBrowser {
    QVariant loadResource(int type, const QUrl& name) override {
        if (type != QTextDocument::ImageResource) {
            return QTextBrowser::loadResource(type, name);
        }
        QImage picture =
            QImage(":/docs/" + name.path().section('/', -2))
                .scaledToWidth(qRound(picture_width * devicePixelRatioF()), Qt::SmoothTransformation);
        picture.setDevicePixelRatio(devicePixelRatioF());
        return picture;
    }
};

/// Sizes columns by their total text. Qt would give a column with one long cell as much room as a full one.
QList<QTextLength> column_widths(const QTextTable& table) {
    QList<double> weights(table.columns(), 0);
    for (int column = 0; column < table.columns(); ++column) {
        for (int line = 0; line < table.rows(); ++line) {
            const QTextTableCell cell = table.cellAt(line, column);
            weights[column] += 10 + cell.lastPosition() - cell.firstPosition();
        }
    }
    const double total = std::reduce(weights.begin(), weights.end());
    QList<QTextLength> widths;
    std::ranges::transform(weights, std::back_inserter(widths), [total](double weight) {
        return QTextLength(QTextLength::PercentageLength, 100 * weight / total);
    });
    return widths;
}

/// Fixes Qt's rendering of Markdown, which gives headings no anchors or margins, and tables heavy borders.
void polish_page(QTextDocument& page) {
    static const QRegularExpression punctuation(R"([^\w -])");
    for (QTextBlock block = page.begin(); block.isValid(); block = block.next()) {
        QTextCursor cursor(block);
        QTextBlockFormat format = block.blockFormat();
        format.setNonBreakableLines(false);
        if (cursor.currentTable() == nullptr && !format.hasProperty(QTextFormat::BlockCodeLanguage)) {
            format.setTopMargin(8);
            format.setBottomMargin(8);
        }
        if (format.headingLevel() > 0) {
            format.setTopMargin(block == page.begin() ? 0 : 20);
            QTextCharFormat anchor;
            anchor.setAnchor(true);
            anchor.setAnchorNames({block.text().toLower().remove(punctuation).replace(' ', '-')});
            cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
            cursor.mergeCharFormat(anchor);
        }
        cursor.setBlockFormat(format);
    }
    for (QTextFrame* frame : page.rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setBorderCollapse(true);
            format.setBorderBrush(colour::faint.now());
            format.setCellPadding(5);
            format.setTopMargin(8);
            format.setBottomMargin(10);
            format.setColumnWidthConstraints(column_widths(*table));
            table->setFormat(format);
        }
    }
}

} // namespace

Manual::Manual(QWidget* parent)
    : QDialog(parent), pages_(named(new QListWidget, "manual_pages", tr("Pages"))),
      text_(named(new PageView, "manual_text", tr("Manual"))) {
    setWindowTitle(tr("Kneepoint's manual"));
    text_->setOpenLinks(false);
    text_->document()->setDocumentMargin(16);
    text_->setFont(sized_font(14));
    pages_->setFixedWidth(210);
    pages_->setSpacing(2);

    // The README's table is the list of contents.
    QFile readme(":/README.md");
    readme.open(QIODevice::ReadOnly);
    static const QRegularExpression entry(R"(\[([^\]]+)\]\(docs/([\w-]+\.md)\))");
    const QString contents = QString::fromUtf8(readme.readAll()).section("## Manual", 1);
    for (const auto& match : entry.globalMatch(contents)) {
        (new QListWidgetItem(match.captured(1), pages_))->setData(Qt::UserRole, match.captured(2));
    }

    connect(pages_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
        text_->setSource(QUrl("qrc:/docs/" + item->data(Qt::UserRole).toString()));
        polish_page(*text_->document());
        text_->verticalScrollBar()->setValue(0);
    });
    connect(text_, &QTextBrowser::anchorClicked, this, &Manual::show_page);
    setLayout(row({pages_, {text_, 1}}));
    layout()->setContentsMargins(10, 10, 10, 10);
    resize(picture_width + 300, 640);
}

void Manual::show_page(const QUrl& link) {
    for (int i = 0; i < pages_->count(); ++i) {
        if (pages_->item(i)->data(Qt::UserRole) == link.fileName()) {
            pages_->setCurrentRow(i);
        }
    }
    show();
    activateWindow();
    text_->scrollToAnchor(link.fragment());
}

} // namespace kneepoint
