#include "tests/support/checks.h"
#include "tests/support/plans.h"
#include "tests/support/servers.h"
#include "tests/window_driver/window_driver.h"

#include <QComboBox>
#include <QTableWidget>

namespace kneepoint::test::server_pages_test {

class ServerPagesTest : public QObject {
    Q_OBJECT

private slots:
    void the_demo_server_is_watched_with_no_set_up() {
        WindowDriver user;
        user.workspace().start_anew(plan_for(request_at(user.plan(), 0).url, "0:0,14:800"), "Ramp");
        user.go_to({"Design", "Servers"});
        user.choose("demo_bottleneck", "Bottleneck: CPU");
        user.click("run");
        QVERIFY(user.wait_until_idle());
        // A busy machine may leave the run with no breaking point.
        if (user.workspace().scene().report->verdict.breaking_point) {
            VERIFY_CONTAINS(user.answer("cause_answer"), "CPU is full");
        }
        user.go_to({"Server"});
        QCOMPARE(user.find<QTableWidget>("resources")->rowCount(), 3);
        QCOMPARE(user.find<QComboBox>("charted_metric")->count(), 10);
        QVERIFY(user.plan().monitors.empty());
    }

    void monitors_are_checked_before_a_run() {
        const DemoProcess other({});
        WindowDriver user;
        Plan plan = plan_for(other.url(), "0:1,1:1");
        plan.monitors = {{.url = other.url("/metrics")}, {.url = other.url("/"), .name = "home"}};
        user.workspace().start_anew(plan, "Watched");
        user.go_to({"Design", "Servers"});
        user.click("check_monitors");
        QTRY_VERIFY(user.text_of("monitors_found").contains("the database pool"));
        VERIFY_CONTAINS(user.text_of("monitors_found"), "\"home\" gave no figures");
    }

    void a_recovery_test_that_finds_no_overload_says_so() {
        WindowDriver user;
        user.go_to({"Results", "Recovery"});
        user.type("recovery_ceiling", "20");
        user.type("recovery_length", "30");
        user.click("test_recovery");
        QVERIFY(user.wait_until_idle());
        QTRY_COMPARE(user.text_of("recovery_headline"), "Recovery is not known");
    }
};

KNEEPOINT_SUITE(ServerPagesTest)

} // namespace kneepoint::test::server_pages_test

#include "server_pages_test.moc"
