#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/window_driver/window_driver.h"

namespace kneepoint::test::consent_test {

class ConsentTest : public QObject {
    Q_OBJECT

private slots:
    void a_plan_that_is_new_here_is_asked_about_once() {
        WindowDriver user;
        const RecordingServer server([](const QByteArray&) { return ok_response; });
        put_file(user.file("key"), "private");
        put_file(user.file("other"), "private");
        const auto open_with = [&](const QString& file) {
            put_file(user.file("received.json"),
                     QString(R"({"variables": {"base": "%1"}, "profile": {"points": "0:1,1:1"},
                "requests": [{"url": "${base}/", "body_file": "%2", "headers": {"X-A": "${env:PATH}"}}]})")
                         .arg(server.url(), file)
                         .toUtf8());
            bool is_open = false;
            user.workspace().open_plan(user.file("received.json"), [&] { is_open = true; });
            QTRY_VERIFY(is_open);
        };
        open_with("key");
        for (const char* button : {"try_once", "run"}) {
            QString question;
            answer_dialog("Cancel", &question);
            user.click(button);
            for (const QString& named : {QUrl(server.url()).authority(), QString("/key"), QString("PATH")}) {
                VERIFY_CONTAINS(question, named);
            }
        }
        QVERIFY(server.requests().isEmpty() && !user.workspace().is_busy());

        answer_dialog("Use the plan");
        user.click("try_once");
        QTRY_VERIFY(server.requests().size() == 1 && !user.workspace().trial().is_busy());
        user.restart();
        open_with("key");
        user.click("try_once");
        QTRY_VERIFY(server.requests().size() == 2 && !user.workspace().trial().is_busy());

        open_with("other");
        QString question;
        answer_dialog("Cancel", &question);
        user.click("try_once");
        VERIFY_CONTAINS(question, "/other");
    }
};

KNEEPOINT_SUITE(ConsentTest)

} // namespace kneepoint::test::consent_test

#include "consent_test.moc"
