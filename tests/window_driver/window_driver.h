#pragma once

#include "ui/shell/main_window.h"
#include "ui/state/workspace.h"

#include <QTemporaryDir>
#include <QTest>

namespace kneepoint::test {

/// A main window with a history and settings of its own, worked by mouse and keys.
class WindowDriver {
public:
    WindowDriver();

    /// Closes the window, and opens a new one on the same history.
    void restart();
    MainWindow& window() { return *window_; }
    Workspace& workspace() { return window_->workspace(); }
    const Plan& plan() { return workspace().document().plan(); }
    QString file(const QString& name) const { return home_.filePath(name); }

    template <typename Widget = QWidget>
    Widget* find(const char* name) {
        auto* widget = window_->findChild<Widget*>(name);
        if (widget == nullptr) {
            qFatal("The window has no %s.", name);
        }
        return widget;
    }

    QString text_of(const char* name) { return find(name)->property("text").toString(); }
    void click(const char* name);
    /// Replaces a field's text, and leaves it with Tab.
    void type(const char* name, const QString& text);
    void press(QKeyCombination keys);
    /// Chooses an entry of the Export menu by the starts of its texts, and saves to `path`, if there is one.
    void export_to(const QStringList& entries, const QString& path = {});

    /// In the profile editor.
    QPoint pixel_of(Point point);
    void mouse_down(Point point, Qt::KeyboardModifiers modifiers = {});
    void mouse_to(Point point, Qt::KeyboardModifiers modifiers = {});
    void mouse_up();
    void drag(Point from, Point to, Qt::KeyboardModifiers modifiers = {});

    bool wait_until_idle();

private:
    QTemporaryDir home_;
    std::unique_ptr<MainWindow> window_;
    QPoint mouse_;
};

/// Works the next modal dialog once it opens.
void on_dialog(const std::function<void(QWidget&)>& act);
/// Clicks the button of the next dialog whose text holds `words`. `shown` gets the dialog's text.
void answer_dialog(const QString& words, QString* shown = nullptr);
void type_in_dialog(const QString& text);

} // namespace kneepoint::test
