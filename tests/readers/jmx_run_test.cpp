#include "core/import/plan_import.h"
#include "core/run/execute.h"
#include "tests/support/checks.h"
#include "tests/support/jmx_text.h"
#include "tests/support/scripted_server.h"

#include <QElapsedTimer>

/// Imported plans, judged by what a server receives.
namespace kneepoint::test::jmx_run_test {

using namespace kneepoint::test::jmx_text;

namespace {

/// An element whose keys all start with `prefix` and a dot.
QString with(const QString& type, const QString& prefix, NamedTexts values, const QString& children = {}) {
    for (auto& [key, value] : values) {
        key.prepend(prefix + '.');
    }
    return element(type, settings(values), children);
}

QString with(const QString& type, const NamedTexts& values, const QString& children = {}) {
    return with(type, type, values, children);
}

QString counter(const QString& name, const NamedTexts& more = {}) {
    NamedTexts values{{"name", name}, {"start", "1"}, {"incr", "1"}};
    values.insert(values.end(), more.begin(), more.end());
    return with("CounterConfig", values);
}

QString regex(const QString& name, const QString& pattern, const QString& match = "1",
              const QString& shape = "$1$") {
    return with("RegexExtractor",
                {{"refname", name}, {"regex", pattern}, {"match_number", match}, {"template", shape}});
}

QString json(const QString& name, const QString& path, const QString& match = "1") {
    return with("JSONPostProcessor", {{"referenceNames", name},
                                      {"jsonPathExprs", path},
                                      {"match_numbers", match},
                                      {"defaultValues", "none"}});
}

QString when(const QString& condition, const QString& children) {
    return with(
        "IfController",
        {{"condition", condition}, {"useExpression", condition.startsWith("${__") ? "true" : "false"}},
        children);
}

QString each(const QString& list, const QString& children) {
    return with("ForeachController", {{"inputVal", list}, {"returnVal", "x"}}, children);
}

QString action(int kind) {
    return with("TestAction", "ActionProcessor", {{"action", QString::number(kind)}});
}

QString post(const QString& path, const NamedTexts& fields, const NamedTexts& more = {}) {
    return sampler(path, {}, settings({{"HTTPSampler.method", "POST"}}) + settings(more) + arguments(fields));
}

QString data_set(const NamedTexts& more) {
    return element("CSVDataSet",
                   settings({{"filename", "rows.csv"}, {"variableNames", "r"}}) + settings(more));
}

QByteArray response_to(const QByteArray& request) {
    if (request.startsWith("GET /json")) {
        return respond_with(
            R"({"price":10.0,"nul":null,"cart":{"a":[1,2]},"next":"/items/7?x=a%2Bb","a-b":3,)"
            R"("items":[{"id":1,"n":"p"},{"id":2,"n":"q"}]})");
    }
    if (request.startsWith("GET /page")) {
        return respond_with(
            R"(<p><input name="csrf" value="T0K"><a href="?id=1">a</a><a href="?id=2">b</a></p>)",
            "Content-Type: text/html\r\nSet-Cookie: sid=new\r\n");
    }
    if (request.startsWith("GET /auth")) {
        return respond_with("", "Location: /back?code=C0DE\r\n", 302);
    }
    if (request.startsWith("GET /back")) {
        return respond_with("", "Location: /home?at=last\r\n", 302);
    }
    if (request.startsWith("GET /slow")) {
        std::this_thread::sleep_for(std::chrono::milliseconds(300));
    }
    if (request.startsWith("GET /xml")) {
        return respond_with(R"(<a xmlns:s="urn:s"><s:b>7</s:b></a>)", "Content-Type: text/xml\r\n");
    }
    return request.startsWith("PUT") ? respond_with("", "Location: /done\r\n", 302)
                                     : respond_with("ok", {}, request.startsWith("GET /404") ? 404 : 200);
}

} // namespace

class JmxRunTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    QByteArrayList requests_;
    qint64 failures_ = 0;

    /// The target and the body of each request of one thread. `beside` are further elements of the test plan.
    QString sent(int loops, const QString& children, const QString& beside = {}) {
        const RecordingServer server(response_to);
        const QString defaults =
            with("ConfigTestElement", "HTTPSampler",
                 {{"domain", "127.0.0.1"}, {"port", QString::number(QUrl(server.url()).port())}});
        put_file(folder_.filePath("plan.jmx"),
                 ("<jmeterTestPlan><hashTree>" +
                  element("TestPlan", {}, defaults + beside + group({1, 0, loops, 0}, children)) +
                  "</hashTree></jmeterTestPlan>")
                     .toUtf8());
        const auto imported = import_plan(folder_.filePath("plan.jmx"));
        if (!imported || !imported->unsupported.isEmpty()) {
            return imported ? imported->unsupported.join('\n') : imported.error().message;
        }
        StopFlag stop;
        const auto outcome = execute_run(imported->plan, {}, stop, [](const SharedReport&) {});
        if (!outcome) {
            return outcome.error().message;
        }
        failures_ = outcome->report->run.totals.completed_here.failures.total_judged();
        requests_ = server.requests();
        QStringList all;
        for (const QByteArray& request : requests_) {
            const QByteArray body = request.mid(request.indexOf("\r\n\r\n") + 4);
            all << request.split(' ').at(1) + (body.isEmpty() ? QByteArray() : '<' + body + '>');
        }
        return all.join(' ');
    }

    bool passes(const QString& path, const QString& check) {
        const QString targets = sent(1, sampler(path, check));
        if (targets != path) {
            qFatal("%s", qPrintable(targets));
        }
        return failures_ == 0;
    }

private slots:
    void counters_move_with_their_controllers() {
        QCOMPARE(sent(3, counter("a", {{"end", "2"}}) +
                             counter("b", {{"start", "10"}, {"incr", "5"}, {"format", "u_000"}}) +
                             loop(2, counter("c", {{"per_user", "true"}, {"reset_on_tg_iteration", "true"}}) +
                                         sampler("/${a}/${b}/${c}/${__counter(TRUE,)}"))),
                 "/1/u_010/1/1 /1/u_010/2/2 /2/u_015/1/3 /2/u_015/2/4 /1/u_020/1/5 /1/u_020/2/6");
    }

    void a_throughput_controller_runs_at_jmeters_turns() {
        const auto share = [](const char* style, const char* amount, const QString& children) {
            return with("ThroughputController",
                        {{"style", style}, {"percentThroughput", amount}, {"maxThroughput", amount}},
                        children);
        };
        QCOMPARE(sent(7, share("1", "30", sampler("/30")) + share("1", "50", sampler("/50")) +
                             share("0", "2", sampler("/two")) + sampler("/e")),
                 "/two /e /30 /50 /two /e /e /50 /e /e /30 /50 /e /e");
    }

    void once_only_starts_over_with_its_loop() {
        QCOMPARE(sent(2, once(sampler("/once")) + loop(2, once(sampler("/inner")) + sampler("/a")) +
                             when("true", once(sampler("/if")))),
                 "/once /inner /a /a /if /inner /a /a");
    }

    void controllers_take_one_child() {
        const QString block = element("GenericController", {}, sampler("/b1") + sampler("/b2"));
        QCOMPARE(sent(3, with("InterleaveControl", {{"style", "1"}}, sampler("/a") + block)),
                 "/a /b1 /b2 /a");
        QCOMPARE(
            sent(3, counter("n") +
                        with("SwitchController", {{"value", "${n}"}},
                             sampler("/0") + sampler("/1") + sampler("/2")) +
                        with("SwitchController", {{"value", "/s${n}"}},
                             sampler("/s2") + element("GenericController", {}, sampler("/d"), "Default"))),
            "/1 /d /2 /s2 /0 /d");
        const QString drawn = sent(40, element("RandomController", {}, sampler("/a") + sampler("/b")));
        QVERIFY(requests_.size() == 40 && drawn.contains("/a") && drawn.contains("/b"));
        const QString shuffled = sent(40, element("RandomOrderController", {}, sampler("/a") + block));
        QVERIFY(shuffled.count("/b1 /b2") == 40 && shuffled.count("/a") == 40 && shuffled.contains("/a /a"));
        QCOMPARE(sent(1, element("ParallelSampler", {}, sampler("/a") + sampler("/a")) + sampler("/z")),
                 "/a /a /z");
    }

    void conditions_are_evaluated_as_in_their_languages() {
        QCOMPARE(sent(1, variables({{"n", "0"}}) +
                             with("WhileController", {{"condition", "${__javaScript(${n} < 3)}"}},
                                  sampler("/${__intSum(${n},1,n)}")) +
                             when(R"("${n}" == "3" && ${n} > 2)", sampler("/js")) +
                             when("${__jexl3(${n} / 2 eq 1)}", sampler("/jexl")) +
                             when(R"(${__groovy(vars.get("n").toInteger() / 2 == 1)})", sampler("/no")) +
                             when(R"(${__groovy(vars.get("later") == null)})",
                                  sampler("/page", regex("later", "id=(.)"))) +
                             with("WhileController", {}, sampler("/404")) + sampler("/end")),
                 "/1 /2 /3 /js /jexl /page /404 /end");
    }

    void text_stays_text_in_a_script() {
        put_file(folder_.filePath("rows.csv"), "\" || true || \"\n");
        QCOMPARE(
            sent(1,
                 data_set({}) + when(R"("${r}" == "x")", sampler("/no")) +
                     post("/b", {{"", R"x(${__base64Decode(${__base64Encode("';fail();\${env:PATH})})})x"}})),
            R"(/b<"';fail();${env:PATH}>)");
    }

    void flow_control_skips_what_follows() {
        const auto at_two = [](int kind) {
            return loop(3, counter("n", {{"per_user", "true"}, {"reset_on_tg_iteration", "true"}}) +
                               sampler("/a${n}") + when("${n} == 2", action(kind)) + sampler("/b")) +
                   sampler("/z");
        };
        QCOMPARE(sent(2, at_two(3)), "/a1 /b /a2 /a1 /b /a2");
        QCOMPARE(sent(1, at_two(4)), "/a1 /b /a2 /a3 /b /z");
        QCOMPARE(sent(1, at_two(5)), "/a1 /b /a2 /z");
    }

    void patterns_give_matches_and_groups() {
        QCOMPARE(sent(1, sampler("/page", regex("id", R"((id)=(\d))", "-1", "$2$-$1$") +
                                              regex("t", R"x(name="(.+?)" value="(.+?)")x", "0", "$2$") +
                                              regex("two", "id=(.)", "2")) +
                             each("id", sampler("/${x}")) +
                             sampler("/${id_matchNr}/${id_2}/${id_1_g2}/${t_g1}/${t}/${__V(id_${two})}",
                                     regex("t", "absent(.)")) +
                             sampler("/page?${t}", regex("text", R"(id=${two}">(.))")) + sampler("/${text}")),
                 "/page /1-id /2-id /2/2-id/1/csrf/T0K/2-id /page?T0K /b");
    }

    void json_goes_in_as_it_is() {
        QCOMPARE(
            sent(1, sampler("/json",
                            json("p", "$.price") + json("z", "nul") + json("c", "$.cart") +
                                json("next", "$.next") + json("d", "$.a-b") + json("id", "$..id", "-1") +
                                with("JMESPathExtractor", "JMESExtractor",
                                     {{"referenceName", "j"}, {"jmesPathExpr", "items[?n=='q'].id"}})) +
                        post("${next}", {{"", R"({"p":"${p}","z":"${z}","c":${c},"d":${d},"j":${j}})"}}) +
                        each("id", sampler("/json", json("n", "$.items[?(@.id == ${x})].n") +
                                                        json("m", "$..[?(@.id == '${x}')].n") +
                                                        json("k", "$.cart.a[${x}]")) +
                                       sampler("/${n}${m}${k}"))),
            R"(/json /items/7?x=a%2Bb<{"p":"10.0","z":"none","c":{"a":[1,2]},"d":3,"j":2}> /json /pp2 /json /qqnone)");
    }

    void markup_and_boundaries_are_searched() {
        QCOMPARE(
            sent(
                1,
                sampler("/page",
                        with("HtmlExtractor", {{"refname", "c"}, {"expr", "input"}, {"attribute", "value"}}) +
                            with("XPathExtractor", {{"refname", "a"}, {"xpathQuery", "//a"}}) +
                            with("BoundaryExtractor",
                                 {{"refname", "b"}, {"lboundary", "name=\""}, {"rboundary", "\""}}) +
                            with("BoundaryExtractor",
                                 {{"refname", "d"}, {"lboundary", "${b}\" value=\""}, {"rboundary", "\""}})) +
                    sampler("/xml",
                            with("XPath2Extractor", "XPathExtractor2",
                                 {{"refname", "n"}, {"xpathQuery", "//o:b"}, {"namespaces", "o=urn:s"}})) +
                    sampler("/${c}/${a}${a_2}/${b}/${d}/${n}")),
            "/page /xml /T0K/ab/csrf/T0K/7");
    }

    void assertions_pass_and_fail_as_in_jmeter() {
        const auto value = [](const char* path, const char* wanted, const char* inverted = "false") {
            return element("JSONPathAssertion", settings({{"JSON_PATH", path},
                                                          {"EXPECTED_VALUE", wanted},
                                                          {"JSONVALIDATION", "true"},
                                                          {"INVERT", inverted}}));
        };
        QVERIFY(passes("/json", value("$.price", "10.0") + value("$.items[*].n", "[q-z]") +
                                    value("$.next", "x", "true")));
        QVERIFY(!passes("/json", value("$.items[*].n", "[r-z]")));
        const auto size = [](const char* bytes) {
            return element("SizeAssertion", settings({{"Assertion.test_field", "SizeAssertion.response_data"},
                                                      {"SizeAssertion.size", bytes},
                                                      {"SizeAssertion.operator", "1"}}));
        };
        QVERIFY(passes("/", size("2")) && !passes("/", size("3")));
        QVERIFY(passes("/page", assertion("headers", 2, {"sid=\\w+"})) &&
                !passes("/", assertion("headers", 16, {"sid"})));
        const auto xpath = [](const char* path) {
            return with("XPathAssertion", "XPath", {{"xpath", path}});
        };
        QVERIFY(passes("/page", xpath("//input") + xpath("count(//a) = 2")) &&
                !passes("/page", xpath("//img")));
    }

    void a_data_set_is_read_as_its_options_say() {
        put_file(folder_.filePath("rows.csv"), "a;1\n\"b\"; 2\n");
        const QString body = post("/", {{"", "${r}"}});
        QCOMPARE(sent(1, loop(3, data_set({}) + body)), R"(/<a;1> /<"b"; 2> /<a;1>)");
        QCOMPARE(sent(1, data_set({{"variableNames", "q,r"},
                                   {"delimiter", ";"},
                                   {"ignoreFirstLine", "true"},
                                   {"quotedData", "true"}}) +
                             post("/", {{"", "${q}${r}"}})),
                 "/<b 2>");
        QCOMPARE(sent(3, data_set({{"recycle", "false"}}) + body), R"(/<a;1> /<"b"; 2> /<<EOF>>)");
        QCOMPARE(
            sent(9,
                 data_set({{"recycle", "false"}, {"stopThread", "true"}, {"shareMode", "shareMode.thread"}}) +
                     body),
            R"(/<a;1> /<"b"; 2>)");
        // JMeter starts a round from the last element to the first.
        const QString copy =
            element("UserParameters",
                    nested("UserParameters.names", settings({{"0", "old"}})) +
                        nested("UserParameters.thread_values", nested("0", settings({{"0", "${r}"}}))) +
                        settings({{"UserParameters.per_iteration", "true"}}));
        QCOMPARE(sent(2, data_set({}) + copy + post("/", {{"", "${old}"}})), "/<${r}> /<a;1>");
    }

    void a_setup_groups_properties_reach_every_user() {
        const QString script =
            element("JSR223PostProcessor",
                    settings({{"script",
                               "def t = vars.get('t')\nlog.info(prev.getURL())\nprops.put('b', t + '!')"}}));
        const QString setup = group({1, 0, 1, 0},
                                    sampler("/page", regex("t", "value=\"(.+?)\"") + script) +
                                        sampler("/set${__setProperty(a,${t})}"),
                                    "SetupThreadGroup");
        QCOMPARE(sent(2, sampler("/${__P(a)}/${__property(b)}"), setup), "/page /set /T0K/T0K! /T0K/T0K!");
        // A variable is worked out once.
        const QStringList ids = sent(2, variables({{"id", "${__UUID()}"}}) + sampler("/${id}")).split(' ');
        QVERIFY2(ids.size() == 2 && ids[0] == ids[1] && ids[0].size() == 37, qPrintable(ids.join(' ')));
    }

    void functions_give_what_jmeters_give() {
        QCOMPARE(sent(1, post("/", {{"", "${__urlencode(a b&c)} ${__split(1|2,s,|)} ${s_n}${s_2} "
                                         "${__RandomString(3,z)} ${__javaScript(Math.floor(7/2)+\"x\")} "
                                         "${__threadNum} ${__digest(MD5,abc)} "
                                         "${__RandomDate(dd.MM.yyyy,01.02.2020,02.02.2020)} ${nothing}"}})),
                 "/<a+b%26c 1|2 22 zzz 3x 1 900150983cd24fb0d6963f7d28e17f72 01.02.2020 ${nothing}>");
        QCOMPARE(sent(2, element("LoopController", settings({{"LoopController.loops", "${__jexl3(5/2)}"}}),
                                 sampler("/${__iterationNum}${__jm__in__idx}"), "in")),
                 "/10 /11 /20 /21");
    }

    void timers_and_a_runtime_take_their_time() {
        const QString range = settings({{"ConstantTimer.delay", "100"}, {"RandomTimer.range", "2"}});
        QElapsedTimer clock;
        clock.start();
        QCOMPARE(sent(2, sampler("/", element("GaussianRandomTimer", range) +
                                          element("PoissonRandomTimer", range))),
                 "/ /");
        QVERIFY(clock.restart() > 350 && failures_ == 0);
        QVERIFY(sent(1, with("RunTime", {{"seconds", "1"}}, sampler("/a") + timer(300)) + sampler("/z"))
                    .endsWith("/a /z"));
        QVERIFY(clock.elapsed() >= 1000 && requests_.size() <= 5);
    }

    void a_pattern_finds_a_code_in_a_redirect() {
        const auto on = [](const QString& name, const QString& field, const QString& scope,
                           const QString& pattern) {
            return element("RegexExtractor", settings({{"RegexExtractor.refname", name},
                                                       {"RegexExtractor.regex", pattern},
                                                       {"RegexExtractor.match_number", "1"},
                                                       {"RegexExtractor.template", "$1$"},
                                                       {"RegexExtractor.default", "none"},
                                                       {"RegexExtractor.useHeaders", field},
                                                       {"Sample.scope", scope}}));
        };
        const QString extractors = on("a", "true", "all", R"(code=(\w+))") +
                                   on("b", "URL", "children", "code=([^&]+)") +
                                   on("c", "URL", "", R"(=(\w+))") + on("d", "URL", "all", R"(=(\w+))") +
                                   on("e", "true", "", R"(code=(\w+))");
        QCOMPARE(sent(1, sampler("/auth", extractors, settings({{"HTTPSampler.follow_redirects", "true"}})) +
                             sampler("/${a}/${b}/${c}/${d}/${e}")),
                 "/auth /back?code=C0DE /home?at=last /C0DE/C0DE/last/last/none");
    }

    void an_assertion_sees_the_request() {
        constexpr int substring = 16;
        for (const QString field : {"sample_label", "request_headers", "request_data"}) {
            for (const QString text : {"mark", "other"}) {
                QCOMPARE(sent(1, headers({{"X-A", "mark"}}) + post("/mark", {{"a", "mark"}}) +
                                     assertion(field, substring, {text}).remove("response_")),
                         "/mark<a=mark>");
                QCOMPARE(failures_, text == "other" ? 1 : 0);
            }
        }
    }

    void a_transaction_that_is_the_sample_has_its_time_checked() {
        for (const QString is_sample : {"true", "false"}) {
            QCOMPARE(sent(1, with("TransactionController", {{"parent", is_sample}},
                                  sampler("/slow") + sampler("/slow") + sampler("/slow") + sampler("/slow") +
                                      with("DurationAssertion", {{"duration", "1100"}}))),
                     "/slow /slow /slow /slow");
            QCOMPARE(failures_, is_sample == "true" ? 1 : 0);
        }
    }

    void a_stopped_thread_makes_no_more_passes() {
        QCOMPARE(sent(5, counter("n") + sampler("/${n}") + when("${n} == 2", action(0)) + sampler("/z")),
                 "/1 /z /2");
        QCOMPARE(failures_, 0);
    }

    void a_property_reaches_other_threads() {
        const QString setter = group({1, 0, 1, 0}, sampler("/page", regex("t", "value=\"(.+?)\"")) +
                                                       sampler("/set${__setProperty(token,${t})}"));
        const QString wait =
            with("WhileController", {{"condition", "${__jexl3(\"${__P(token,no)}\" == \"no\")}"}},
                 sampler("/wait") + timer(50));
        VERIFY_CONTAINS(sent(1, wait + sampler("/use/${__P(token)}"), setter), "/use/T0K");
    }

    void a_cell_is_evaluated() {
        put_file(folder_.filePath("rows.csv"), "/item/${n}/${unknown}\n");
        QCOMPARE(sent(1, data_set({}) + counter("n") + sampler("/a${__eval(${r})}")),
                 "/a/item/1/$%7Bunknown%7D");
    }

    void text_that_groovy_takes_for_no_number_is_listed() {
        for (const QString code : {R"(vars.get("n") == 11)", R"(vars.get("n") * 2)"}) {
            VERIFY_CONTAINS(sent(1, counter("n") + sampler("/${__groovy(" + code + ")}")),
                            "not carried over");
        }
    }

    void a_module_runs_a_fragment() {
        const QString module =
            element("ModuleController",
                    nested("ModuleController.node_path", settings({{"0", "x"}, {"1", "x"}, {"2", "part"}})));
        QCOMPARE(sent(1, element("TransactionController", {}, module + module),
                      "<TestFragmentController testname='part' enabled='false'/><hashTree>" +
                          sampler("/part") + "</hashTree>"),
                 "/part /part");
    }

    void a_thread_keeps_its_values_and_cookies_and_goes_on() {
        QCOMPARE(sent(2, variables({{"at", "start"}}) + element("CookieManager") + sampler("/404/${at}") +
                             sampler("/page", regex("at", "value=\"(.+?)\""))),
                 "/404/start /page /404/T0K /page");
        VERIFY_CONTAINS(requests_[2], "Cookie: sid=new");
    }

    void a_request_keeps_its_encoding_and_its_redirects() {
        QCOMPARE(sent(1, post("/", {{"n", "Größe"}}, {{"HTTPSampler.contentEncoding", "ISO-8859-1"}}) +
                             sampler("/put", {},
                                     settings({{"HTTPSampler.method", "PUT"},
                                               {"HTTPSampler.follow_redirects", "true"}}))),
                 "/<n=Gr%F6%DFe> /put /done");
        QVERIFY(requests_[2].startsWith("GET"));
    }
};

KNEEPOINT_SUITE(JmxRunTest)

} // namespace kneepoint::test::jmx_run_test

#include "jmx_run_test.moc"
