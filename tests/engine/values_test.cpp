#include "tests/support/journey_server.h"

#include <QTemporaryDir>

namespace kneepoint::test::values_test {

class ValuesTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder;

    static QString extracted(const QString& path, const QString& extractor) {
        const JourneyServer server;
        const TriedRequest last =
            tried(server.plan("{'url': '@" + path + "', 'extract': {'x': " + extractor + "}}"));
        return last.extracted.empty() ? last.fault : last.extracted.front().second;
    }

private slots:
    void extractors_find_their_matches() {
        QCOMPARE(extracted("/list", "{'json': '$.items[?@.price < 10].price', 'match': 'all'}"), "[9.50,5]");
        QCOMPARE(extracted("/list", "{'json': '$..id', 'match': 'last'}"), "3");
        QCOMPARE(extracted("/list", "{'json': '$..none', 'match': 'all', 'default': []}"), "[]");
        QCOMPARE(
            extracted("/list",
                      R"({'header': 'x-next', 'regex': '(\\w+)=(\\d+)', 'match': 2, 'format': '$2 $1'})"),
            "10 size");
        QCOMPARE(extracted("/list", R"({'header': '*', 'regex': 'HTTP/1.1 (\\d+)'})"), "200");
        QCOMPARE(extracted("/page", "{'css': 'li > a', 'attribute': 'href', 'match': 'all'}"),
                 "[\"/one\",\"/two\"]");
        QCOMPARE(extracted("/page", "{'xpath': '//li[2]/a'}"), "Two");
        QCOMPARE(extracted("/cookie", "{'cookie': 'sid'}"), "abc");
        VERIFY_CONTAINS(extracted("/page", "{'css': 'li', 'match': 3}"), "nothing for x");
    }

    void a_failed_check_says_what_it_found() {
        const JourneyServer server;
        const auto fault = [&](const QString& expect) {
            return tried(server.plan("{'url': '@/list', 'expect': {" + expect + "}}")).fault;
        };
        QCOMPARE(
            fault(
                "'json': {'$..id': 2}, 'headers': {'content-type': 'JSON'}, 'has': '$.big', 'max_ms': 60000"),
            "");
        QCOMPARE(fault("'json': {'$.items[0].id': 7}"),
                 "The response does not have $.items[0].id = 7. It has 1.");
        VERIFY_CONTAINS(fault("'headers': {'Content-Type': 'xml'}"), "It has \"application/json\".");
        VERIFY_CONTAINS(fault("'status': 201"), "200 is not one that was expected: 201");
        VERIFY_CONTAINS(tried(server.plan("{'url': '@/slow', 'expect': {'max_ms': 100}}")).fault,
                        "may take 100 ms");
    }

    void values_keep_their_types_in_json() {
        const JourneyServer server;
        put_file(folder.filePath("docs.csv"), "doc\n\"{\"\"a\"\": [1, 2]}\"\n");
        server.summary(R"({'url': '@/list', 'extract': {'item': {'json': '$.items[0]'}}},
            {'method': 'POST', 'url': '@/', 'body': '[${item}, ${tags}, ${raw:doc}, ${js:({n: tags.length})}]'})",
                       1, "'variables': {'tags': ['a', 'b']}, 'data': {'file': 'docs.csv'}", folder.path());
        QCOMPARE(server.last_body(), R"([{"id":1,"price":9.50}, ["a","b"], {"a": [1, 2]}, {"n":2}])");
    }

    void a_raw_value_is_followed_but_stays_on_its_server() {
        const JourneyServer server;
        const auto follow = [&](const QString& location, const QString& url) {
            const TriedRequest last =
                tried(server.plan("{'url': '@/moved/here?to=" + QUrl::toPercentEncoding(location) +
                                  "', 'extract': {'next': {'header': 'Location'}}}, {'url': '" + url + "'}"));
            return last.fault.isEmpty() ? QString(server.targets().split(' ').last()) : last.fault;
        };
        for (const char* url : {"@${raw:next}", "${raw:next}"}) {
            QCOMPARE(follow("/a/b?q=red%20hat&p=2", url), "/a/b?q=red%20hat&p=2");
            QCOMPARE(follow(server.url() + "/whole", url), "/whole");
            QCOMPARE(follow("../up", url), "/up");
            QCOMPARE(follow("@elsewhere.invalid/", url), "/moved/@elsewhere.invalid/");
            for (const char* other : {"//elsewhere.invalid/", "http://127.0.0.1:1/"}) {
                VERIFY_CONTAINS(follow(other, url), "another server");
            }
        }
        server.summary(
            R"({'set': {'v': '`a; b=1\\r\\nX-Evil: 1`'}}, {'url': '@/', 'headers': {'X-Raw': '${raw:v}', 'Cookie': 'c=${v}'}})");
        VERIFY_CONTAINS(server.requests().last(), "X-Raw: a; b=1  X-Evil: 1\r\n");
        VERIFY_CONTAINS(server.requests().last(), "Cookie: c=a%3B b=1  X-Evil: 1\r\n");
    }

    void generated_values_need_no_script() {
        const JourneyServer server;
        const Plan plan =
            server.plan(R"({'method': 'POST', 'url': '@/${counter}/${counter}/${counter:b}/${user_number}',
            'body': '${now:unix} ${now+1d:date} ${now} ${random:hex:6} ${random:email}'})",
                        2);
        QVERIFY(compile_plan(plan, {}, StopFlag())->scripts.empty());
        run(plan);
        QCOMPARE(server.targets(), "/1/2/1/1 /3/4/2/1");
        const QStringList words = QString(server.last_body()).split(' ');
        const QDateTime time = QDateTime::fromString(words[2], Qt::ISODate);
        VERIFY_NEAR(time.toSecsSinceEpoch(), words[0].toLongLong(), 60);
        VERIFY_NEAR(time.toSecsSinceEpoch(), QDateTime::currentSecsSinceEpoch(), 600);
        QVERIFY(QDate::fromString(words[1], Qt::ISODate) >= time.date());
        VERIFY_CONTAINS(words[3] + ' ' + words[4],
                        QRegularExpression(R"(^[0-9a-f]{6} [a-z.]+\d+@example.com$)"));
    }

    void a_users_values_last_and_a_missing_one_sends_nothing() {
        const JourneyServer server;
        server.summary("{'url': '@/${n}'}, {'url': '@/cookie'}, {'set': {'n': 'n + 1'}}", 3,
                       "'variables': {'n': 1}");
        QCOMPARE(server.targets(), "/1 /cookie /2 /cookie /3 /cookie");
        QVERIFY(!server.requests("GET /3").first().contains("sid"));
        const QJsonValue summary =
            server.summary("{'if': 'false', 'then': [{'set': {'x': '1'}}]}, {'url': '@/x/${x}'}");
        VERIFY_CONTAINS(summary["examples"][0]["reason"].toString(), "No step has given ${x} a value");
        QVERIFY(server.requests("GET /x").isEmpty());
    }

    void a_charset_holds_for_forms_and_queries() {
        const JourneyServer server;
        server.summary("{'url': '@/?q=${v}', 'charset': 'ISO-8859-1', 'form': {'ä': '${v}'}}", 1,
                       "'variables': {'v': 'Größe'}");
        QCOMPARE(server.targets() + ' ' + server.last_body(), "/?q=Gr%F6%DFe %E4=Gr%F6%DFe");
    }

    void each_data_file_is_dealt_in_its_own_way() {
        for (const char* name : {"a", "b", "c", "d"}) {
            put_file(folder.filePath(name), name + QByteArray("\n1\n2\n3\n"));
        }
        const JourneyServer server;
        server.summary("{'repeat': 2, 'requests': [{'url': '@/${a}${b}${c}'}]}, {'next_row': 'd'}, "
                       "{'next_row': 'd'}, {'url': '@/${d}'}",
                       2,
                       R"('data': [{'file': 'a'}, {'file': 'b', 'per': 'user'}, {'file': 'c', 'per': 'use'},
                                   {'file': 'd', 'order': 'unique', 'end_value': 'end'}])",
                       folder.path());
        QCOMPARE(server.targets(), "/111 /112 /2 /213 /211 /end");
    }

    void unique_rows_end_the_run() {
        QByteArray csv = "id\n";
        for (int id = 0; id < 50; ++id) {
            csv += QByteArray::number(id) + '\n';
        }
        put_file(folder.filePath("ids"), csv);
        for (const char* unit : {"rate", "users"}) {
            const JourneyServer server;
            const SharedReport report =
                run(plan_of(QString(R"({'profile': {'unit': '%1', 'points': '0:100,3600:100'}, 'threads': 2,
                'data': {'file': 'ids', 'order': 'unique'}, 'requests': [{'url': '@/${id}'}]})")
                                .arg(unit),
                            server.url(), folder.path()));
            const QByteArrayList sent = server.targets().split(' ');
            QCOMPARE(sent.size(), 50);
            QCOMPARE(QSet(sent.begin(), sent.end()).size(), 50);
            QCOMPARE(report->run.totals.sent, 50);
            QCOMPARE(report->run.totals.completed_here.ok(), 50);
        }
    }

    void every_machine_sends_every_scenario() {
        const Plan plan = plan_of(R"({'profile': {'points': '0:1,1:1'}, 'scenarios': [
            {'weight': 3, 'requests': [{'url': '@/a'}]}, {'requests': [{'url': '@/b'}]}]})",
                                  "127.0.0.1:1");
        for (int machine = 0; machine < 2; ++machine) {
            const CompiledPlan compiled = compile_plan(plan, {}, StopFlag(), {}, {machine, 2}).value();
            std::size_t rare = 0;
            for (int number = machine; number < 80; number += 2) {
                rare += compiled.flow_for(number);
            }
            QCOMPARE(rare, 10U);
        }
    }
};

KNEEPOINT_SUITE(ValuesTest)

} // namespace kneepoint::test::values_test

#include "values_test.moc"
