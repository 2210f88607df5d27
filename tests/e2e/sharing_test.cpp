#include "tests/support/checks.h"
#include "tests/support/program.h"
#include "tests/support/scripted_server.h"

#include <QTemporaryDir>

namespace kneepoint::test::sharing_test {

class SharingTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder;

    QString put_plan(const QString& name, QString json, const RecordingServer& server) {
        put_file(folder.filePath(name), json.replace("'@", '\'' + server.url()).replace('\'', '"').toUtf8());
        return folder.filePath(name);
    }

    static QString leaks_in(const QString& text, const QString& marks) {
        return QRegularExpression(".{0,60}(" + marks + ").{0,20}", QRegularExpression::CaseInsensitiveOption)
            .match(text)
            .captured();
    }

private slots:
    void no_output_holds_a_secret_or_a_value_of_a_request() {
        // Values with SECRET may be in no file. Those with PRIVATE may be in the run file's plan alone.
        const RecordingServer server([](const QByteArray& request) {
            if (request.startsWith("GET /login")) {
                return respond_with(R"({"t": "SECRETextracted", "other": "SECRETbeside"})",
                                    "Set-Cookie: s=SECRETcookie\r\n");
            }
            if (request.startsWith("GET /go")) {
                return respond_with("See /cb?c=SECRETcode",
                                    "Location: /cb?c=SECRETcode#t=SECRETfragment\r\nX-Id: SECRETheader\r\n",
                                    302);
            }
            return respond_with(
                R"({"jwt": "SECRETissued"} )" + request + request.toUpper().toPercentEncoding(), {}, 500);
        });
        const QString plan =
            put_plan("p.json",
                     R"({'variables': {'tenant': 'PRIVATEvariable'}, 'profile': {'points': '0:30,1:30'},
            'setup': {'requests': [{'url': '@/login?u=PRIVATEsetup', 'extract': {'t': {'json': '$.t'}}}]},
            'thresholds': {'p95_ms': {'limit': 9000, 'step': 'GET )" +
                         server.url() + R"(/go?q=PRIVATEgo'}},
            'scenarios': [
              {'name': 'a', 'requests': [{'url': '@/a?q=PRIVATEquery&key=SECRETkey&e=${ env:VALUE }',
                 'headers': {'X-T': '${tenant}', 'X-Odd': '${t}', 'X-Auth': 'SECRETauth'}, 'auth': {'user': 'ann', 'password': 'SECRETpassword'}}]},
              {'name': 'b', 'requests': [{'method': 'POST', 'url': '@/b', 'body': '{\'note\': \'PRIVATEbody\', \'pin\': \'SECRETpin\'}'}]},
              {'name': 'c', 'requests': [{'url': '@/go?q=PRIVATEgo', 'expect': {'status': 200}}]}]})",
                     server);
        const QString stored = folder.filePath("r.kneepoint");
        const Ended ran = Program({"run", plan, "--out", stored, "--junit", folder.filePath("j.xml"),
                                   "--steps-csv", folder.filePath("s.csv")},
                                  {"env", "VALUE=SECRETenvironment"})
                              .wait();
        QString shared = ran.output + ran.errors + test::kneepoint({"analyze", stored, "--json"}).output;
        VERIFY_CONTAINS(shared, "POST /b HTTP/1.1");
        for (const QStringList& target : {QStringList{"r.html"}, {"r.svg", "--chart", "steps"}}) {
            QCOMPARE(test::kneepoint(QStringList{"export", stored, "--to", folder.filePath(target[0])} +
                                     target.mid(1))
                         .status,
                     0);
        }
        for (const char* name : {"j.xml", "s.csv", "r.html", "r.svg"}) {
            shared += QString(read_file(folder.filePath(name))).remove(QRegularExpression("base64,[^\"]*"));
        }
        const QString basic = QByteArray("ann:SECRETpassword").toBase64();
        QCOMPARE(leaks_in(shared, "SECRET|PRIVATE|" + basic), "");
        QCOMPARE(leaks_in(QString::fromLatin1(read_file(stored)), "SECRET|" + basic), "");
    }

    void a_failed_set_up_and_a_bad_url_quote_nothing() {
        const RecordingServer server([](const QByteArray&) { return respond_with(R"({"x": "PRIVATE"})"); });
        const QString plan =
            put_plan("s.json", R"({'profile': {'points': '0:1,1:1'}, 'requests': [{'url': '${env:BASE}/x'}],
            'setup': {'requests': [{'url': '@/', 'extract': {'t': {'json': '$.token'}}}]}})",
                     server);
        for (const QString& base : {server.url(), QString("PRIVATE bad://")}) {
            const Ended ended =
                Program({"run", plan, "--junit", folder.filePath("s.xml")}, {"env", "BASE=" + base}).wait();
            VERIFY_CONTAINS(ended.errors,
                            base == server.url() ? "nothing for t at $.token" : "${env:BASE}/x");
            QCOMPARE(leaks_in(ended.errors + read_file(folder.filePath("s.xml")), "PRIVATE"), "");
        }
        QCOMPARE(leaks_in(test::kneepoint({"try", "localhost:99999/?q=PRIVATE"}).errors, "PRIVATE"), "");
    }

    void a_file_from_elsewhere_is_sent_only_with_consent() {
        const RecordingServer server([](const QByteArray&) { return ok_response; });
        QDir(folder.path()).mkdir("inbox");
        put_file(folder.filePath("key"), "private");
        const QString plan = put_plan(
            "inbox/p.json",
            "{'profile': {'points': '0:1,1:1'}, 'requests': [{'url': '@/', 'body_file': '../key'}]}", server);
        const QString stored = folder.filePath("inbox/r.kneepoint");
        QCOMPARE(test::kneepoint({"run", plan, "--allow-files", "--out", stored}).status, 0);
        for (const QStringList& command : {QStringList{"run", plan},
                                           {"run", stored},
                                           {"try", plan},
                                           {"bench", plan},
                                           {"search", plan, "--max-rate", "9"},
                                           {"linearity", plan, "--rate", "9"}}) {
            const Ended refused = test::kneepoint(command);
            QCOMPARE(refused.status, 2);
            VERIFY_CONTAINS(refused.errors, "/key\nIf the server may have them, add --allow-files.");
        }
        QCOMPARE(server.requests().size(), 1);
        QVERIFY(server.requests().first().endsWith("private"));
    }
};

KNEEPOINT_SUITE(SharingTest)

} // namespace kneepoint::test::sharing_test

#include "sharing_test.moc"
