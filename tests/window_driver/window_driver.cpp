#include "tests/window_driver/window_driver.h"

#include "tests/support/servers.h"
#include "ui/kit/theme.h"
#include "ui/profile/profile_editor.h"

#include <QAbstractButton>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QSettings>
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

void WindowDriver::click(const char* name) {
    QWidget* widget = find(name);
    // Through the window, so that a hidden or covered widget gets no click.
    QTest::mouseClick(window_->windowHandle(), Qt::LeftButton, {},
                      widget->mapTo(window_.get(), QPoint(10, widget->height() / 2)));
    QCoreApplication::processEvents();
}

void WindowDriver::type(const char* name, const QString& text) {
    click(name);
    press(Qt::CTRL | Qt::Key_A);
    for (int number = 0; const QString& line : text.split('\n')) {
        if (number++ > 0) {
            press(Qt::Key_Return);
        }
        QTest::keyClicks(QApplication::focusWidget(), line);
    }
    press(Qt::Key_Tab);
}

void WindowDriver::press(QKeyCombination keys) {
    window_->activateWindow();
    if (!QTest::qWaitForWindowActive(window_.get())) {
        qFatal("The window does not get keys.");
    }
    QTest::keyClick(window_->windowHandle(), keys.key(), keys.keyboardModifiers());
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
