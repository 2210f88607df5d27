#include "tests/support/checks.h"
#include "tests/support/simulated_server.h"
#include "tests/window_driver/window_driver.h"
#include "ui/charts/time_plot.h"

#include <QLineEdit>
#include <QTableWidget>

namespace kneepoint::test::prediction_test {

/// One user's way through the pages, against the demo server. Each step builds on the one before.
class PredictionTest : public QObject {
    Q_OBJECT

    std::unique_ptr<WindowDriver> user;

    /// On the page that is showing.
    std::optional<Curve> curve(const QString& chart, const QString& label) {
        for (const TimePlot* plot : user->window().findChildren<TimePlot*>(chart + "_chart")) {
            const auto found = std::ranges::find(plot->spec().curves, label, &Curve::label);
            if (plot->isVisible() && found != plot->spec().curves.end()) {
                return *found;
            }
        }
        return std::nullopt;
    }

    static void fill(QWidget& dialog, const char* name, const QString& text) {
        auto* field = dialog.findChild<QWidget*>(name);
        QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(field, text);
        QTest::keyClick(field, Qt::Key_Tab);
    }

private slots:
    void initTestCase() { user = std::make_unique<WindowDriver>(); }
    void cleanupTestCase() { user.reset(); }

    void the_search_keeps_its_ramp_and_leaves_the_plan() {
        const Plan drawn = user->plan();
        on_dialog([](QWidget& dialog) {
            fill(dialog, "search_ceiling", "900");
            fill(dialog, "search_budget", "24");
            QTest::keyClick(&dialog, Qt::Key_Return);
        });
        take_from_menu("Find the breaking point");
        user->click("experiments");
        QTRY_VERIFY(user->text_of("state").contains("Search"));
        QVERIFY(user->wait_until_idle());
        // On a busy machine it ends its climb early, and claims less than the server's 400.
        const Verdict& verdict = user->workspace().scene().report->verdict;
        QVERIFY(verdict.breaking_point || verdict.at_least || verdict.generator_limit);
        QVERIFY(verdict.breaking_point.value_or(Estimate()).value <= 412);
        QVERIFY(user->workspace().history().index_of(user->workspace().run_path()).isValid());
        QCOMPARE(user->plan(), drawn);
    }

    void the_models_page_ranks_switches_and_asks_what_if() {
        // The demo server as an idle machine measures it.
        const QString ramp = user->file("ramp.kneepoint");
        SimulatedServer{.backends = {{8, 0.02}}, .queue = 200}.store(
            plan_for(request_at(user->plan(), 0).url, "0:0,10:880"), 0, ramp);
        user->workspace().open_run(ramp);
        QTRY_COMPARE(user->workspace().run_path(), ramp);
        VERIFY_NEAR(user->answer("capacity_answer").section(' ', 2, 2).toDouble(), 400.0, 12);
        user->go_to({"Results", "Models"});
        auto* ranking = user->find<QTableWidget>("ranking");
        QCOMPARE(ranking->rowCount(), 7);
        QCOMPARE(ranking->item(0, 0)->text(), "queue");
        QVERIFY(curve("latency_residuals", "queue") && !curve("throughput", "impulse"));
        QTest::mouseClick(ranking->viewport(), Qt::LeftButton, {},
                          ranking->visualItemRect(ranking->item(6, 0)).topLeft() + QPoint(14, 11));
        QVERIFY(curve("throughput", "impulse"));
        QTest::keyClick(user->find("what_if_capacity"), Qt::Key_PageUp);
        QCOMPARE(curve("throughput", "saturation").value().group, "what if");
        VERIFY_NEAR(std::ranges::max(curve("throughput", "saturation")->points, {}, &QPointF::y).y(), 800.0,
                    25);
        user->go_to({"Design", "Load"});
    }

    void dragging_a_point_predicts_and_a_run_scores_the_frozen_prediction() {
        user->type("length", "10");
        user->type("peak", "700");
        user->click("trapezoid");
        const auto worst_latency = [&] {
            return std::ranges::max(curve("latency", "queue").value().points, {}, &QPointF::y).y();
        };
        VERIFY_NEAR(worst_latency(), 520.0, 50);
        const double errors_before = value_at(curve("errors", "queue").value().points, 5.5).value();
        user->mouse_down({7, 700});
        user->mouse_to({7, 450});
        QVERIFY(value_at(curve("errors", "queue")->points, 5.5).value() < errors_before - 100);
        user->mouse_up();
        const Curve predicted = curve("throughput", "queue").value();

        user->click("run");
        QVERIFY(user->wait_until_idle());
        QVERIFY(curve("throughput", "measured"));
        QCOMPARE(curve("throughput", "queue").value().points, predicted.points);
        VERIFY_CONTAINS(user->text_of("detail"), "The prediction (queue) missed throughput by");
    }

    void the_linearity_page_shows_each_property_with_its_sentence() {
        user->go_to({"Results", "Linearity"});
        user->type("linearity_seconds", "2");
        user->click("test_linearity");
        QVERIFY(user->wait_until_idle());
        // A machine that is too busy for a verdict must say so.
        if (!user->workspace().experiments().linearity().linear.has_value()) {
            VERIFY_CONTAINS(user->text_of("linearity_detail"), "could not keep up");
        } else {
            VERIFY_CONTAINS(user->text_of("linearity_headline"), "Not linear up to");
            VERIFY_CONTAINS(user->find<TimePlot>("additivity_chart")->spec().note, "Fails");
            QVERIFY(!curve("impulse", "h").value().points.isEmpty());
        }
        user->go_to({"Design", "Load"});
    }

    void a_command_is_shown_and_confirmed_before_it_runs() {
        user->type("length", "2");
        on_dialog([&](QWidget& dialog) {
            fill(dialog, "event_command", "touch \"" + user->file("it ran") + '"');
            QTest::keyClick(&dialog, Qt::Key_Return);
        });
        user->click("add_event");
        QString question;
        answer_dialog("Cancel", &question);
        user->click("run");
        VERIFY_CONTAINS(question, "it ran");
        QVERIFY(!user->workspace().is_busy());
        answer_dialog("Run them");
        user->click("run");
        QVERIFY(user->wait_until_idle());
        QVERIFY(QFile::exists(user->file("it ran")));
        VERIFY_CONTAINS(user->text_of("detail"), "\"touch\" at 1 s");
    }

    void the_curve_can_set_the_body_size() {
        user->go_to({"Design"});
        QTest::keyClick(user->find("unit"), Qt::Key_End);
        user->type("peak", "3MB");
        user->type("steady_rate", "20");
        QCOMPARE(std::get<BodySizeLoad>(user->plan().load).profile.peak(), 3e6);
        QCOMPARE(total_profile(user->plan()), profile("0:20,2:20"));
        QCOMPARE(request_at(user->plan(), 0).method, "POST");
    }
};

KNEEPOINT_SUITE(PredictionTest)

} // namespace kneepoint::test::prediction_test

#include "prediction_test.moc"
