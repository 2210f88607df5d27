#include "core/plan/plan_file.h"
#include "tests/support/checks.h"
#include "tests/support/plans.h"
#include "tests/support/suite.h"
#include "tests/window_driver/window_driver.h"

#include <QClipboard>
#include <QMenu>
#include <QMimeData>

namespace kneepoint::test::step_tree_test {

class StepTreeTest : public QObject {
    Q_OBJECT

    std::unique_ptr<WindowDriver> user;

    /// The names, with brackets around a node's steps and a dash before a disabled one.
    static QString outline_of(const std::vector<Node>& nodes) {
        QStringList names;
        for (const Node& node : nodes) {
            names << (node.enabled ? "" : "-") + node.name +
                         (node.children.empty() ? QString() : '(' + outline_of(node.children) + ')');
        }
        return names.join(' ');
    }

    QString outline() { return outline_of(user->plan().scenarios); }

    /// Qt's platform for tests starts no drag, so these are the events that one ends with.
    void drop(const QString& step, const QString& target, double share_of_height) {
        auto* tree = user->find<QAbstractItemView>("step_tree");
        const std::unique_ptr<QMimeData> dragged(tree->model()->mimeData({row_with(*tree, step)}));
        const QRect row = tree->visualRect(row_with(*tree, target));
        const QPoint place(row.center().x(), row.top() + static_cast<int>(share_of_height * row.height()));
        QDragEnterEvent enter(place, Qt::MoveAction, dragged.get(), Qt::LeftButton, {});
        QDragMoveEvent move(place, Qt::MoveAction, dragged.get(), Qt::LeftButton, {});
        QDropEvent release(place, Qt::MoveAction, dragged.get(), Qt::LeftButton, {});
        for (QEvent* event : std::initializer_list<QEvent*>{&enter, &move, &release}) {
            QApplication::sendEvent(tree->viewport(), event);
        }
        let_layouts_settle();
    }

private slots:
    void init() {
        user = std::make_unique<WindowDriver>();
        user->workspace().start_anew(
            plan_of("{'profile': {'points': '0:800,9:800'}, 'scenarios': ["
                    "{'name': 'Buy', 'requests': [{'name': 'a1', 'url': '@/'}, {'group': 'g1', 'requests': "
                    "[{'name': 'b1', 'url': '@/'}]}, {'name': 'c1', 'url': '@/'}]},"
                    "{'name': 'Look', 'requests': [{'name': 'd1', 'url': '@/'}]}]}",
                    "localhost"),
            "Shop");
        user->go_to({"Requests"});
    }
    void cleanup() { user.reset(); }

    void steps_are_dragged_between_others_and_into_them() {
        drop("c1", "a1", 0.02);
        QCOMPARE(outline(), "Buy(c1 a1 g1(b1)) Look(d1)");
        drop("a1", "g1", 0.5);
        QCOMPARE(outline(), "Buy(c1 g1(b1 a1)) Look(d1)");
        drop("g1", "b1", 0.02);
        drop("g1", "d1", 0.98);
        QCOMPARE(outline(), "Buy(c1) Look(d1 g1(b1 a1))");
        QCOMPARE(user->workspace().document().undo_stack().count(), 3);
    }

    void each_gesture_is_one_undo_step() {
        const Plan before = user->plan();
        user->click_row("step_tree", "a1");
        user->click_row("step_tree", "g1", Qt::LeftButton, Qt::ControlModifier);
        user->press(Qt::CTRL | Qt::Key_X);
        user->click_row("step_tree", "d1");
        user->press(Qt::CTRL | Qt::Key_V);
        QCOMPARE(outline(), "Buy(c1) Look(d1 a1 g1(b1))");
        user->click_row("step_tree", "a1");
        user->press(Qt::CTRL | Qt::Key_Down);
        user->press(Qt::CTRL | Qt::Key_Right);
        user->press(Qt::Key_Space);
        QCOMPARE(outline(), "Buy(c1) Look(d1 g1(b1 -a1))");
        for (int gesture = 0; gesture < 5; ++gesture) {
            QVERIFY(user->plan() != before);
            user->press(Qt::CTRL | Qt::Key_Z);
        }
        QCOMPARE(user->plan(), before);
    }

    void a_scenario_keeps_its_last_request_and_strange_text_is_not_pasted() {
        const Plan before = user->plan();
        user->click_row("step_tree", "d1");
        QGuiApplication::clipboard()->setText("Dear all,");
        for (const QKeyCombination keys :
             std::initializer_list<QKeyCombination>{Qt::Key_Delete, Qt::Key_Space, Qt::CTRL | Qt::Key_V}) {
            user->press(keys);
            QCOMPARE(user->plan(), before);
        }
    }

    void every_kind_of_step_is_added_with_the_focus_on_its_fields() {
        const QList<QAction*> kinds = user->find<QMenu>("add_menu")->actions();
        int added = 0;
        for (const QAction* kind : kinds) {
            if (!kind->isSeparator()) {
                user->click_row("step_tree", "a1");
                take_from_menu(kind->text().remove('&'), QKeySequence::mnemonic(kind->text())[0].key());
                user->press(Qt::ALT | Qt::Key_A);
                user->write({});
                QCOMPARE(user->workspace().document().undo_stack().count(), ++added);
                QVERIFY2(!user->find("step_tree")->hasFocus() && !user->find("add_step")->hasFocus(),
                         qPrintable(kind->text()));
            }
        }
        QCOMPARE(added, 20);
    }

    void each_scenario_has_its_own_drawn_profile() {
        user->click_row("step_tree", "Look");
        user->choose("scenario_load", "Each its own");
        user->go_to({"Load"});
        user->type("peak", "100");
        QCOMPARE(curve_of(load_of(user->plan(), 1)).peak(), 100);
        QCOMPARE(total_profile(user->plan()).peak(), 500);
        user->choose("drawn_scenario", "Buy");
        QCOMPARE(user->text_of("peak"), "400 VU/s");
        user->press(Qt::CTRL | Qt::Key_J);
        user->press(Qt::Key_Delete);
        QCOMPARE(total_profile(user->plan()).peak(), 100);
    }
};

KNEEPOINT_SUITE(StepTreeTest)

} // namespace kneepoint::test::step_tree_test

#include "step_tree_test.moc"
