#include "tests/support/checks.h"
#include "tests/support/gitea.h"
#include "tests/support/suite.h"
#include "tests/window_driver/window_driver.h"

#include <QComboBox>
#include <QMenu>

namespace kneepoint::test::real_job_test {
namespace {

/// A way to work the window. Text is always typed.
class Hands {
public:
    virtual ~Hands() = default;
    /// A page of Design, or a tab of a request. `key` leads there with Alt.
    virtual void turn_to(const char* title, Qt::Key key) = 0;
    virtual void push(const char* button, QKeyCombination keys) = 0;
    virtual void fill(const char* field, const QString& text) = 0;
    virtual void choose(const char* box, const QString& option) = 0;
    /// An entry of the next menu that opens, and its key.
    virtual void take(const char* entry, Qt::Key key) = 0;
    /// Opens the menu of a value in the response, by its name and by words that find it.
    virtual void point_at(const char* name, const char* words) = 0;

    void add(const char* kind, Qt::Key key) {
        take(kind, key);
        push("add_step", Qt::ALT | Qt::Key_A);
    }

    /// Its URL starts as the last request's does.
    void add_request(const QString& path) {
        add("Request", Qt::Key_R);
        user.write(path);
    }

    void send() {
        push("send", Qt::CTRL | Qt::Key_Return);
        QVERIFY(user.wait_until_idle());
        QTRY_VERIFY(user.find<QAbstractItemView>("response_values")->model()->rowCount() > 0);
    }

    WindowDriver user;
};

class Mouse final : public Hands {
    void turn_to(const char* title, Qt::Key /*key*/) override { user.go_to({title}); }
    void push(const char* button, QKeyCombination /*keys*/) override { user.click(button); }
    void fill(const char* field, const QString& text) override { user.type(field, text); }
    void choose(const char* box, const QString& option) override { user.choose(box, option); }
    void take(const char* entry, Qt::Key /*key*/) override { take_from_menu(entry); }
    void point_at(const char* name, const char* words) override {
        user.type("response_search", words);
        auto* values = user.find<QAbstractItemView>("response_values");
        const QModelIndex found = values->currentIndex();
        VERIFY_CONTAINS(found.data().toString(), name);
        user.click(*values->viewport(), values->visualRect(found).center(), Qt::RightButton);
    }
};

class Keyboard final : public Hands {
    void turn_to(const char* /*title*/, Qt::Key key) override { user.press(Qt::ALT | key); }
    void push(const char* /*button*/, QKeyCombination keys) override { user.press(keys); }
    void take(const char* entry, Qt::Key key) override { take_from_menu(entry, key); }
    void fill(const char* field, const QString& text) override {
        tab_to(field);
        user.press(Qt::CTRL | Qt::Key_A);
        user.write(text);
    }
    void choose(const char* box, const QString& option) override {
        tab_to(box);
        for (int down = 0; down < 9 && !user.find<QComboBox>(box)->currentText().startsWith(option); ++down) {
            user.press(Qt::Key_Down);
        }
    }
    void point_at(const char* name, const char* words) override {
        user.press(Qt::CTRL | Qt::Key_F);
        user.write(words);
        user.press(Qt::Key_Down);
        VERIFY_CONTAINS(user.find<QAbstractItemView>("response_values")->currentIndex().data().toString(),
                        name);
        user.press(Qt::Key_Return);
    }

    void tab_to(const char* field) {
        constexpr int most_tabs = 16;
        user.write({});
        for (int tabs = 0; !user.find(field)->hasFocus(); ++tabs) {
            if (tabs == most_tabs) {
                qFatal("%s is too many Tabs away.", field);
            }
            user.press(Qt::Key_Tab);
        }
    }
};

void sign_in(Hands& hands) {
    hands.turn_to("Requests", Qt::Key_2);
    hands.fill("url", "${base}/user/login");
    hands.send();
    hands.take("Extract this value", Qt::Key_E);
    hands.point_at("_csrf", "csrf");
    hands.user.write("csrf");
    hands.add_request("user/login");
    hands.turn_to("Body", Qt::Key_B);
    hands.choose("body_kind", "A form");
    for (int row = 0;
         const auto& [name, value] :
         {std::pair("user_name", "${user}"), {"password", "${password}"}, {"_csrf", "${csrf}"}}) {
        hands.fill(qPrintable(QString("form_%1_0").arg(row)), name);
        hands.fill(qPrintable(QString("form_%1_1").arg(row++)), value);
    }
    // Gitea shows the form again, with 200, to a wrong password.
    hands.turn_to("Checks", Qt::Key_C);
    hands.fill("expect_0_2", "303");
}

void open_a_random_issue(Hands& hands) {
    hands.add_request("ann/rocket/issues");
    hands.send();
    hands.take("Extract at random", Qt::Key_R);
    hands.point_at("links like", "rocket/issues/");
    hands.add_request({});
    hands.fill("url", "${base}${raw:link}");
}

void write_and_poll_in_one_vu_of_five(Hands& hands) {
    hands.add("Chance", Qt::Key_C);
    hands.add_request("api/v1/repos/ann/rocket/issues");
    hands.turn_to("Login", Qt::Key_L);
    hands.choose("auth_kind", "Basic");
    hands.fill("auth_user", "${user}");
    hands.fill("auth", "${password}");
    hands.turn_to("Body", Qt::Key_B);
    hands.choose("body_kind", "A form");
    hands.fill("form_0_0", "title");
    hands.fill("form_0_1", "load${random:100000-999999}");
    hands.send();
    hands.take("Extract this value", Qt::Key_E);
    hands.point_at("title", "title");
    hands.add("Poll until", Qt::Key_U);
    hands.fill("until", "response.json().length > 0");
    hands.add_request("api/v1/repos/ann/rocket/issues?q=${title}");
}

} // namespace

class RealJobTest : public QObject {
    Q_OBJECT

    static void test_gitea(Hands& hands) {
        if (!Gitea::is_installed()) {
            QSKIP("Gitea is not installed. ./dev test installs it where micromamba is at hand.");
        }
        const Gitea gitea;
        WindowDriver& user = hands.user;
        put_file(user.file("users.csv"), QByteArray("user,password\nann,") + Gitea::password);
        hands.turn_to("Data", Qt::Key_3);
        hands.fill("variables_0_0", "base");
        hands.fill("variables_0_1", gitea.url({}));
        type_in_dialog(user.file("users.csv"));
        hands.push("add_data", Qt::ALT | Qt::Key_A);
        QTRY_VERIFY(user.text_of("data_status").startsWith("Rows: 1"));
        sign_in(hands);
        open_a_random_issue(hands);
        write_and_poll_in_one_vu_of_five(hands);
        hands.turn_to("Goals", Qt::Key_4);
        hands.choose("thresholds_0_0", "Error rate");
        hands.fill("thresholds_0_1", "1");
        hands.turn_to("Settings", Qt::Key_6);
        hands.fill("timeout_s", "60");
        hands.fill("seed", "3");
        hands.turn_to("Load", Qt::Key_1);
        hands.fill("length", "5");
        hands.fill("peak", "10");

        const int issues_before = gitea.issues();
        hands.push("run", Qt::CTRL | Qt::Key_R);
        QVERIFY(user.wait_until_idle() && user.workspace().chosen_run());
        const Run& run = user.workspace().chosen_run()->run;
        const auto ok = [&](std::size_t step) { return run.totals.steps.at(step).completed_here.ok(); };
        QCOMPARE(run.totals.completed_here.ok(), 30);
        QCOMPARE(ok(3), 30);
        QVERIFY(ok(4) > 0 && ok(4) < 15 && ok(5) >= ok(4));
        QCOMPARE(gitea.issues() - issues_before, ok(4));
    }

private slots:
    void gitea_is_tested_from_an_empty_window_with_the_mouse() {
        Mouse mouse;
        test_gitea(mouse);
    }

    void gitea_is_tested_from_an_empty_window_with_the_keyboard_alone() {
        Keyboard keyboard;
        test_gitea(keyboard);
    }
};

KNEEPOINT_SUITE(RealJobTest)

} // namespace kneepoint::test::real_job_test

#include "real_job_test.moc"
