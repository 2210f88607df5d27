#pragma once

#include <QPlainTextEdit>

namespace kneepoint {

/// Edits or shows JSON, markup and JavaScript, with colours and line numbers. Tab moves the focus on.
class CodeEditor : public QPlainTextEdit {
public:
    enum class Language { Data, Script };

    CodeEditor(const char* name, const QString& accessible_name, Language language);

    /// Unlike `toPlainText`, this keeps no-break spaces.
    QString code() const;
    QSize sizeHint() const override { return {200, 90}; }

private:
    class Gutter;

    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void fit_gutter();

    QWidget* gutter_;
};

} // namespace kneepoint
