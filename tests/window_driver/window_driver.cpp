#include "tests/window_driver/window_driver.h"

#include "tests/support/checks.h"
#include "tests/support/servers.h"
#include "ui/kit/theme.h"
#include "ui/profile/profile_editor.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QScrollArea>
#include <QSettings>
#include <QTabBar>
#include <QTimer>

namespace kneepoint::test {

WindowDriver::WindowDriver() {
    QCoreApplication::setOrganizationName("kneepoint");
    qputenv("XDG_DATA_HOME", home_.path().toUtf8());
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, home_.path());
    // Windows in other processes would share the usual one.
    QSettings().setValue("demo/port", free_port());
    if (qApp->styleSheet().isEmpty()) {
        apply_theme();
    }
    restart();
}

void WindowDriver::restart() {
    window_.reset();
    window_ = std::make_unique<MainWindow>();
    window_->workspace().experiments().fork_program = program_path().first();
    window_->resize(1440, 900);
    window_->show();
    if (!QTest::qWaitForWindowActive(window_.get())) {
        qFatal("The window did not open.");
    }
}

void WindowDriver::go_to(const QStringList& titles) {
    for (const QString& title : titles) {
        const auto click_tab = [&](QTabBar* bar) {
            for (int tab = 0; tab < bar->count() && bar->isVisible(); ++tab) {
                if (bar->tabText(tab).remove('&').startsWith(title)) {
                    click(*bar, bar->tabRect(tab).center());
                    return true;
                }
            }
            return false;
        };
        if (std::ranges::none_of(window_->findChildren<QTabBar*>(), click_tab)) {

            qFatal("The window shows no tab %s.", qPrintable(title));
        }
    }
}

void WindowDriver::click(QWidget& widget, QPoint place, Qt::MouseButton button,
                         Qt::KeyboardModifiers modifiers) {
    let_layouts_settle();
    if (!widget.isVisible()) {
        qFatal("%s is not showing.", qPrintable(widget.objectName()));
    }
    for (QWidget* outer = widget.parentWidget(); outer != nullptr; outer = outer->parentWidget()) {
        if (auto* scroller = qobject_cast<QScrollArea*>(outer)) {
            const QPoint within = widget.mapTo(scroller->widget(), place);
            scroller->ensureVisible(within.x(), within.y(), 10, 10);
        }
    }
    activate();
    // Through the window, so that a covered widget gets no click.
    QTest::mouseClick(window_->windowHandle(), button, modifiers, widget.mapTo(window_.get(), place));
    let_layouts_settle();
}

void WindowDriver::click(const char* name) {
    let_layouts_settle();
    QWidget* widget = find(name);
    click(*widget, {10, widget->height() / 2});
}

void WindowDriver::click_row(const char* view, const QString& words, Qt::MouseButton button,
                             Qt::KeyboardModifiers modifiers) {
    let_layouts_settle();
    auto* rows = find<QAbstractItemView>(view);
    const QModelIndex row = row_with(*rows, words);
    rows->scrollTo(row);
    click(*rows->viewport(), rows->visualRect(row).center(), button, modifiers);
}

void WindowDriver::choose(const char* name, const QString& option) {
    let_layouts_settle();
    auto* box = find<QComboBox>(name);
    click(*box, {box->width() - 10, box->height() / 2});
    QAbstractItemView* list = box->view();
    const QPoint place =
        list->visualRect(list->model()->index(box->findText(option, Qt::MatchStartsWith), 0)).center();
    // A list ignores a click that comes with no move of the mouse before it.
    QMouseEvent move(QEvent::MouseMove, place, list->viewport()->mapToGlobal(place), {}, {}, {});
    QApplication::sendEvent(list->viewport(), &move);
    QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, place);
    if (!box->currentText().startsWith(option)) {
        qFatal("%s did not take %s.", name, qPrintable(option));
    }
}

void WindowDriver::write(const QString& text) {
    activate();
    QTest::keyClicks(QApplication::focusWidget(), text);
}

void WindowDriver::activate() {
    QCoreApplication::processEvents();
    window_->activateWindow();
    // A window also counts as active while one of its closed menus has the focus.
    if (!QTest::qWaitFor([this] { return QGuiApplication::focusWindow() == window_->windowHandle(); },
                         hang_ms)) {
        qFatal("The window does not get keys.");
    }
}

void WindowDriver::type(const char* name, const QString& text) {
    click(name);
    press(Qt::CTRL | Qt::Key_A);
    for (int number = 0; const QString& line : text.split('\n')) {
        if (number++ > 0) {
            press(Qt::Key_Return);
        }
        write(line);
    }
    press(Qt::Key_Tab);
}

void WindowDriver::press(QKeyCombination keys) {
    if (QApplication::activePopupWidget() == nullptr) {
        activate();
    }
    QTest::keyClick(window_->windowHandle(), keys.key(), keys.keyboardModifiers());
    if (keys.keyboardModifiers() == Qt::AltModifier && keys.key() >= Qt::Key_A) {
        // A button stays down for a moment after its key, and takes no second one meanwhile.
        QTest::qWait(120);
    }
    let_layouts_settle();
}

void WindowDriver::export_to(const QStringList& entries, const QString& path) {
    QMenu* menu = find<QPushButton>("export")->menu();
    menu->popup({0, 0});
    if (!path.isEmpty()) {
        type_in_dialog(path);
    }
    for (const QString& entry : entries) {
        const QList<QAction*> actions = menu->actions();
        QAction* action = *std::ranges::find_if(
            actions, [&](const QAction* each) { return each->text().remove('&').startsWith(entry); });
        QMenu* inner = action->menu();
        menu->setActiveAction(action);
        QTest::keyClick(menu, Qt::Key_Return);
        menu = inner;
    }
}

QPoint WindowDriver::pixel_of(Point point) {
    const auto* editor = find<ProfileEditor>("profile_editor");
    return editor->mapTo(window_.get(), editor->pixel_of({point.time_s, point.level}).toPoint());
}

void WindowDriver::mouse_down(Point point, Qt::KeyboardModifiers modifiers) {
    mouse_ = pixel_of(point);
    QTest::mousePress(window_->windowHandle(), Qt::LeftButton, modifiers, mouse_);
}

void WindowDriver::mouse_to(Point point, Qt::KeyboardModifiers modifiers) {
    const QPoint from = std::exchange(mouse_, pixel_of(point));
    constexpr int steps = 8;
    for (int step = 1; step <= steps; ++step) {
        // QTest::mouseMove takes no modifiers.
        QTest::mouseEvent(QTest::MouseMove, window_->windowHandle(), Qt::NoButton, modifiers,
                          from + (mouse_ - from) * step / steps);
    }
}

void WindowDriver::mouse_up() {
    QTest::mouseRelease(window_->windowHandle(), Qt::LeftButton, {}, mouse_);
}

void WindowDriver::drag(Point from, Point to, Qt::KeyboardModifiers modifiers) {
    mouse_down(from, modifiers);
    mouse_to(to, modifiers);
    mouse_up();
}

bool WindowDriver::wait_until_idle() {
    return QTest::qWaitFor([this] { return !workspace().is_busy() && !workspace().trial().is_busy(); },
                           200'000);
}

void let_layouts_settle() {
    for (int turn = 0; turn < 10; ++turn) {
        QCoreApplication::processEvents();
    }
}

QModelIndex row_with(const QAbstractItemView& view, const QString& words) {
    const QModelIndexList rows = view.model()->match(view.model()->index(0, 0), Qt::DisplayRole, words, 1,
                                                     Qt::MatchContains | Qt::MatchRecursive);
    if (rows.isEmpty()) {
        qFatal("%s has no row %s.", qPrintable(view.objectName()), qPrintable(words));
    }
    return rows.front();
}

void take_from_menu(const QString& start, std::optional<Qt::Key> key) {
    QTimer::singleShot(0, [=] {
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        if (menu == nullptr) {
            take_from_menu(start, key);
            return;
        }
        const QList<QAction*> actions = menu->actions();
        const auto entry = std::ranges::find_if(
            actions, [&](const QAction* each) { return each->text().remove('&').startsWith(start); });
        if (entry == actions.end()) {
            qFatal("The menu has no entry %s.", qPrintable(start));
        }
        key ? QTest::keyClick(menu, *key)
            : QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*entry).center());
    });
}

void on_dialog(const std::function<void(QWidget&)>& act) {
    QTimer::singleShot(20, [act] {
        if (QWidget* dialog = QApplication::activeModalWidget()) {
            act(*dialog);
        } else {
            on_dialog(act);
        }
    });
}

void answer_dialog(const QString& words, QString* shown) {
    on_dialog([words, shown](QWidget& dialog) {
        if (shown != nullptr) {
            *shown = dialog.property("text").toString();
        }
        for (QAbstractButton* button : dialog.findChildren<QAbstractButton*>()) {
            if (button->text().remove('&').contains(words)) {
                QTest::mouseClick(button, Qt::LeftButton);
                return;
            }
        }
        qFatal("The dialog has no button %s.", qPrintable(words));
    });
}

void type_in_dialog(const QString& text) {
    on_dialog([text](QWidget& dialog) {
        auto* field = dialog.findChild<QLineEdit*>();
        field->setText(text);
        QTest::keyClick(field, Qt::Key_Return);
    });
}

} // namespace kneepoint::test
