#include "core/import/plan_import.h"
#include "tests/support/checks.h"
#include "tests/support/jmx_text.h"
#include "tests/support/servers.h"
#include "tests/support/simulated_server.h"

#include <ranges>
#include <set>

namespace kneepoint::test::jmx_import_test {

using namespace kneepoint::test::jmx_text;

namespace {

/// Such as "/login* 2 /a 0.5": each step, a star if it is sent once, and its longest pause.
QString outline(const Plan& plan) {
    QStringList words;
    for (const Node* node : load_requests(plan)) {
        const Request& step = node->request();
        words << node->name + (node->once ? "*" : "") +
                     (step.think.max_s > 0 ? ' ' + QString::number(step.think.max_s) : "");
    }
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
        return import_plan(folder_.filePath("plan.jmx"), {.properties = properties});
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

    static Run simulated(const Plan& plan) {
        return SimulatedServer{.backends = {{1000, 0.0001}}}.run(plan, 0);
    }

    /// nginx is asked for each path. How often depends on its speed, so that is counted in simulated time.
    static void verify_counts(const Plan& plan, Nginx& nginx, const std::map<QByteArray, double>& wanted) {
        std::set<QByteArray> logged;
        const auto read_log = [&] {
            for (const QByteArray& line : nginx.take_log()) {
                logged.insert(line.split(' ').at(Nginx::Target));
            }
        };
        StopFlag stop;
        const auto outcome = execute_run(plan, {}, stop, [&](const SharedReport&) {
            read_log();
            stop = logged.size() >= wanted.size();
        });
        read_log();
        QCOMPARE(outcome.value().report->run.totals.completed_here.failures.total_judged(), 0);
        QVERIFY(std::ranges::equal(logged, std::views::keys(wanted)));

        const Run whole = simulated(plan);
        std::map<QByteArray, double> sent;
        for (std::size_t step = 0; step < step_count(plan); ++step) {
            const QString path = '/' + request_at(plan, step).url.section('/', 3).replace("${token}", "ok");
            sent[path.toUtf8()] += static_cast<double>(outcomes_of(whole, {false, step}).ok());
        }
        for (const auto& [path, count] : wanted) {
            qInfo("%s: %g sent, %g by JMeter's rules", path.constData(), sent[path], count);
            VERIFY_NEAR(sent[path], count, 0.05 * count);
        }
    }

private slots:
    void three_groups_send_what_jmeter_would() {
        Nginx nginx;
        const auto result = import_plan(QFINDTESTDATA("../data/three-groups.jmx"),
                                        {.properties = {{"port", QString::number(nginx.port())}}});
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
        // It does not wait for the end of the profile of those who have done their loops.
        QVERIFY(simulated(result.plan).info.observed_s < 9);
    }

    void threads_become_users_or_arrivals() {
        const QString get = sampler("/");
        QCOMPARE(loads(group({600, 60, 1, 0}, get)), "0:10,60:10 VU/s");
        QCOMPARE(loads(group({600, 60, 1, 30}, get)), "0:10,30:10 VU/s");
        QCOMPARE(loads(group({600, 60, 1, 0}, get + timer(5000))), "0:0,5:0,5:10,65:10 VU/s");
        QCOMPARE(loads(group({50, 0, 1, 0}, get)), "0:50,10:50 users x1");
        QCOMPARE(loads(group({10, 20, 5, 0}, get)), "0:0,20:10,70:10 users x5");
        QCOMPARE(loads(group({10, 20, -1, 0}, get)), "0:0,20:10,620:10 users");
        QCOMPARE(loads(group({10, 20, -1, 10}, get)), "0:0,10:5 users");
        QCOMPARE(loads(group({10, 0, -1, 60}, get + timer(10'000))), "0:0,10:0,10:10,60:10 users");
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

    void a_throughput_counts_samples_in_its_scope() {
        const QString two = sampler("/a") + sampler("/b");
        QCOMPARE(loads(group({10}, two + throughput(600, 2))), "0:5,100:5 VU/s");
        QCOMPARE(loads(group({10}, sampler("/a", throughput(600, 2)) + sampler("/b"))), "0:10,100:10 VU/s");
        QCOMPARE(loads(group({10}, loop(4, sampler("/a")) + element("DebugSampler") + throughput(600, 4))),
                 "0:2,100:2 VU/s");
        QCOMPARE(loads(group({10, 20}, two + throughput(600, 0))), "0:0,20:50,100:50 VU/s");
        QCOMPARE(loads(group({10, 20}, two + throughput(600, 2))), "0:5,100:5 VU/s");
    }

    void a_throughput_is_per_group_or_shared_as_its_mode_says() {
        const QString groups = group({30}, sampler("/a")) + group({10, 0, -1, 50}, sampler("/b"));
        for (const int mode : {1, 3}) {
            QCOMPARE(loads(groups + throughput(1200, mode)), "0:15,50:15,50:20,100:20 VU/s; 0:5,50:5 VU/s");
        }
        for (const int mode : {2, 4}) {
            QCOMPARE(loads(groups + throughput(1200, mode)), "0:20,100:20 VU/s; 0:20,50:20 VU/s");
        }
        const QString row = nested("row", settings({{"0", "40"}, {"1", "40"}, {"2", "10"}}));
        QCOMPARE(loads(groups + element("VariableThroughputTimer", nested("load_profile", row))),
                 "0:30,10:30 VU/s; 0:10,10:10 VU/s");
        // Threads with no timer count in one mode, and not in the other.
        const QString unpaced = group({30}, sampler("/b"));
        VERIFY_CONTAINS(loads(group({10}, sampler("/a") + throughput(1200, 1)) + unpaced), "0:5,100:5 VU/s");
        VERIFY_CONTAINS(loads(group({10}, sampler("/a") + throughput(1200, 3)) + unpaced),
                        "0:20,100:20 VU/s");
    }

    void a_throughput_is_no_more_than_the_threads_can_send() {
        const QString get = sampler("/");
        QCOMPARE(loads(group({2}, get + timer(1000) + throughput(6000, 2))), "0:2,100:2 VU/s");
        QCOMPARE(loads(group({1}, sampler("/a", timer(3000)) + get + throughput(60, 0))),
                 "0:0.25,100:0.25 VU/s");
        QCOMPARE(loads(group({10, 0, 5, 0}, get + throughput(600, 2))), "0:10,5:10 VU/s");
        QCOMPARE(loads(group({100, 100, 2, 0}, get + throughput(6000, 4))), "0:2,100:2 VU/s");
        QCOMPARE(loads(group({100, 10, 1, 0}, get + throughput(1, 0))), "0:10,10:10 VU/s");
    }

    void groups_wait_for_those_that_jmeter_runs_first() {
        const QString get = sampler("/");
        QCOMPARE(loads(group({2, 0, -1, 10}, get) + group({3, 0, -1, 5}, get),
                       settings({{"TestPlan.serialize_threadgroups", "true"}})),
                 "0:2,10:2 users; 0:0,10:0,10:3,15:3 users");
        QCOMPARE(loads(group({3}, get) + group({8, 4, 1, 0}, get, "SetupThreadGroup")),
                 "0:2,4:2 VU/s; 0:0,4:0,4:3,104:3 users");
        const Plan plan =
            imported(group({}, get) + group({1, 1, 1, 0}, sampler("/seed"), "SetupThreadGroup")).plan;
        QVERIFY(plan.scenarios.size() == 1 && plan.setup.children.at(0).name == "/seed");
    }

    void timers_pause_before_each_sampler_in_their_scope() {
        QCOMPARE(steps(sampler("/a", timer(1000)) + timer(100) + sampler("/b") +
                       element("GenericController", {}, sampler("/c") + timer(2000))),
                 "/a 0.1 /b 2.1 /c 1.1");
        QCOMPARE(steps(once(sampler("/in", timer(9000))) + sampler("/a", timer(1000)) +
                       sampler("/b", timer(2000))),
                 "/in* 1 /a 2 /b 1");
        const QString pause = element(
            "TestAction", settings({{"ActionProcessor.action", "1"}, {"ActionProcessor.duration", "500"}}));
        QCOMPARE(steps(sampler("/a") + pause + sampler("/b") + timer(100)), "/a 0.7 /b 0.1");
        const auto random = [&](const char* type) {
            const QString range = settings({{"ConstantTimer.delay", "3000"}, {"RandomTimer.range", "400"}});
            const Think think =
                request_at(imported(group({}, sampler("/") + element(type, range))).plan, 0).think;
            return std::round(500 * (think.min_s + think.max_s));
        };
        QCOMPARE(random("UniformRandomTimer"), 3200);
        QCOMPARE(random("GaussianRandomTimer"), 3000);
        QCOMPARE(random("PoissonRandomTimer"), 3400);
    }

    void loops_are_written_out_or_become_the_scenarios_own() {
        QCOMPARE(steps(loop(2, once(sampler("/a")) + loop(2, sampler("/b"))) + loop(0, sampler("/c"))),
                 "/a /b /b /b /b");
        QCOMPARE(steps(sampler("/in") + loop(-1, sampler("/a")) + sampler("/never")), "/in* /a");
        const Plan plan = imported(group({3, 0, 1}, sampler("/in") + loop(5000, sampler("/a")))).plan;
        QCOMPARE(outline(plan) + ' ' + load_text(plan.scenarios[0]), "/in* /a 0:3,100:3 users x5000");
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
        QCOMPARE(requests[0].url, "http://127.0.0.1/v7/x/${id}/${random:1-9}/${uuid_}");
        QCOMPARE(requests[0].extract.at(0).name, "uuid_");
        QCOMPARE(requests[1].url + body_text_of(requests[1]),
                 R"(${base}/b{"a":"$${b}","c":"${dollar_sign}${id}","d":"${uuid}"})");
        QCOMPARE(std::get<FormBody>(requests[2].body).fields.at(0).second, "a b c");
        VERIFY_CONTAINS(result.notes.join('\n'), "no effect there: api.");
    }

    void a_data_set_gives_its_columns() {
        put_file(folder_.filePath("users.csv"), "user,password\nann,1\n");
        const auto set = [](const char* file, const char* names) {
            return element(
                "CSVDataSet",
                settings({{"filename", file}, {"variableNames", names}, {"ignoreFirstLine", "true"}}));
        };
        const ImportedPlan result = imported(
            set("users.csv", "") + group({}, sampler("/${user}/${item}") + set("items.csv", "item")));
        QVERIFY(result.plan.data.at(0) == DataSource{folder_.filePath("users.csv")});
        QCOMPARE(result.unsupported.size(), 2);
        VERIFY_CONTAINS(result.unsupported.join('\n'), "sets ${item}");
        VERIFY_CONTAINS(imported(set("users.csv", "a,b") + group({}, sampler("/"))).unsupported.join('\n'),
                        "first line");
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
                                        {"c", Extractor::Kind::Header, "X-Token", ""}}));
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

    void each_element_left_out_is_listed_by_name() {
        const ImportedPlan result = imported(
            group({}, sampler("/${__time()}", element("JSR223PreProcessor", {}, {}, "sign")) +
                          element("IfController", {}, sampler("/rare"), "maybe") +
                          element("JDBCSampler", {}, {}, "query") + element("SyncTimer", {}, {}, "gate") +
                          element("ResultCollector") + "<XPathExtractor enabled='false'/><hashTree/>") +
                group({}, sampler("/clean"), "PostThreadGroup"),
            {{"typo", "1"}});
        QCOMPARE(step_count(result.plan), 1U);
        const QStringList names{"__time",          "\"sign\"",   "IfController \"maybe\"",
                                "\"/rare\"",       "\"query\"",  "\"gate\"",
                                "PostThreadGroup", "\"/clean\"", "typo"};
        QCOMPARE(result.unsupported.size(), names.size());
        for (const QString& name : names) {
            VERIFY_CONTAINS(result.unsupported.join('\n'), name);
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
        VERIFY_CONTAINS(fault_of(attempt(group({}, loop(999'999, loop(999'999, get)) + get))),
                        "more than 1,000 steps");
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
};

KNEEPOINT_SUITE(JmxImportTest)

} // namespace kneepoint::test::jmx_import_test

#include "jmx_import_test.moc"
