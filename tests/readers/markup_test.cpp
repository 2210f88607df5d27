#include "core/markup/embedded_resources.h"
#include "core/markup/markup_query.h"
#include "tests/support/checks.h"

#include <QTemporaryDir>

#include <future>

namespace kneepoint::test::markup_test {

using Cases = std::vector<std::pair<QString, QString>>;

/// The values with "|" between them, "gave up", or the error's message.
QString found(const Result<MarkupQuery>& query, const Markup& document) {
    if (!query) {
        return query.error().message;
    }
    const auto values = query->values_in(document);
    if (!values) {
        return "gave up";
    }
    QStringList texts;
    std::ranges::transform(*values, std::back_inserter(texts), &Value::text);
    return texts.join('|');
}

QString css(const QString& selector, const QByteArray& html, const QString& attribute = {}) {
    return found(MarkupQuery::from_css(selector, attribute), Markup::parse(html, "text/html"));
}

QString xpath(const QString& path, const QByteArray& xml) {
    return found(MarkupQuery::from_xpath(path), Markup::parse(xml, "application/xml; charset=utf-8"));
}

class MarkupTest : public QObject {
    Q_OBJECT

private slots:
    void selectors_match_as_their_specifications_say() {
        const QByteArray html =
            R"(<ul><li id=a:b class="x y">1<li lang=en-GB title="It's">2<li class=xy>3<li><b>4</b></ul>)";
        for (const auto& [selector, expected] : Cases{{"UL > LI", "1|2|3|4"},
                                                      {R"(#a\:b, #a\3a b)", "1"},
                                                      {"b, .x", "1|4"},
                                                      {"[lang|=EN]", "2"},
                                                      {"[class^=x][class$=y]", "1|3"},
                                                      {"[class*='']", ""},
                                                      {R"([title="it's" i])", "2"},
                                                      {R"([title="it's"])", ""},
                                                      {".x + li", "2"},
                                                      {".x ~ :not(.xy, :has(> b))", "2"},
                                                      {"ul :is(b, .xy)", "3|4"},
                                                      {"li:has(+ li b)", "3"},
                                                      {"li:nth-child(odd)", "1|3"},
                                                      {"li:nth-last-child(-n + 2)", "3|4"},
                                                      {"ul :only-of-type", "4"},
                                                      {"li:eq(1)", "2"},
                                                      {"li:lt(1), li:gt(2)", "1|4"},
                                                      {":root", "1234"}}) {
            QCOMPARE(selector + ": " + css(selector, html), selector + ": " + expected);
        }
        QCOMPARE(css("p:contains(é (b))", "<p> É\n (B) <p>c"), "É (B)");
        QCOMPARE(css("p:empty", "<p id=a></p><p id=b> </p><p></p>", "ID"), "a");
        QCOMPARE(css(":checked", "<input type=RADIO checked id=a><input checked id=b>", "id"), "a");
        QCOMPARE(css("input:disabled", "<fieldset disabled><legend><input id=a></legend><input id=b>", "id"),
                 "b");
    }

    void a_query_that_is_not_understood_is_refused() {
        for (const auto& [selector, part] : Cases{{"a:hover", ":hover"},
                                                  {"a::before", "::before"},
                                                  {"svg|a", "namespace"},
                                                  {"a >", "character 4"},
                                                  {"", "write a tag"},
                                                  {"[a!=b]", "\"!\""},
                                                  {":nth-child(1 of a)", "\"of\""},
                                                  {QString(":not(").repeated(10'000), "at most 200"}}) {
            VERIFY_CONTAINS(fault_of(MarkupQuery::from_css(selector)), part);
        }
        for (const auto& [path, part] : Cases{{"//a[matches(., 'b')]", "matches()"},
                                              {"//a[contains(.)]", "to 2"},
                                              {"//a[$b]", "variable"},
                                              {"//a[", "character 4"},
                                              {"//", "syntax"},
                                              {"", "syntax"},
                                              {"count(1)", "nodes"}}) {
            VERIFY_CONTAINS(fault_of(MarkupQuery::from_xpath(path)), part);
        }
    }

    void html_is_nested_as_in_a_browser() {
        QCOMPARE(css("body > table > tbody > tr > td", "<table><td>1<td>2<tr><td>3</table>"), "1|2|3");
        QCOMPARE(css("video > *", "<video><source id=a><track id=b><wbr id=c></video>", "id"), "a|b|c");
        QCOMPARE(css("body > section, a > div", "<p><section>1</section><a><div>2</div></a>"), "1|2");
        QCOMPARE(css("b", "<script>'<b>1</b>'</script><textarea><b>2</b></textarea><!-- <b> --><b>3"), "3");
        QCOMPARE(css("p > b", "<p><b>1<p>2</b>3<p>4"), "1|2");
        QCOMPARE(css("svg > *", "<svg><path id=a /><path id='b'/></svg>", "id"), "a|b");
        QCOMPARE(css("a", "<meta charset=latin1><a href='é?a&amp;b&copy=&#x41;&plus;&#128;'>", "href"),
                 "é?a&b&copy=A+€");
        QCOMPARE(css("b", QByteArray("<div>").repeated(10'000) + "<b>1"), "1");
        QCOMPARE(xpath("//body/a", "<a>not well-formed"), "not well-formed");
    }

    void xpath_finds_names_as_the_document_writes_them() {
        const QByteArray xml =
            R"(<?xml version="1.0" encoding="UTF-16"?><s:Body xmlns:s="urn:s" xmlns="urn:d">
            <item id="1"> é </item><item id="2" s:n="x"><div>4</div></item></s:Body>)";
        for (const auto& [path, expected] : Cases{{"//item", " é |4"},
                                                  {"/s:Body/item[2]/@id", "2"},
                                                  {"//@s:n", "x"},
                                                  {"count(//*[namespace-uri()='urn:d'])", "3"},
                                                  {"//div div 8", "0.5"},
                                                  {"//div * //div = 16", "true"},
                                                  {"//item[div and @id]/attribute::id", "2"},
                                                  {"name(/*)", "s:Body"},
                                                  {"//other:item", ""}}) {
            QCOMPARE(xpath(path, xml), expected);
        }
        QCOMPARE(found(MarkupQuery::from_css("Body > item", "s:n"), Markup::parse(xml, {})), "x");
        QCOMPARE(found(MarkupQuery(), Markup::parse(xml, {})), "");
    }

    void entities_read_no_file_and_do_not_multiply() {
        const QTemporaryDir folder;
        put_file(folder.filePath("text"), "private");
        const QByteArray file = folder.filePath("text").toUtf8();
        QCOMPARE(xpath("/a", "<!DOCTYPE a [<!ENTITY e SYSTEM '" + file + "'><!ENTITY i 'in'>]><a>&e;&i;</a>"),
                 "in");
        QCOMPARE(xpath("/a", "<!DOCTYPE a [<!ENTITY e 'x'><!ENTITY f '&e;&e;'>]><a>1&f;</a>"), "1");
        QCOMPARE(xpath("/a", "<!DOCTYPE a [<!ENTITY e '" + QByteArray(5'000, 'x') + "'>]><a>1" +
                                 QByteArray("&e;").repeated(5'000) + "</a>"),
                 "1");
    }

    void a_search_that_would_hang_gives_up() {
        const QByteArray list = "<a>" + QByteArray("<b/>").repeated(2'000) + "</a>";
        QCOMPARE(xpath("//*[count(//*[count(//*) > 1]) > 1]", list), "gave up");
    }

    void threads_share_a_query_and_a_document() {
        const auto query = MarkupQuery::from_css("p:last-child");
        const Markup page = Markup::parse("<p>1<p>2", {});
        std::vector<std::future<QString>> results(4);
        std::ranges::generate(
            results, [&] { return std::async(std::launch::async, [&] { return found(query, page); }); });
        for (auto& result : results) {
            QCOMPARE(result.get(), "2");
        }
    }

    void a_page_embeds_what_a_browser_would_fetch() {
        const Markup page =
            Markup::parse(R"html(<base href="/b/"><link rel="Shortcut Icon" href=1><link rel=next href=no>
            <noscript><img src=no></noscript><script src=" 2#x "></script><img src=2><img src=no loading=lazy><img src="">
            <img src=no srcset="no 2x, 3,a 1x"><img src="data:,"><template><img src=no></template><iframe src=4></iframe>
            <embed src=5><object data=6></object><video poster=7 src=no></video><input type=image src=8><input src=no>
            <p style="background: URL('9'), url(//other.example/10); fill: url(#no)">)html",
                          "text/html");
        QStringList urls;
        for (const QUrl& url : embedded_resources(page, QUrl("https://shop.example/a/page"))) {
            urls << url.toString().remove("https://shop.example/b/");
        }
        QCOMPARE(urls.join(' '), "1 2 3,a 4 5 6 7 8 9 https://other.example/10");
    }
};

KNEEPOINT_SUITE(MarkupTest)

} // namespace kneepoint::test::markup_test

#include "markup_test.moc"
