#include "tests/support/checks.h"
#include "tests/support/servers.h"
#include "tests/window_driver/window_driver.h"

#include <QCheckBox>
#include <QSettings>
#include <QTableWidget>

namespace kneepoint::test::agents_page_test {

class AgentsPageTest : public QObject {
    Q_OBJECT

private slots:
    void agents_are_listed_and_send_the_drawn_load() {
        const NatsServer nats({"--auth", "hunter2"});
        const QString url = nats.url().replace("//", "//hunter2@");
        const Agents agents(url, 2);
        WindowDriver user;
        user.workspace().start_anew(plan_for(request_at(user.plan(), 0).url, "0:100,2:100"), "Steady");
        user.go_to({"Design", "Servers"});
        user.type("nats_url", "nats://hunter2");
        QVERIFY(!QSettings().value("agents/nats_url").toString().contains("hunter2"));
        user.type("nats_url", url);
        user.click("find_agents");
        QTRY_COMPARE(user.text_of("agents_status"), "2 of 2 are free.");
        QTest::keyClick(user.find("use_agents"), Qt::Key_Space);
        user.click("run");
        QVERIFY(user.wait_until_idle());
        user.go_to({"Generator"});
        QCOMPARE(user.find<QTableWidget>("run_agents")->item(1, 2)->text(), "100");
        QCOMPARE(load_run(user.workspace().run_path()).value().info.agents.at(1).name, "agent-2");
        user.restart();
        QCOMPARE(user.text_of("nats_url"), nats.url());
        QVERIFY(!user.workspace().uses_agents());

        const QTemporaryDir folder;
        put_file(folder.filePath("token"), "hunter2\n");
        user.go_to({"Design", "Servers"});
        user.type("nats_token_file", folder.filePath("token"));
        user.click("find_agents");
        QTRY_COMPARE(user.text_of("agents_status"), "2 of 2 are free.");
        QSettings settings;
        settings.sync();
        const QByteArray stored = read_file(settings.fileName());
        QVERIFY(stored.contains("nats_token_file") && !stored.contains("hunter2"));
    }
};

KNEEPOINT_SUITE(AgentsPageTest)

} // namespace kneepoint::test::agents_page_test

#include "agents_page_test.moc"
