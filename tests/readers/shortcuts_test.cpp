#include "core/base/json_parser.h"
#include "core/base/json_path.h"
#include "core/base/random.h"
#include "core/engine/matches.h"
#include "core/engine/request_template.h"
#include "core/plan/escaping.h"
#include "tests/support/checks.h"

namespace kneepoint::test::shortcuts_test {

QString random_text(Random& random, const QStringList& pieces, std::size_t most) {
    QString text;
    for (std::size_t left = random.below(most + 1); left > 0; --left) {
        text += pieces[static_cast<qsizetype>(random.below(pieces.size()))];
    }
    return text;
}

QString random_json(Random& random, int depth) {
    const std::size_t kind = random.below(depth < 4 ? 4 : 1);
    if (kind == 0) {
        static const QStringList scalars{"1",
                                         "-0",
                                         "19.90",
                                         "1e5",
                                         "1e999",
                                         "18446744073709551616",
                                         "true",
                                         "null",
                                         R"("")",
                                         R"("é ,]}")",
                                         R"("\"\u00e9\ud800\/")"};
        return scalars[static_cast<qsizetype>(random.below(scalars.size()))];
    }
    QStringList items;
    for (std::size_t left = random.below(4); left > 0; --left) {
        static const QStringList names{R"("a":)", R"( "a" : )", R"("b":)", R"("é":)", R"("\u0061":)"};
        items << (kind == 1 ? "" : names[static_cast<qsizetype>(random.below(names.size()))]) +
                     random_json(random, depth + 1);
    }
    return kind == 1 ? '[' + items.join(", ") + ']' : '{' + items.join(',') + '}';
}

const QStringList odd_pieces{"a", "7",  ".",  "/",  "?",  "#",    "%",    "%2F", " ", "+",    "&", "=",
                             "é", "😀", "\"", "\\", "\n", "\x01", "\x1f", "<",   "'", "-1.5", "[", "~"};

class ShortcutsTest : public QObject {
    Q_OBJECT

private slots:
    void scanning_json_finds_what_its_tree_holds() {
        Random random(1, 0);
        int scanned = 0;
        for (int round = 0; round < 5000; ++round) {
            QByteArray json = random_json(random, 0).toUtf8();
            if (round % 3 == 0) {
                json.replace(static_cast<qsizetype>(random.below(json.size())), 1,
                             random_text(random, {",", "\"", "0", "}", "\\", "\t", "e"}, 1).toUtf8());
            }
            const JsonPath path =
                JsonPath::parse('$' + random_text(random, {".a", ".a", ".é", "[0]", "[1]", "[*]", "[-1]"}, 3))
                    .value();
            if (Matches found{.texts_are_json = true};
                path.scan({json.data(), static_cast<std::size_t>(json.size())}, found.texts)) {
                const auto tree = parse_json_value(json);
                QVERIFY2(tree, json);
                Value::List expected;
                for (const auto nodes = path.select(*tree); const Value* each : *nodes) {
                    expected.push_back(*each);
                }
                QCOMPARE(to_json(found.all()), to_json(expected));
                scanned += expected.empty() ? 0 : 1;
            }
        }
        QVERIFY(scanned > 500);
    }

    void a_match_keeps_its_first_character_whatever_that_is() {
        QCOMPARE(Matches{{"\xef\xbb\xbf"
                          "x"}}
                     .at(0)
                     .text()
                     .size(),
                 2);
    }

    void values_are_escaped_as_qt_does_it() {
        Random random(2, 0);
        for (int round = 0; round < 2000; ++round) {
            const QString text = random_text(random, odd_pieces, 5);
            const auto escaped = [&](Escape escape) {
                QString out;
                append_escaped(out, text, escape, {});
                return out;
            };
            QCOMPARE(escaped(Escape::Percent), QUrl::toPercentEncoding(text));
            QCOMPARE('"' + escaped(Escape::JsonString) + '"', to_json(text));
            QCOMPARE(escaped(Escape::Xml), text.toHtmlEscaped().replace('\'', "&apos;"));
        }
    }

    void a_request_that_is_filled_again_is_as_a_new_one() {
        const Scope scope{nullptr, {}, {{"value", 0}}, {"value"}};
        for (const Auth& auth : {Auth{Auth::Kind::Bearer, {}, "t"},
                                 {Auth::Kind::Basic, "a", "b"},
                                 {Auth::Kind::Basic, "a", "${value}"}}) {
            BodyStore bodies;
            const Request request{.method = "POST",
                                  .url = "shop.test/${value}",
                                  .headers = {{"A", "${value}"}, {"B", "b"}},
                                  .body = FormBody{{{"c", "${value}"}}},
                                  .auth = auth};
            const RequestTemplate compiled = RequestTemplate::compile(request, {}, {}, scope, bodies).value();
            MessageParts parts = compiled.fill({{Value("the first")}}).value();
            QVERIFY(compiled.refill(parts, {{Value("b")}}, {}));
            const QString sent = QString::fromStdString(make_message(parts).bytes);
            VERIFY_CONTAINS(sent, "POST /b HTTP/1.1\r\n");
            VERIFY_CONTAINS(sent, "\r\nA: b\r\nB: b\r\n");
            VERIFY_CONTAINS(sent, auth.kind == Auth::Kind::Bearer ? "Authorization: Bearer t\r\n"
                                                                  : "Authorization: Basic YTpi\r\n");
            VERIFY_CONTAINS(sent, "Content-Type: application/x-www-form-urlencoded\r\n");
            QVERIFY2(sent.count("Authorization") == 1 && sent.endsWith("Content-Length: 3\r\n\r\nc=b"),
                     qPrintable(sent));
        }
    }

    void a_target_that_is_filled_in_as_bytes_is_that_of_the_whole_url() {
        Random random(3, 0);
        const Scope scope{nullptr, {}, {{"value", 0}}, {"value"}};
        const QStringList literals{"a",  "/", "/../b", "?",  "#",        "%2F",     "%zz",
                                   " c", "é", "[",     "=&", "${value}", "${value}"};
        for (int round = 0; round < 1000; ++round) {
            const QString url = "http://shop.test/" + random_text(random, literals, 6);
            const QString value = 'v' + random_text(random, odd_pieces, 3);
            BodyStore bodies;
            const auto request = RequestTemplate::compile({.url = url}, {}, {}, scope, bodies);
            VERIFY_OK(request);
            const RequestUrl filled = request->fill({{value}})->url;
            const RequestUrl expected(
                parse_url(QString(url).replace("${value}", QUrl::toPercentEncoding(value))).value());
            QCOMPARE(QString::fromStdString(filled.target()), QString::fromStdString(expected.target()));
            QCOMPARE(RequestUrl(filled.whole()).target(), filled.target());
        }
    }
};

KNEEPOINT_SUITE(ShortcutsTest)

} // namespace kneepoint::test::shortcuts_test

#include "shortcuts_test.moc"
