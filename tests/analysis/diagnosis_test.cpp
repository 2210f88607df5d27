#include "core/monitor/exposition.h"
#include "core/plan/known_resources.h"
#include "core/report/diagnosis_wording.h"
#include "core/report/report.h"
#include "tests/support/checks.h"
#include "tests/support/simulated_server.h"

namespace kneepoint::test::diagnosis_test {

/// A server of 100 VU/s at one moment of a ramp.
struct Moment {
    double time_s = 0;
    /// Of what limits it, from 0 to 1.
    double utilisation = 0;
    /// The integral of that.
    double busy_s = 0;
    /// The requests that wait.
    double backlog = 0;

    /// The use of a pool of `size` in front of the limit, in which `light` are held at the knee.
    double held(double light, double size) const { return std::min(size, light * utilisation + backlog); }
};

using Lines = std::vector<std::pair<QByteArray, double>>;
using Page = std::function<Lines(const Moment&)>;

/// A ramp of 10 VU/s each second, with a source for each page.
SharedReport watched(const std::vector<Page>& pages, int seconds = 20,
                     const std::vector<ResourceRule>& own = {}) {
    Plan plan = plan_for("localhost", QString("0:0,%1:%2").arg(seconds).arg(10 * seconds));
    plan.resources = own;
    Run run = SimulatedServer().run(plan, 1);
    for (int source = 0; const Page& page : pages) {
        MetricLedger ledger(known_resources(), {});
        for (int second = -1; second <= seconds; ++second) {
            const double time_s = std::max(second, 0);
            const double over_s = std::max(0.0, time_s - 10);
            const double share = std::min(1.0, time_s / 10);
            QByteArray text;
            for (const auto& [name, value] :
                 page({second + 1.0, share, 5 * share * share + over_s, 5 * over_s * over_s})) {
                text += name + ' ' + QByteArray::number(value, 'g', 12) + '\n';
            }
            read_exposition(text, false, 0, ledger);
            Reading reading = ledger.take(second);
            reading.source = source;
            reading.source_name = QString("source %1").arg(source);
            add_reading(run.sources, reading);
        }
        ++source;
    }
    return analyse(std::move(run));
}

QString cause_of(const SharedReport& report) {
    const Diagnosis& diagnosis = report->diagnosis;
    return diagnosis.cause ? diagnosis.resources[*diagnosis.cause].use.name : QString();
}

QString text_of(const SharedReport& report) {
    return diagnosis_text(report->run, *report);
}

/// Four cores, each of which is busy for this share of the time at the knee.
Page machine(std::array<double, 4> shares) {
    return [=](const Moment& now) {
        Lines lines{{"node_boot_time_seconds", 1}};
        for (int core = 0; const double share : shares) {
            const QByteArray start = "node_cpu_seconds_total{cpu=\"" + QByteArray::number(core++);
            lines.emplace_back(start + R"(",mode="idle"})", now.time_s - share * now.busy_s);
            lines.emplace_back(start + R"(",mode="iowait"})", 0);
        }
        return lines;
    };
}

/// Tomcat's 50 threads, and behind them a pool of 20 of which `light` are held at the knee.
Page spring(double light) {
    return [=](const Moment& now) {
        return Lines{
            {"tomcat_threads_busy_threads", now.held(light + 1, 50)},
            {"tomcat_threads_config_max_threads", 50},
            {R"(hikaricp_connections_active{pool="main"})", now.held(light, 20)},
            {R"(hikaricp_connections_max{pool="main"})", 20},
            {R"(hikaricp_connections_pending{pool="main"})", now.held(light, 50) - now.held(light, 20)}};
    };
}

class DiagnosisTest : public QObject {
    Q_OBJECT

private slots:
    void of_several_full_pools_the_deepest_is_the_cause() {
        const SharedReport report = watched({spring(20), machine({0.46, 0.46, 0.46, 0.46})});
        QCOMPARE(cause_of(report), "HikariCP's database pool main");
        VERIFY_CONTAINS(report->wording.detail,
                        "is full, 20 of 20, with 30 waiting, while the machine's CPU (source 1) is at 46%.");
        VERIFY_CONTAINS(text_of(report), "backed up in Tomcat's thread pool");
        VERIFY_CONTAINS(text_of(report), "the next would be the machine's CPU");
    }

    void a_pool_that_is_watched_twice_does_not_follow_itself() {
        const SharedReport report = watched({spring(20), spring(20), machine({0.46, 0.46, 0.46, 0.46})});
        VERIFY_CONTAINS(text_of(report), "the next would be the machine's CPU");
        // It is 95% full at 95 VU/s.
        VERIFY_NEAR(report->diagnosis.resources[*report->diagnosis.cause].full_at.value_or(0), 95.0, 6);
    }

    void pools_that_only_wait_for_a_hidden_limit_are_not_blamed() {
        QCOMPARE(cause_of(watched({spring(15.5)})), "");
        const SharedReport report = watched({spring(8), machine({0.3, 0.3, 0.3, 0.3})});
        QCOMPARE(cause_of(report), "");
        VERIFY_CONTAINS(text_of(report), "The cause is nothing that was watched");
    }

    void a_nearly_full_pool_behind_the_limit_is_not_blamed() {
        for (const double waiting : {0, 3}) {
            const Page in_a_row = [=](const Moment& now) {
                return Lines{{"tomcat_threads_busy_threads", 10 * now.utilisation},
                             {"tomcat_threads_config_max_threads", 10},
                             {"hikaricp_connections_active", 19 * now.utilisation},
                             {"hikaricp_connections_max", 20},
                             {"hikaricp_connections_pending", now.utilisation < 1 ? 0 : waiting}};
            };
            QCOMPARE(cause_of(watched({in_a_row})), "Tomcat's thread pool");
        }
        const Page alone = [](const Moment& now) {
            return Lines{{"hikaricp_connections_active", 20 * now.utilisation},
                         {"hikaricp_connections_max", 20},
                         {"hikaricp_connections_pending", 0}};
        };
        QCOMPARE(cause_of(watched({alone})), "");
    }

    void php_on_a_unix_socket_is_blamed_though_its_queue_reads_zero() {
        const Page php = [](const Moment& now) {
            return Lines{{"phpfpm_active_processes", 8 * now.utilisation},
                         {"phpfpm_total_processes", 8},
                         {"phpfpm_listen_queue", 0}};
        };
        QCOMPARE(cause_of(watched({php})), "PHP-FPM's pool of children");
    }

    void a_small_pool_is_not_cleared_by_a_few_readings_of_zero() {
        const SharedReport report = watched({[](const Moment& now) {
            return Lines{
                {"hikaricp_connections_active", now.utilisation < 1 ? std::floor(1.7 * now.utilisation) : 2},
                {"hikaricp_connections_max", 2},
                {"hikaricp_connections_pending", now.backlog}};
        }});
        QVERIFY2(report->diagnosis.resources.at(0).state != ResourceFinding::State::Held,
                 qPrintable(text_of(report)));
    }

    void full_cores_are_blamed_before_the_pools_that_they_fill() {
        QCOMPARE(cause_of(watched({spring(8), machine({1, 1, 1, 1})})), "the machine's CPU");
    }

    void one_busy_core_on_an_idle_machine_points_to_one_thread() {
        VERIFY_CONTAINS(text_of(watched({machine({0.02, 1, 0.02, 0.02})})), "one busy thread");
    }

    void a_machine_that_was_always_busy_is_no_cause() {
        const Page neighbour = [](const Moment&) {
            return Lines{{R"(node_cpu_seconds_total{cpu="0",mode="idle"})", 5}};
        };
        const SharedReport report = watched({neighbour});
        QCOMPARE(cause_of(report), "");
        VERIFY_CONTAINS(text_of(report), "full even under light load");
    }

    void a_throttled_container_is_named_on_an_idle_machine() {
        const Page cadvisor = [](const Moment& now) {
            const QByteArray labels = R"({id="/kubepods/1/2",pod="shop-1",container="app"})";
            return Lines{
                {"container_cpu_usage_seconds_total" + labels, now.busy_s / 2},
                {"container_spec_cpu_quota" + labels, 50'000},
                {"container_spec_cpu_period" + labels, 100'000},
                {"container_cpu_cfs_periods_total" + labels, 10 * now.time_s},
                {"container_cpu_cfs_throttled_periods_total" + labels, 9 * std::max(0.0, now.time_s - 11)},
                {"container_memory_working_set_bytes" + labels, 1e8},
                {"container_spec_memory_limit_bytes" + labels, 0}};
        };
        const SharedReport report = watched({cadvisor, machine({0.13, 0.13, 0.13, 0.13})});
        QCOMPARE(cause_of(report), "the CPU quota of shop-1/app");
        VERIFY_CONTAINS(text_of(report), "0.5 of 0.5 cores, with throttling in 90% of its periods");
        QVERIFY(std::ranges::none_of(report->diagnosis.resources, [](const ResourceFinding& each) {
            return each.use.rule.kind == ResourceKind::Memory;
        }));
    }

    void a_pool_that_states_no_limit_shows_it_by_its_queue() {
        const SharedReport report = watched({[](const Moment& now) {
            return Lines{{"llamacpp:requests_processing", 4 * now.utilisation},
                         {"llamacpp:requests_deferred", now.backlog}};
        }});
        VERIFY_CONTAINS(text_of(report), "llama.cpp's pool of slots is full, 4 of 4");
    }

    void an_unknown_metric_is_a_suspect_until_a_rule_makes_it_a_resource() {
        const Page own = [](const Moment& now) {
            return Lines{{"mail_busy", 8 * now.utilisation},
                         {"mail_sent_total", 100 * now.busy_s},
                         {"uptime", now.time_s}};
        };
        const SharedReport unknown = watched({own});
        QCOMPARE(cause_of(unknown), "");
        QCOMPARE(unknown->diagnosis.suspects.size(), 1U);
        QCOMPARE(unknown->diagnosis.suspects[0].metric.name, "mail_busy");

        ResourceRule rule = make_resource_rule("the mail pool", ResourceKind::Pool);
        rule.used = "mail_busy";
        rule.limit = "8";
        QCOMPARE(cause_of(watched({own}, 20, {rule})), "the mail pool");
    }

    void a_light_run_gives_a_wide_range_and_no_breaking_point() {
        const SharedReport report = watched({spring(20), machine({0.4, 0.4, 0.4, 0.4})}, 6);
        QVERIFY(!report->verdict.breaking_point && !report->diagnosis.cause);
        const ResourceFinding& first = report->diagnosis.resources.at(report->diagnosis.next.value());
        QCOMPARE(first.use.name, "HikariCP's database pool main");
        QVERIFY(first.would_fill_at->low < 80 && first.would_fill_at->high > 120);
        const auto cpu = std::ranges::find(report->diagnosis.resources, "the machine's CPU",
                                           [](const ResourceFinding& each) { return each.use.name; });
        QVERIFY(cpu->would_fill_at->high > 3 * 250);
    }
};

KNEEPOINT_SUITE(DiagnosisTest)

} // namespace kneepoint::test::diagnosis_test

#include "diagnosis_test.moc"
