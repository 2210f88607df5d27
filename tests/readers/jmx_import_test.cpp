#include "core/import/plan_import.h"
#include "core/plan/validation.h"
#include "core/run/execute.h"
#include "tests/support/checks.h"
#include "tests/support/jmx_text.h"
#include "tests/support/servers.h"

#include <ranges>

namespace kneepoint::test::jmx_import_test {

using namespace kneepoint::test::jmx_text;

namespace {

/// Such as "/login* 2 /a": each request and each longest pause, with a star if it is taken once.
QString outline(const Plan& plan) {
    QStringList words;
    visit_enabled(plan, [&](const Node& node) {
        if (node.is_request() || node.as<Pause>() != nullptr) {
            words << (node.is_request() ? node.name : QString::number(node.as<Pause>()->length.max_s)) +
                         (node.once ? "*" : "");
        }
    });
    return words.join(' ');
}

QString load_text(const Node& node) {
    const Scenario& scenario = node.scenario();
    QStringList points;
    for (const Point& point : curve_of(*scenario.own_load()).points()) {
        points << QString("%1:%2").arg(point.time_s).arg(point.level);
    }
    return points.join(',') + (unit_of(*scenario.own_load()) == Unit::Users ? " users" : " VU/s") +
           (scenario.loops ? QString(" x%1").arg(*scenario.loops) : "");
}

} // namespace

class JmxImportTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    Result<ImportedPlan> from_text(const QString& xml, const NamedTexts& properties = {}) {
        put_file(folder_.filePath("plan.jmx"), xml.toUtf8());
        return import_plan(folder_.filePath("plan.jmx"), {.values = properties});
    }

    Result<ImportedPlan> attempt(const QString& children, const NamedTexts& properties = {},
                                 const QString& of_plan = {}) {
        const QString defaults =
            element("ConfigTestElement",
                    settings({{"HTTPSampler.domain", "127.0.0.1"}, {"HTTPSampler.port", "${__P(port,80)}"}}));
        return from_text("<jmeterTestPlan><hashTree>" + element("TestPlan", of_plan, defaults + children) +
                             "</hashTree></jmeterTestPlan>",
                         properties);
    }

    ImportedPlan imported(const QString& children, const NamedTexts& properties = {},
                          const QString& of_plan = {}) {
        auto result = attempt(children, properties, of_plan);
        if (!result) {
            qFatal("%s", qPrintable(result.error().message));
        }
        return *result;
    }

    QString loads(const QString& children, const QString& of_plan = {}) {
        QStringList all;
        std::ranges::transform(imported(children, {}, of_plan).plan.scenarios, std::back_inserter(all),
                               load_text);
        return all.join("; ");
    }

    QString steps(const QString& children) { return outline(imported(group({}, children)).plan); }

    /// Such as "0.1A /a": each request, and each pace with a letter for its clock, a capital if it is shared.
    QString paces(const QString& children) {
        const Plan plan = imported(children).plan;
        QStringList words;
        QStringList clocks;
        visit_enabled(plan, [&](const Node& node) {
            if (const auto* pace = node.as<Pace>()) {
                clocks << pace->clock;
                clocks.removeDuplicates();
                words << QString::number(pace->period_s) +
                             QString(pace->is_shared ? "ABCD" : "abcd").at(clocks.indexOf(pace->clock));
            } else if (node.is_request()) {
                words << node.name;
            }
        });
        return words.join(' ');
    }

    /// nginx is asked for each path, and no more often than by JMeter. A busy machine may send less.
    static void verify_counts(const Plan& plan, Nginx& nginx, const std::map<QByteArray, double>& wanted) {
        StopFlag stop;
        const auto outcome = execute_run(plan, {}, stop, [](const SharedReport&) {});
        QCOMPARE(outcome.value().report->run.totals.completed_here.failures.total_judged(), 0);
        std::map<QByteArray, double> sent;
        for (const QByteArray& line : nginx.take_log()) {
            ++sent[line.split(' ').at(Nginx::Target)];
        }
        QVERIFY(std::ranges::equal(std::views::keys(sent), std::views::keys(wanted)));
        for (const auto& [path, count] : wanted) {
            qInfo("%s: %g sent, %g by JMeter's rules", path.constData(), sent[path], count);
            // Beside a group of arrivals, each user may finish its last pass.
            QVERIFY(sent[path] <= 1.1 * count);
        }
    }

private slots:
    void three_groups_send_what_jmeter_would() {
        Nginx nginx;
        const auto result = import_plan(QFINDTESTDATA("../data/three-groups.jmx"),
                                        {.values = {{"port", QString::number(nginx.port())}}});
        VERIFY_OK(result);
        QCOMPARE(result->unsupported, QStringList());
        // Each of 10 browsers has time for 79 samples, 0.1 s apart: a login, and 26 passes of three.
        // The timer lets 200 + 320 samples through, two to a pass. Each of 40 buyers makes one pass.
        verify_counts(result->plan, nginx,
                      {{"/login", 10},
                       {"/home", 260},
                       {"/item/ok", 520},
                       {"/search", 260},
                       {"/price", 260},
                       {"/cart", 40},
                       {"/pay", 40}});
    }

    void logins_and_loops_keep_their_counts_under_a_throughput() {
        Nginx nginx;
        const ImportedPlan result = imported(group({10, 1, -1, 8}, once(sampler("/login")) + sampler("/a") +
                                                                       sampler("/b") + throughput(3000, 2)) +
                                                 group({4, 0, -1, 8}, sampler("/each") + throughput(600, 0)) +
                                                 group({5, 1, 7, 0}, sampler("/loops") + timer(50)),
                                             {{"port", QString::number(nginx.port())}});
        // 50 samples a second for 8 s, of which 10 are logins.
        verify_counts(result.plan, nginx,
                      {{"/login", 10}, {"/a", 195}, {"/b", 195}, {"/each", 320}, {"/loops", 35}});
    }

    void threads_become_users_or_arrivals() {
        const QString get = sampler("/");
        QCOMPARE(loads(group({600, 60, 1, 0}, get)), "0:10,60:10 VU/s");
        QCOMPARE(loads(group({600, 60, 1, 30}, get)), "0:10,30:10 VU/s");
        QCOMPARE(loads(group({50, 0, 1, 0}, get)), "0:50,10:50 users x1");
        QCOMPARE(loads(group({10, 20, 5, 0}, get)), "0:0,20:10,70:10 users x5");
        QCOMPARE(loads(group({10, 20, -1, 0}, get)), "0:0,20:10,620:10 users");
        QCOMPARE(loads(group({10, 20, -1, 10}, get)), "0:0,10:5 users");
        QCOMPARE(loads(group({10, 0, -1, 60}, get + throughput(6'000'000, 2))), "0:10,60:10 users");
    }

    void a_stepping_group_ramps_within_its_steps() {
        const QString schedule = settings({{"ThreadGroup.num_threads", "25"},
                                           {"Threads initial delay", "5"},
                                           {"Start users count burst", "10"},
                                           {"Start users count", "10"},
                                           {"Start users period", "20"},
                                           {"rampUp", "4"},
                                           {"flighttime", "30"},
                                           {"Stop users count", "20"},
                                           {"Stop users period", "3"}});
        QCOMPARE(loads(element("kg.apc.jmeter.threads.SteppingThreadGroup", schedule, sampler("/"))),
                 "0:0,5:0,9:10,29:10,33:20,53:20,55:25,85:25,85:5,88:5 users");
    }

    void an_open_model_keeps_its_schedule() {
        const auto open = [](const char* schedule) {
            return element("OpenModelThreadGroup", settings({{"OpenModelThreadGroup.schedule", schedule}}),
                           sampler("/"));
        };
        const Plan plan = imported(open("rate(10/s) random_arrivals(1 min) rate(10/s)")).plan;
        QCOMPARE(load_text(plan.scenarios[0]), "0:10,60:10 VU/s");
        QCOMPARE(arrivals_of(*plan.scenarios[0].scenario().own_load()).spacing, Spacing::Poisson);
        QCOMPARE(loads(open("rate(0) even_arrivals(10 s) /* up */ rate(120 per min) even_arrivals(1 min 5 "
                            "sec) pause(5 s) rate(1/s) even_arrivals(5 s)")),
                 "0:0,10:2,75:2,75:0,80:0,80:1,85:1 VU/s");
        VERIFY_CONTAINS(fault_of(attempt(open("rate(10) even_arrivals(1 s)"))), "from \"rate(10)");
    }

    void a_throughput_holds_back_each_sampler_in_its_scope() {
        const QString two = sampler("/a") + sampler("/b");
        QCOMPARE(paces(group({10}, two + throughput(600, 2))), "0.1A /a 0.1A /b");
        QCOMPARE(paces(group({10}, sampler("/a", throughput(600, 2)) + sampler("/b"))), "0.1A /a /b");
        QCOMPARE(paces(group({10}, sampler("/a") + element("DebugSampler") + throughput(600, 4))),
                 "0.1A /a 0.1A");
        QCOMPARE(paces(group({1, 0, 1}, loop(20, sampler("/a")) + throughput(60, 0))), "1a /a");
        QCOMPARE(paces(group({50, 10, 1}, loop(20, two) + throughput(600, 2))), "0.1A /a 0.1A /b");
        // A thread that keeps its own time sends its first sample at once.
        QCOMPARE(paces(group({100, 10, 1}, two + throughput(1, 2))), "/a 60A /b");
    }

    void a_throughput_is_per_group_or_shared_as_its_mode_says() {
        const QString groups = group({30}, sampler("/a")) + group({10}, sampler("/b"));
        for (const int mode : {1, 3}) {
            QCOMPARE(paces(groups + throughput(600, mode)), "0.1A /a 0.1A /b");
        }
        for (const int mode : {2, 4}) {
            QCOMPARE(paces(groups + throughput(600, mode)), "0.1A /a 0.1B /b");
        }
        // Threads with no timer count in one mode, and not in the other.
        QCOMPARE(paces(group({10}, sampler("/b") + throughput(600, 1)) + group({30}, sampler("/a"))),
                 "0.4A /b /a");
        QCOMPARE(paces(group({10}, sampler("/b") + throughput(600, 3)) + group({30}, sampler("/a"))),
                 "0.1A /b /a");
    }

    void a_shaping_timer_sets_the_pace_and_the_users() {
        const auto shaping = [](const char* from, const char* to) {
            return element(
                "VariableThroughputTimer",
                nested("load_profile", nested("row", settings({{"0", from}, {"1", to}, {"2", "10"}}))));
        };
        const QString steady = group({20}, sampler("/a") + shaping("80", "80"));
        QCOMPARE(paces(steady) + ' ' + loads(steady), "0.0125A /a 0:20,10:20 users");
        const QString rising = group({20}, sampler("/a") + shaping("0", "80"));
        QCOMPARE(paces(rising) + ' ' + loads(rising), "0.25a /a 0:0,10:20 users");
    }

    void groups_wait_for_those_that_jmeter_runs_first() {
        const QString get = sampler("/");
        QCOMPARE(loads(group({2, 0, -1, 10}, get) + group({3, 0, -1, 5}, get),
                       settings({{"TestPlan.serialize_threadgroups", "true"}})),
                 "0:2,10:2 users; 0:0,10:0,10:3,15:3 users");
        QCOMPARE(loads(group({3}, get) + group({8, 0, -1, 4}, get, "SetupThreadGroup")),
                 "0:8,4:8 users; 0:0,4:0,4:3,104:3 users");
        const Plan plan =
            imported(group({}, get) + group({1, 1, 1, 0}, sampler("/seed"), "SetupThreadGroup")).plan;
        QVERIFY(plan.scenarios.size() == 1 && plan.setup.children.at(0).name == "/seed");
    }

    void timers_pause_before_each_sampler_in_their_scope() {
        QCOMPARE(steps(sampler("/a", timer(1000)) + timer(100) + sampler("/b") +
                       element("GenericController", {}, sampler("/c") + timer(2000))),
                 "1.1 /a 0.1 /b 2.1 /c");
        QCOMPARE(steps(once(sampler("/in", timer(9000))) + sampler("/a", timer(1000)) +
                       sampler("/b", timer(2000))),
                 "9* /in* 1 /a 2 /b");
        const QString pause = element(
            "TestAction", settings({{"ActionProcessor.action", "1"}, {"ActionProcessor.duration", "500"}}));
        QCOMPARE(steps(sampler("/a") + pause + sampler("/b") + timer(100)), "0.1 /a 0.1 0.5 0.1 /b");
        const QString range = settings({{"ConstantTimer.delay", "600"}, {"RandomTimer.range", "200"}});
        const Plan plan = imported(group({}, sampler("/") + element("UniformRandomTimer", range))).plan;
        QVERIFY(plan.scenarios[0].children.at(0).as<Pause>()->length == (Think{0.6, 0.8}));
    }

    void an_endless_loop_becomes_the_scenarios_own() {
        QCOMPARE(steps(sampler("/in") + loop(-1, sampler("/a")) + sampler("/never")), "/in* /a");
        QCOMPARE(loads(group({3, 0, 1}, loop(-1, sampler("/a")))), "0:3,100:3 users");
        QCOMPARE(loads(group({20, 10}, once(sampler("/a")))), "0:2,10:2 VU/s");
    }

    void the_nearest_defaults_and_headers_win() {
        const QString defaults = element(
            "ConfigTestElement", settings({{"HTTPSampler.protocol", "https"}, {"HTTPSampler.port", "8443"}}) +
                                     arguments({{"v", "2"}}));
        const Plan plan =
            imported(
                headers({{"A", "plan"}, {"B", "plan"}}) +
                group({}, sampler("a", headers({{"a", " own"}}), arguments({{"q", "x y&z"}})) + defaults) +
                group({}, sampler("/b")))
                .plan;
        QCOMPARE(request_at(plan, 0).url, "https://127.0.0.1:8443/a?q=x+y%26z&v=2");
        QVERIFY(request_at(plan, 0).headers == (std::vector<Header>{{"a", "own"}, {"B", "plan"}}));
        QCOMPARE(request_at(plan, 1).url, "http://127.0.0.1/b");
    }

    void a_managers_headers_keep_their_order() {
        const Plan plan = imported(group({}, sampler("/", headers({{"Z", "1"}, {"A", "2"}})))).plan;
        QVERIFY(request_at(plan, 0).headers == (std::vector<Header>{{"Z", "1"}, {"A", "2"}}));
    }

    void values_land_as_jmeter_would_put_them() {
        const QString post = settings({{"HTTPSampler.method", "POST"}});
        const ImportedPlan result = imported(
            variables({{"id", "${__P(id,1)}"},
                       {"api", "/v${id}/x"},
                       {"base", "http://localhost:81"},
                       {"uuid", "none"}}) +
                group(
                    {},
                    sampler("${api}/${id}/${__Random(1,9)}/${uuid}", regex_extractor("uuid", "id=(\\d+)")) +
                        sampler("${base}/b", {},
                                post + arguments({{"", R"({"a":"\${b}","c":"$${id}","d":"${__UUID()}"})"}})) +
                        sampler("/c", {}, post + arguments({{"q", "a%20b+c"}}, false))),
            {{"id", "7"}});
        const std::vector<Request> requests = requests_of(result.plan);
        QCOMPARE(result.unsupported, QStringList());
        QCOMPARE(requests[0].url, "http://127.0.0.1${raw:api}/${id}/${random:1-9}/${raw:uuid_}");
        QCOMPARE(requests[0].extract.at(0).name, "uuid_");
        QCOMPARE(requests[1].url + body_text_of(requests[1]),
                 R"(${raw:base}/b{"a":"$${b}","c":"${dollar_sign}${id}","d":"${uuid}"})");
        QCOMPARE(std::get<FormBody>(requests[2].body).fields.at(0).second, "a b c");
    }

    void extractors_and_assertions_apply_by_scope() {
        const QString json =
            element("JSONPostProcessor", settings({{"JSONPostProcessor.referenceNames", "a;b"},
                                                   {"JSONPostProcessor.jsonPathExprs", "$.a;$.b[0]"},
                                                   {"JSONPostProcessor.defaultValues", "x;y"}}));
        const Plan plan =
            imported(group({}, sampler("/a", json + regex_extractor("c", "X-Token: (.+)", "true") +
                                                 assertion("code", 1, {"20[01]"})) +
                                   sampler("/b", assertion("code", 8 | 32, {"404", "410"}, true)) +
                                   assertion("data", 16 | 4, {"a.b"})))
                .plan;
        QVERIFY(request_at(plan, 0).extract ==
                (std::vector<Extractor>{{"a", Extractor::Kind::Json, "$.a", "x"},
                                        {"b", Extractor::Kind::Json, "$.b[0]", "y"},
                                        {.name = "c",
                                         .kind = Extractor::Kind::Regex,
                                         .expression = "X-Token: (.+)",
                                         .match = Extractor::Match::Random,
                                         .keeps_old = true,
                                         .header = "*"}}));
        QVERIFY(request_at(plan, 0).expect == (Expect{.status = {200, 201}, .lacks = {"a.b"}}));
        QVERIFY(request_at(plan, 1).expect == (Expect{.status = {404, 410}, .lacks = {"a.b"}}));

        const auto passes = [&](int rule, const QStringList& tests, const QString& body) {
            const Plan checked = imported(group({}, sampler("/", assertion("data", rule, tests)))).plan;
            return body.contains(QRegularExpression(request_at(checked, 0).expect.matches.at(0)));
        };
        QVERIFY(passes(1, {"a.c"}, "abc") && !passes(1, {"a.c"}, "abcd"));
        QVERIFY(passes(8, {"a.c"}, "a.c") && !passes(8, {"a.c"}, "abc"));
        QVERIFY(passes(2, {"a.", "c."}, "cd\nab") && !passes(2, {"a.", "c."}, "ab"));
        QVERIFY(passes(2 | 4, {"a."}, "b") && !passes(2 | 4, {"a."}, "\nab"));
        QVERIFY(passes(16 | 32, {"a", "b"}, "cb") && !passes(16 | 32, {"a", "b"}, "c"));
    }

    void what_is_left_out_is_listed_once_for_each_kind() {
        const QString script =
            element("JSR223PreProcessor", settings({{"script", "sign(request)"}}), {}, "sign");
        const ImportedPlan result =
            imported(group({}, sampler("/${__machineIP()}/${signature}", script) +
                                   element("JDBCSampler", {}, {}, "query").repeated(200) +
                                   element("SyncTimer", {}, {}, "gate") + element("ResultCollector") +
                                   "<XPathExtractor enabled='false'/><hashTree/>"),
                     {{"typo", "1"}});
        const QStringList names{"${__machineIP}", "${signature}", "\"sign\"", "200 × JDBCSampler \"query\"",
                                "\"gate\"",       "typo"};
        QCOMPARE(result.unsupported.size(), names.size());
        for (const QString& name : names) {
            VERIFY_CONTAINS(result.unsupported.join('\n'), name);
        }
        const Node& first = result.plan.scenarios[0].children.at(0);
        QVERIFY(!first.enabled && first.as<Script>()->source == "sign(request)");
    }

    void modules_are_bounded() {
        const auto include = [](const char* file) {
            return element("IncludeController", settings({{"IncludeController.includepath", file}}));
        };
        const auto fragment = [&](const QString& file, const QString& children) {
            put_file(folder_.filePath(file),
                     ("<jmeterTestPlan><hashTree>" +
                      element("TestPlan", {}, element("TestFragmentController", {}, children)) +
                      "</hashTree></jmeterTestPlan>")
                         .toUtf8());
        };
        fragment("part.jmx", sampler("/part"));
        QCOMPARE(steps(include("part.jmx") + include("C:\\tests\\part.jmx")), "/part /part");
        fragment("cycle.jmx", include("cycle.jmx"));
        VERIFY_CONTAINS(fault_of(attempt(group({}, include("cycle.jmx")))), "It runs itself");
        for (int level = 0; level < 30; ++level) {
            fragment(QString("%1.jmx").arg(level),
                     include(qPrintable(QString("%1.jmx").arg(level + 1))).repeated(2));
        }
        VERIFY_CONTAINS(fault_of(attempt(group({}, include("0.jmx")))), "larger than 64 MB");
        VERIFY_CONTAINS(imported(group({}, sampler("/") + include("absent.jmx"))).unsupported.join('\n'),
                        "absent.jmx");
    }

    void real_applications_import_whole() {
        const QDir apps(QFINDTESTDATA("../../../shared/files/jmx/apps"));
        if (!apps.exists("daytrader.jmx")) {
            QSKIP("../shared is absent.");
        }
        for (const char* name : {"petclinic.jmx", "teastore.jmx", "daytrader.jmx"}) {
            const auto result = import_plan(apps.filePath(name));
            VERIFY_OK(result);
            QCOMPARE(result->unsupported, QStringList());
            VERIFY_OK(check_plan(result->plan));
        }
    }

    void input_past_a_limit_is_refused() {
        const QString get = sampler("/");
        VERIFY_CONTAINS(
            fault_of(from_text("<!DOCTYPE a [<!ENTITY b 'c'>]><jmeterTestPlan>&b;</jmeterTestPlan>")),
            "no DOCTYPE");
        VERIFY_CONTAINS(fault_of(from_text("<jmeterTestPlan>" + QString("<hashTree>").repeated(100'000))),
                        "100 deep");
        VERIFY_CONTAINS(fault_of(from_text("<jmeterTestPlan>\n<hashTree>")), "Line 2: This is not valid XML");
        VERIFY_CONTAINS(fault_of(attempt(group({}, get.repeated(1001)))), "more than 1,000 requests");
        VERIFY_OK(attempt(group({}, loop(999'999'999, loop(999'999'999, {})) + get)));
        VERIFY_CONTAINS(fault_of(from_text("<a" + QString(" b='c'").repeated(100'000) + "/>")),
                        "50 attributes");
        NamedTexts doubling(40, {"a", "${a}${a}"});
        doubling.front().second = "x";
        VERIFY_CONTAINS(fault_of(attempt(variables(doubling) + group({}, get))), "larger than 64 MB");
        VERIFY_CONTAINS(fault_of(attempt(element("ThreadGroup",
                                                 settings({{"ThreadGroup.num_threads", "${users}"}}), get))),
                        "\"${users}\" is not a number");
        VERIFY_CONTAINS(fault_of(attempt(group({0}, get))), "runs no thread");
    }

    void a_check_that_would_see_more_in_jmeter_is_noted() {
        const QString on_all = element(
            "DurationAssertion", settings({{"DurationAssertion.duration", "500"}, {"Sample.scope", "all"}}));
        const QString following = sampler("/a", {}, settings({{"HTTPSampler.follow_redirects", "true"}}));
        const ImportedPlan result =
            attempt(group({}, element("TransactionController", {}, following + on_all))).value();
        VERIFY_CONTAINS(result.notes.join(' '), "only the last response");
        QCOMPARE(result.unsupported, QStringList());
    }
};

KNEEPOINT_SUITE(JmxImportTest)

} // namespace kneepoint::test::jmx_import_test

#include "jmx_import_test.moc"
