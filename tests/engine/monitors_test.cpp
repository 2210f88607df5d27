#include "core/cluster/bundle.h"
#include "core/report/prometheus_text.h"
#include "core/store/run_file.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

namespace kneepoint::test::monitors_test {

QList<MetricSample> samples_of(const MetricSource& source, const QString& name) {
    const auto found = std::ranges::find(source.metrics, name, &MetricName::text);
    return found == source.metrics.end() ? QList<MetricSample>() : found->samples;
}

class MonitorsTest : public QObject {
    Q_OBJECT

    Nginx nginx;
    QTemporaryDir folder;

private slots:
    void the_status_page_of_nginx_counts_what_was_sent_and_is_stored() {
        Plan plan = plan_for(nginx.url(), "0:100,2:100");
        plan.monitors = {{.url = nginx.url("/status"), .name = "proxy"}};
        const QString path = folder.filePath("status.kneepoint");
        const SharedReport report = run(plan, {.store_path = path});
        const MetricSource stored = load_run(path).value().sources.at(0);
        QCOMPARE(stored.name, "proxy");
        for (const MetricSource& source : {stored, report->run.sources.at(0)}) {
            const QList<MetricSample> requests = samples_of(source, "nginx_http_requests_total");
            QVERIFY(requests.first().time_s < 0);
            // Each reading is a request too.
            QCOMPARE(requests.last().value - requests.first().value, 200 + requests.size() - 1);
        }
    }

    void sources_that_are_down_hung_or_huge_leave_the_run_whole() {
        const ScriptedServer hung([](Peer& peer) { peer.wait_for_close(); });
        const ScriptedServer endless([](Peer& peer) {
            peer.read_request();
            peer.write("HTTP/1.1 200 OK\r\n\r\n");
            while (peer.write(QByteArray(1 << 20, 'a'))) {
            }
        });
        const ScriptedServer locked(respond_with("", "", 401));
        Plan plan = plan_for(nginx.url(), "0:50,2:50");
        plan.monitors = {{.url = QString("127.0.0.1:%1").arg(free_port())},
                         {.url = hung.url()},
                         {.url = endless.url()},
                         {.url = locked.url()},
                         {.url = nginx.url()},
                         {.pid = INT32_MAX},
                         {.cgroup = folder.path()}};
        const SharedReport report = run(plan);
        QCOMPARE(report->run.totals.completed_here.ok(), 100);
        const QStringList reasons{"cannot be reached", "did not respond",  "larger than 16 MB",
                                  "Authorization",     "holds no metrics", "no process",
                                  "no cgroup"};
        for (std::size_t source = 0; const QString& reason : reasons) {
            const QString notes = describe_troubles(report->run.sources.at(source++)).join(' ');
            VERIFY_CONTAINS(notes, reason);
        }
        QVERIFY(!report->diagnosis.cause);
    }

    void a_source_that_closes_idle_connections_has_no_gap() {
        const ScriptedServer closing(respond_with("up 1\n"), true);
        Plan plan = plan_for(nginx.url(), "0:5,1:5");
        plan.monitors = {{.url = closing.url()}};
        const MetricSource source = run(plan)->run.sources.at(0);
        QVERIFY(std::ranges::count(source.troubles, Reading::Trouble::Failed, &SourceTrouble::kind) == 0 &&
                source.metrics.at(0).times_read >= 2);
    }

    void a_monitors_credentials_reach_only_its_source() {
        const RecordingServer source([](const QByteArray&) { return respond_with("up 1\n"); });
        const RecordingServer target([](const QByteArray&) { return ok_response; });
        Plan plan = plan_for(target.url("/"), "0:5,1:5");
        plan.headers = {{"X-Shop", "kettle"}};
        plan.monitors = {
            {.url = source.url("/metrics?token=sesame"), .headers = {{"Authorization", "Bearer hunter2"}}}};
        const QString path = folder.filePath("secret.kneepoint");
        run(plan, {.store_path = path});
        const QByteArray asked = source.requests().first();
        QVERIFY(asked.contains("hunter2") && asked.contains("sesame") && !asked.contains("kettle"));
        const QByteArray elsewhere =
            read_file(path) + target.requests().join() + cluster::pack(plan, {}).value();
        QVERIFY(!elsewhere.contains("hunter2") && !elsewhere.contains("sesame"));
    }

    void real_sources_become_named_resources() {
        const NodeExporter node;
        const Haproxy haproxy({nginx.port()}, 4);
        Plan plan = plan_for(nginx.url(), "0:1,1:1");
        plan.monitors = {
            {.url = node.url("")}, {.url = haproxy.metrics_url()}, {.pid = static_cast<int>(nginx.pid())}};
        const SharedReport report = run(plan);
        QStringList names;
        for (const ResourceFinding& each : report->diagnosis.resources) {
            names << each.use.name;
        }
        for (const char* name :
             {"the machine's memory", "HAProxy's connection limit for front/s", "the limit on open files"}) {
            VERIFY_CONTAINS(names.join("; "), name);
        }
    }

    void a_cgroups_quota_and_memory_limit_are_read_from_its_files() {
        const QTemporaryDir group;
        put_file(group.filePath("cgroup.procs"), QByteArray::number(nginx.pid()) + '\n');
        put_file(group.filePath("cpu.max"), "50000 100000\n");
        put_file(group.filePath("cpu.stat"),
                 "usage_usec 2500000\nuser_usec 9\nnr_periods 40\nnr_throttled 30\n");
        put_file(group.filePath("memory.max"), "1000\n");
        put_file(group.filePath("memory.current"), "900\n");
        put_file(group.filePath("memory.stat"), "active_file 7\ninactive_file 300\n");
        Plan plan = plan_for(nginx.url(), "0:5,1:5");
        plan.monitors = {{.cgroup = group.path()}};
        const MetricSource source = run(plan)->run.sources.at(0);
        for (const auto& [name, value] : {std::pair("cpu_usage_seconds_total", 2.5),
                                          {"spec_cpu_quota", 50'000},
                                          {"cpu_cfs_throttled_periods_total", 30},
                                          {"memory_working_set_bytes", 600},
                                          {"spec_memory_limit_bytes", 1000}}) {
            const auto found =
                std::ranges::find(source.metrics, QString("container_") + name, &MetricName::name);
            QVERIFY2(found != source.metrics.end() && found->samples.last().value == value, name);
        }
    }

    void server_timing_is_read_from_headers_and_trailers() {
        for (const bool is_http2 : {false, true}) {
            const Plan plan = plan_of(
                QString("{'requests': [{'url': '@'}], 'profile': {'points': '0:20,1:20'}, 'http': '%1'}")
                    .arg(is_http2 ? "2" : "1.1"),
                is_http2 ? nginx.http2_url("/timed") : nginx.url("/timed"));
            const QString path = folder.filePath(QString("timed%1.kneepoint").arg(is_http2));
            run(plan, {.store_path = path});
            QStringList spans;
            for (const Run stored = load_run(path).value();
                 const auto& [name, times] : stored.totals.traffic.at(0).server_timing.entries()) {
                spans << QString("%1 %2 %3").arg(name).arg(times.count()).arg(times.mean_ms());
            }
            QCOMPARE(spans, QStringList({"db 20 12.5", "total 20 40"}));
        }
    }

    void a_server_cannot_fill_memory_with_the_names_of_spans() {
        std::atomic<int> count = 0;
        const RecordingServer server([&](const QByteArray&) {
            return respond_with("", "Server-Timing: s" + QByteArray::number(++count) + ";dur=1\r\n");
        });
        QCOMPARE(run(one_after_another(server.url("/"), 100))
                     ->run.totals.traffic.at(0)
                     .server_timing.entries()
                     .size(),
                 NamedDurations::max_names);
    }

    void promtool_accepts_the_live_figures() {
        const SharedReport report = run(plan_of(
            R"({'requests': [{'url': '@/', 'name': 'a \\ \u0022b\u0022\nc'}, {'url': '@/small', 'expect': {'status': 201}}], 'profile': {'points': '0:10,1:10'}})",
            nginx.url("")));
        const QByteArray page = prometheus_text(*report);
        QVERIFY2(output_of("promtool", {"check", "metrics"}, page), page);
        VERIFY_CONTAINS(page, R"(kneepoint_requests_total{number="1",step="a \\ \"b\" c",outcome="ok"} 10)");
        VERIFY_CONTAINS(page, R"(kneepoint_vus_total{outcome="failed"} 10)");
    }
};

KNEEPOINT_SUITE(MonitorsTest)

} // namespace kneepoint::test::monitors_test

#include "monitors_test.moc"
