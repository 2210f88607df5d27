#include "tests/support/checks.h"
#include "tests/support/program.h"
#include "tests/window_driver/window_driver.h"

#include <QClipboard>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMimeData>
#include <QTreeWidget>

namespace kneepoint::test::import_page_test {

namespace {

const QByteArray recording = QByteArray(R"({'log': {'entries': [
    {'startedDateTime': '2024-01-01T10:00:00Z', 'time': 5, 'request': {'method': 'GET', 'url': 'http://shop.test/'}, 'response': {'status': 200}},
    {'startedDateTime': '2024-01-01T10:00:01Z', 'time': 5, 'request': {'method': 'GET', 'url': 'http://ads.example/'}, 'response': {'status': 200}}]}})")
                                 .replace('\'', '"');

QByteArray results() {
    QByteArray text = "timeStamp,elapsed,label,responseCode,success\n";
    for (qint64 i = 0; i < 300; ++i) {
        text += QByteArray::number(1'700'000'000'000 + 20 * i) + ",12,Home,200,true\n";
    }
    return text;
}

void drop(QWidget& window, const QString& path) {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(path)});
    QDragEnterEvent enter({300, 20}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(&window, &enter);
    QDropEvent release({300, 20}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(&window, &release);
}

/// A slow machine shows its progress first.
void on_preview(const std::function<void(QDialog&)>& act) {
    on_dialog([act](QWidget& dialog) {
        dialog.objectName() == "import_preview" ? act(dynamic_cast<QDialog&>(dialog)) : on_preview(act);
    });
}

} // namespace

class ImportPageTest : public QObject {
    Q_OBJECT

private slots:
    void a_pasted_curl_command_fills_the_step_and_can_be_undone() {
        WindowDriver user;
        const Plan before = user.plan();
        QGuiApplication::clipboard()->setText(
            "curl 'http://shop.test/cart' \\\n  -H 'X-Id: 7' \\\n  --data-raw 'a=1'");
        user.press(Qt::CTRL | Qt::Key_L);
        user.press(Qt::CTRL | Qt::Key_V);
        QCOMPARE(user.text_of("url"), "http://shop.test/cart");
        QCOMPARE(request_at(user.plan(), 0).method, "POST");
        user.workspace().document().undo_stack().undo();
        QCOMPARE(user.plan(), before);
    }

    void a_typed_curl_command_is_taken_on_enter() {
        WindowDriver user;
        user.press(Qt::CTRL | Qt::Key_L);
        QTest::keyClicks(user.find("url"), "curl -X PUT http://shop.test/cart");
        QTest::keyClick(user.find("url"), Qt::Key_Return);
        QCOMPARE(user.text_of("url"), "http://shop.test/cart");
        QCOMPARE(request_at(user.plan(), 0).method, "PUT");
    }

    void a_dropped_recording_asks_for_its_hosts() {
        WindowDriver user;
        put_file(user.file("visit.har"), recording);
        on_preview([](QDialog& dialog) {
            auto* hosts = dialog.findChild<QListWidget*>("har_hosts");
            for (int i = 0; i < hosts->count(); ++i) {
                hosts->item(i)->setCheckState(hosts->item(i)->text().startsWith("ads") ? Qt::Checked
                                                                                       : Qt::Unchecked);
            }
            dialog.accept();
        });
        drop(user.window(), user.file("visit.har"));
        QTRY_COMPARE(user.text_of("url"), "${base}/");
        QCOMPARE(Value(user.plan().variables)["base"].text(), "http://ads.example");
        QCOMPARE(step_count(user.plan()), 1U);
    }

    void the_preview_takes_choices_and_missing_values() {
        WindowDriver user;
        put_file(user.file("api.yaml"),
                 "openapi: 3.0.0\npaths:\n  /pets: {get: {}, post: {}}\n  /pets/{id}: {get: {}}\n");
        on_preview([](QDialog& dialog) {
            auto* items = dialog.findChild<QTreeWidget*>("import_items");
            for (const int row : {0, 1}) {
                QTest::mouseClick(items->viewport(), Qt::LeftButton, {},
                                  items->visualItemRect(items->topLevelItem(row)).topLeft() + QPoint(10, 10));
            }
            QTest::keyClicks(dialog.findChild<QLineEdit*>("import_base"), "localhost:1");
            auto* value = dialog.findChild<QLineEdit*>("import_value");
            QTest::keyClicks(value, "7");
            QTest::keyClick(value, Qt::Key_Return);
        });
        drop(user.window(), user.file("api.yaml"));
        QTRY_COMPARE(user.plan().scenarios.size(), 2U);
        QCOMPARE(step_at(user.plan(), 0).name + ", " + step_at(user.plan(), 1).name,
                 "POST /pets, GET /pets/{id}");
        QCOMPARE(Value(user.plan().variables).text(), R"({"id":"7","base":"http://localhost:1"})");
    }

    void a_log_is_saved_with_its_urls() {
        WindowDriver user;
        put_file(user.file("access.log"),
                 "::1 - - [30/Dec/2026:10:00:00 +0000] \"GET /a/1 HTTP/1.1\" 200 5\n"
                 "::1 - - [30/Dec/2026:10:00:01 +0000] \"GET /a/2 HTTP/1.1\" 200 5\n");
        on_preview([&](QDialog& dialog) {
            type_in_dialog(user.file("day.json"));
            dialog.accept();
        });
        drop(user.window(), user.file("access.log"));
        QTRY_COMPARE(user.workspace().document().path(), user.file("day.json"));
        QCOMPARE(read_file(user.plan().data.at(0).file), "url_1\n/a/1\n/a/2\n");
    }

    void recording_with_no_browser_says_what_to_do() {
        WindowDriver user;
        qputenv("KNEEPOINT_BROWSER", "no-such-browser");
        QString said;
        on_dialog([&](QWidget& dialog) {
            said = dialog.findChild<QLabel*>("record_fault")->text();
            dialog.close();
        });
        user.go_to({"Design", "Requests"});
        user.click("record_steps");
        VERIFY_CONTAINS(said, "apt install chromium");
        VERIFY_CONTAINS(said, "HAR file");
    }

    void jmeter_results_become_a_run_of_the_history() {
        WindowDriver user;
        put_file(user.file("old.jtl"), results());
        on_dialog([](QWidget& dialog) { dynamic_cast<QDialog&>(dialog).accept(); });
        drop(user.window(), user.file("old.jtl"));
        QTRY_VERIFY(user.workspace().scene().report);
        QCOMPARE(user.workspace().scene().report->run.totals.sent, 300);
        QCOMPARE(user.workspace().history().rowCount(), 1);
    }

    void the_commands_read_the_same_files() {
        const QTemporaryDir folder;
        put_file(folder.filePath("visit.har"), recording);
        put_file(folder.filePath("old.jtl"), results());
        QCOMPARE(test::kneepoint(
                     {"import", folder.filePath("visit.har"), "--to", folder.filePath("plan.json"), "--json"})
                     .json()["requests"],
                 1);
        VERIFY_CONTAINS(read_file(folder.filePath("plan.json")), "shop.test");
        VERIFY_CONTAINS(test::kneepoint({"analyze", folder.filePath("visit.har")}).errors,
                        "kneepoint import");
        QCOMPARE(test::kneepoint({"analyze", folder.filePath("old.jtl"), "--json"}).json()["ok"], 300);
        QCOMPARE(test::kneepoint({"export", folder.filePath("old.jtl"), "--to", folder.filePath("old.html")})
                     .status,
                 0);
    }
};

KNEEPOINT_SUITE(ImportPageTest)

} // namespace kneepoint::test::import_page_test

#include "import_page_test.moc"
