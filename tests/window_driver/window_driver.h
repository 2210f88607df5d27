#pragma once

#include "ui/shell/main_window.h"
#include "ui/state/workspace.h"

#include <QAbstractItemView>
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

    /// Several pages may have a widget of one name. The one that is showing is preferred.
    template <typename Widget = QWidget>
    Widget* find(const char* name) {
        const QList<Widget*> all = window_->findChildren<Widget*>(name);
        if (all.isEmpty()) {
            qFatal("The window has no %s.", name);
        }
        const auto shown = std::ranges::find(all, true, &Widget::isVisible);
        return shown != all.end() ? *shown : all.front();
    }
    /// What a card on the Overview says, such as `capacity_answer`.
    QString answer(const char* name) { return find(name)->accessibleName(); }
    QString text_of(const char* name) { return find(name)->property("text").toString(); }
    /// Clicks the tabs of these titles, in turn, such as "Design", "Requests" and "Body".
    void go_to(const QStringList& titles);
    void click(const char* name);
    void click(QWidget& widget, QPoint place, Qt::MouseButton button = Qt::LeftButton,
               Qt::KeyboardModifiers modifiers = {});
    /// Clicks the first row of a list or a tree whose text holds `words`.
    void click_row(const char* view, const QString& words, Qt::MouseButton button = Qt::LeftButton,
                   Qt::KeyboardModifiers modifiers = {});
    /// Opens a combo box, and clicks the option that starts so.
    void choose(const char* name, const QString& option);
    /// Types into the widget that has the focus.
    void write(const QString& text);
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
    void activate();

    QTemporaryDir home_;
    std::unique_ptr<MainWindow> window_;
    QPoint mouse_;
};

/// One layout asks for the next, each on its own turn of the loop.
void let_layouts_settle();
/// The first row, at any depth, whose text holds `words`.
QModelIndex row_with(const QAbstractItemView& view, const QString& words);
/// Takes the entry whose text starts so, from the next menu that opens: with its key if one is given, and
/// else by a click.
void take_from_menu(const QString& start, std::optional<Qt::Key> key = {});
/// Works the next modal dialog once it opens.
void on_dialog(const std::function<void(QWidget&)>& act);
/// Clicks the button of the next dialog whose text holds `words`. `shown` gets the dialog's text.
void answer_dialog(const QString& words, QString* shown = nullptr);
void type_in_dialog(const QString& text);

} // namespace kneepoint::test
