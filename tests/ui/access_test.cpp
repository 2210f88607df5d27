#include "core/base/format.h"
#include "core/import/plan_import.h"
#include "core/plan/plan_file.h"
#include "core/report/junit.h"
#include "core/store/run_file.h"
#include "tests/support/checks.h"
#include "tests/window_driver/window_driver.h"
#include "ui/charts/time_plot.h"
#include "ui/charts/verdict_banner.h"

#include <QButtonGroup>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QTabWidget>
#include <QTranslator>

namespace kneepoint::test::access_test {

namespace {

/// Marks all that goes through tr().
class Brackets final : public QTranslator {
    bool isEmpty() const override { return false; }
    QString translate(const char* context, const char* text, const char* /*comment*/,
                      int /*count*/) const override {
        return QByteArray(context) == "QShortcut" ? QString() : "«" + QString(text) + "»";
    }
};

void open_a_run(WindowDriver& user) {
    user.window().open(source_file("tests/data/format-1.kneepoint"));
    QTRY_VERIFY(user.workspace().scene().report);
}

/// Calls `look` with the widgets that are shown on each page, and on each tab of a request.
void on_every_page(WindowDriver& user, const std::function<void(const QWidgetList&)>& look) {
    const auto visit = [&] {
        let_layouts_settle();
        QWidgetList shown = user.window().findChildren<QWidget*>();
        shown.removeIf([](const QWidget* widget) { return !widget->isVisible(); });
        look(shown);
    };
    for (int place = 0; const int pages : {6, 8, 4}) {
        user.press(Qt::CTRL | static_cast<Qt::Key>(Qt::Key_1 + place++));
        for (int page = 0; page < pages; ++page) {
            user.press(Qt::ALT | static_cast<Qt::Key>(Qt::Key_1 + page));
            visit();
            auto* parts = user.find<QTabWidget>("request_tabs");
            for (int part = 1; part <= parts->count() && parts->isVisible(); ++part) {
                parts->setCurrentIndex(part % parts->count());
                visit();
            }
        }
    }
}

bool is_control(const QWidget* widget) {
    return widget->focusPolicy() != Qt::NoFocus && widget->focusProxy() == nullptr && widget->isEnabled() &&
           !widget->inherits("QLabel") && !widget->objectName().endsWith("_remove");
}

QString describe(const QWidget* widget) {
    return QString("%1 %2 %3")
        .arg(widget->metaObject()->className(), widget->objectName(), widget->property("text").toString());
}

} // namespace

class AccessTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { QLocale::setDefault(QLocale::system()); }

    void every_control_has_a_name_and_is_reached_by_tab() {
        WindowDriver user;
        open_a_run(user);
        QStringList faults;
        on_every_page(user, [&](const QWidgetList& shown) {
            QSet<const QWidget*> reached;
            for (int i = 0; i < 80; ++i) {
                QTest::keyClick(user.window().windowHandle(), Qt::Key_Tab);
                reached << QApplication::focusWidget();
            }
            for (QWidget* widget : shown) {
                const auto* button = qobject_cast<QAbstractButton*>(widget);
                // The arrow keys go through a group.
                const bool is_in_group = button != nullptr && button->group() != nullptr;
                if (is_control(widget) && !reached.contains(widget) && !is_in_group) {
                    faults << "not reached: " + describe(widget);
                }
                if (is_control(widget) && widget->accessibleName().isEmpty() &&
                    (button == nullptr || button->text().size() < 2)) {
                    faults << "no name: " + describe(widget);
                }
            }
        });
        QVERIFY2(faults.isEmpty(), qPrintable(faults.join('\n')));
    }

    void no_text_is_cut_and_no_page_scrolls_sideways_on_a_small_screen() {
        WindowDriver user;
        user.window().resize(1280, 684);
        open_a_run(user);
        QStringList faults;
        const auto look = [&](QWidgetList shown) {
            shown.removeIf([](const QWidget* widget) {
                return widget->property("elides").toBool() || widget->inherits("QLineEditIconButton");
            });
            for (const QWidget* widget : shown) {
                const auto* label = qobject_cast<const QLabel*>(widget);
                const auto* scroller = qobject_cast<const QAbstractScrollArea*>(widget);
                const bool is_cut = label != nullptr && label->wordWrap()
                                        ? label->height() < label->heightForWidth(label->width())
                                        : (label != nullptr || widget->inherits("QAbstractButton")) &&
                                              widget->width() < widget->sizeHint().width();
                if (is_cut || (scroller != nullptr && scroller->horizontalScrollBar()->isVisible())) {
                    faults << describe(widget);
                }
            }
        };
        on_every_page(user, look);
        Plan groups = import_plan(source_file("tests/data/three-groups.jmx"), {}).value().plan;
        groups.scenarios[1].name = "Customers who come back to buy again";
        user.workspace().start_anew(groups, "Three");
        on_every_page(user, look);
        QVERIFY2(faults.isEmpty(), qPrintable(faults.join('\n')));
        QCOMPARE(user.window().size(), QSize(1280, 684));
        user.go_to({"Results", "Overview"});
        let_layouts_settle();
        for (const char* name : {"load_chart", "throughput_chart", "errors_chart", "latency_chart"}) {
            const auto* plot = user.find<TimePlot>(name);
            QCOMPARE_GE(plot->area().height(), 120);
            QVERIFY2(plot->isAncestorOf(
                         user.window().childAt(plot->mapTo(&user.window(), plot->area().bottomLeft()))),
                     name);
        }
        user.go_to({"Design", "Load"});
        QVERIFY(!user.find("capacity")->isVisible());
        QCOMPARE_GE(user.find<Plot>("profile_editor")->area().height(), 300);
        user.window().resize(user.window().minimumSizeHint());
        let_layouts_settle();
        QCOMPARE(user.find("drawn_scenario")->width(), user.find("drawn_scenario")->sizeHint().width());
    }

    void a_large_figure_keeps_its_digits_beside_a_long_verdict() {
        const WindowDriver user;
        VerdictBanner banner;
        banner.setFixedWidth(900);
        banner.show();
        banner.show_words({QString("Breaks early. ").repeated(8), QString("It queues. ").repeated(40)},
                          std::vector<Figure>(4, {"4,000,000,000", "VUs sent"}), "card");
        let_layouts_settle();
        QList<QLabel*> figures = banner.findChildren<QLabel*>();
        figures.removeIf([](const QLabel* label) { return !label->text().startsWith('4'); });
        QCOMPARE(figures.size(), 4);
        for (const QLabel* figure : std::as_const(figures)) {
            QCOMPARE_GE(figure->width(), figure->sizeHint().width());
        }
    }

    void a_chart_is_read_selected_and_zoomed_by_keys() {
        WindowDriver user;
        open_a_run(user);
        auto* plot = user.find<TimePlot>("load_chart");
        const TimeRange whole = plot->spec().time;
        plot->setFocus();
        for (int i = 0; i < 3; ++i) {
            user.press(Qt::Key_Right);
        }
        const Series& series = user.workspace().scene().report->run.series;
        VERIFY_CONTAINS(plot->accessibleDescription(), QString("sent %1").arg(series[2].sent));
        QTest::keyPress(plot, Qt::Key_Shift);
        for (int i = 0; i < 3; ++i) {
            QKeyEvent right(QEvent::KeyPress, Qt::Key_Right, Qt::ShiftModifier);
            QApplication::sendEvent(plot, &right);
        }
        QTest::keyRelease(plot, Qt::Key_Shift);
        QCOMPARE(plot->spec().time, TimeRange({2, 5}));
        user.press(Qt::Key_Escape);
        QCOMPARE(plot->spec().time, whole);
        user.press(Qt::Key_Plus);
        QCOMPARE(plot->spec().time.length_s(), whole.length_s() / 2);
    }

    void scrolling_a_page_changes_no_setting() {
        WindowDriver user;
        user.go_to({"Design", "Settings"});
        const Plan before = user.plan();
        for (const char* name : {"timeout_s", "arrivals"}) {
            QWheelEvent down({5, 5}, user.find(name)->mapToGlobal(QPointF(5, 5)), {}, {0, -120}, {}, {},
                             Qt::NoScrollPhase, false);
            QApplication::sendEvent(user.find(name), &down);
        }
        QVERIFY(user.plan() == before);
    }

    void numbers_follow_the_locale_in_the_window_and_not_in_files() {
        QLocale::setDefault(QLocale(QLocale::German));
        WindowDriver user;
        user.type("length", "1,5 min");
        user.type("peak", "1.200,5");
        QCOMPARE(user.text_of("peak"), "1200,5 VU/s");
        QCOMPARE(duration_s(user.plan()), 90);
        user.go_to({"Design", "Requests", "Options"});
        user.type("think_s", "0,5-1,5");
        user.go_to({"Goals"});
        user.type("thresholds_0_1", "1.500");
        VERIFY_CONTAINS(user.text_of("thresholds_fault"), "1,500 or 1500");
        user.choose("thresholds_0_0", "Error rate");
        user.type("thresholds_0_1", "0,5%");
        VERIFY_OK(save_plan(user.plan(), user.file("plan.json")));
        for (const char* number : {"1200.5", "0.005", "1.5"}) {
            VERIFY_CONTAINS(read_file(user.file("plan.json")), number);
        }
        user.restart();
        user.window().open(user.file("plan.json"));
        QTRY_VERIFY(!user.plan().thresholds.empty());
        user.go_to({"Requests", "Options"});
        QCOMPARE(user.text_of("think_s"), "0,5-1,5");
        user.go_to({"Goals"});
        QCOMPARE(user.text_of("thresholds_0_1"), "0,5 %");
    }

    void a_run_made_in_one_locale_reads_right_in_another() {
        const Run stored = load_run(source_file("tests/data/format-1.kneepoint")).value();
        const SharedReport english = analyse(stored);
        const QByteArray junit = junit_xml(*english);
        QLocale::setDefault(QLocale(QLocale::German));
        const SharedReport german = analyse(stored);
        QCOMPARE(junit_xml(*german), junit);
        QCOMPARE(FixedLocale::localised("Breaks at 1,100 VU/s (98.5–1,250)"),
                 "Breaks at 1.100 VU/s (98,5–1.250)");

        WindowDriver user;
        user.type("length", "2.5");
        user.type("peak", "40");
        user.click("run");
        QVERIFY(user.wait_until_idle());
        const RunEntry entry = read_run_entry(user.workspace().run_path()).value();
        QCOMPARE(entry.headline, user.workspace().scene().wording.headline);
        QLocale::setDefault(FixedLocale::locale());
        QCOMPARE(read_run_entry(entry.path).value().headline,
                 analyse(load_run(entry.path).value())->wording.headline);
    }

    void every_text_goes_through_tr() {
        Brackets brackets;
        QCoreApplication::installTranslator(&brackets);
        WindowDriver user;
        open_a_run(user);
        QStringList texts;
        on_every_page(user, [&](const QWidgetList& shown) {
            for (const QWidget* widget : shown) {
                texts << widget->toolTip() << widget->accessibleName();
                if (widget->inherits("QLabel") || widget->inherits("QAbstractButton")) {
                    texts << widget->property("text").toString();
                }
                if (const auto* plot = qobject_cast<const TimePlot*>(widget)) {
                    texts << plot->spec().title << plot->spec().unit;
                }
            }
        });
        for (const QAction* action : user.window().findChildren<QAction*>()) {
            texts << action->text();
        }
        texts.removeDuplicates();
        QVERIFY(texts.size() > 200);
        texts.removeIf([](const QString& text) {
            return text.contains("»") || !text.contains(QRegularExpression("[A-Za-z]{2}"));
        });
        QVERIFY2(texts.isEmpty(), qPrintable(texts.join('\n')));
    }
};

KNEEPOINT_SUITE(AccessTest)

} // namespace kneepoint::test::access_test

#include "access_test.moc"
