#pragma once

#include <QDialog>

class QListWidget;
class QTextBrowser;

namespace kneepoint {

/// The pages of docs/, which are built into the program.
class Manual : public QDialog {
    Q_OBJECT

public:
    explicit Manual(QWidget* parent);

    /// As in a link between pages: "plans.md#secrets".
    void show_page(const QUrl& link);

private:
    QListWidget* pages_;
    QTextBrowser* text_;
};

} // namespace kneepoint
