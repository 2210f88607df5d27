#include "core/base/format.h"
#include "tests/bench/benchmarks.h"
#include "tests/bench/database_servers.h"
#include "tests/bench/measure.h"
#include "tests/support/application_servers.h"
#include "tests/support/checks.h"

#include <QJsonArray>
#include <QThread>

namespace kneepoint::bench {
namespace {

/// Runs ramps with node_exporter as a decoy, and keeps the score.
class CauseScore {
public:
    /// `expected` is a part of the resource's name, or empty where none may be named. The ramp goes to twice
    /// `capacity`.
    void ramp(const QString& title, const QString& url, int capacity, const QStringList& monitors,
              const QString& expected) {
        for (const char* arrivals : {"even", "poisson"}) {
            const QJsonValue run =
                test::kneepoint(QStringList{"run", url, "--profile", QString("0:0,20:%1").arg(2 * capacity),
                                            "--arrivals", arrivals, "--json", "--monitor",
                                            decoy_.url("/metrics")} +
                                monitors)
                    .json();
            const QString named = run["bottleneck"]["resource"].toString();
            const bool is_right = run["breaking_point"]["reached"].toBool() &&
                                  (expected.isEmpty() ? named.isEmpty() : named.contains(expected));
            ++runs_;
            right_ += is_right ? 1 : 0;
            wrong_ += !is_right && !named.isEmpty() ? 1 : 0;
            report(title + ", " + arrivals, (is_right          ? "right: "
                                             : named.isEmpty() ? "MISSED: "
                                                               : "WRONG: ") +
                                                run["bottleneck"]["sentence"].toString());
        }
    }

    void print() const {
        report("Right (nine in ten)", QString("%1 of %2").arg(right_).arg(runs_));
        report("Wrong causes (none)", QString::number(wrong_));
    }

private:
    test::NodeExporter decoy_;
    int runs_ = 0;
    int right_ = 0;
    int wrong_ = 0;
};

QStringList watching(const test::ServerProcess& server) {
    return {"--monitor-pid", QString::number(server.pid())};
}

void causes_in_processes(CauseScore& score) {
    const int cores = QThread::idealThreadCount();
    const test::Gunicorn many(2 * cores);
    score.ramp("A CPU-bound process", many.url("/?seconds=0&cpu=0.02"), 48 * cores, watching(many), "CPU");
    score.ramp("A hidden limit", many.url("/?seconds=0.05"), 40 * cores, watching(many), {});
    const test::Gunicorn one(1);
    score.ramp("One busy thread", one.url("/?seconds=0&cpu=0.01"), 95, watching(one), "thread");
}

void causes_in_pools(CauseScore& score) {
    const test::Gunicorn backend(8);
    const test::Haproxy narrow({backend.port()}, 4);
    score.ramp("HAProxy's connection limit", narrow.url("/?seconds=0.05"), 78,
               {"--monitor", narrow.metrics_url()}, "limit for front");
    const test::Haproxy wide({backend.port()}, 20);
    score.ramp("A hidden limit behind HAProxy's", wide.url("/?seconds=0.1"), 78,
               {"--monitor", wide.metrics_url()}, {});

    const test::PhpBehindNginx php(6, 100);
    const QStringList status{"--monitor", php.url("/status?openmetrics")};
    score.ramp("PHP-FPM's children", php.url("/?seconds=0.06"), 98, status, "PHP-FPM");
    const test::Haproxy before_php({php.port()}, 7);
    score.ramp("The same, behind HAProxy", before_php.url("/?seconds=0.06"), 98,
               status + QStringList{"--monitor", before_php.metrics_url()}, "PHP-FPM");
}

void causes_in_go(CauseScore& score) {
    const Postgres database;
    const PostgresExporter exporter(database);
    const GoShop shop(database, 5);
    const QStringList both{"--monitor", shop.url("/metrics"), "--monitor", exporter.url("/metrics")};
    score.ramp("A pool in front of PostgreSQL", shop.url("/query?seconds=0.05"), 96, both, "database pool");
    score.ramp("A global lock, by metrics alone", shop.url("/locked?seconds=0.01"), 98, both, "One core");
    const test::Prometheus prometheus(shop.port(), 1);
    score.ramp("The pool, by a Prometheus server", shop.url("/query?seconds=0.05"), 96,
               {"--monitor", prometheus.url(R"(/api/v1/query?query={job="shop"})")}, "database pool");
}

} // namespace

void causes() {
    CauseScore score;
    causes_in_processes(score);
    causes_in_pools(score);
    causes_in_go(score);
    score.print();
}

void watching_cost() {
    constexpr int seconds = 30;
    const test::NodeExporter node;
    const test::Gunicorn backend(8);
    const test::Haproxy haproxy({backend.port()}, 8);
    const QStringList run{"run", haproxy.url("/?seconds=0.01"), "--profile",
                          QString("0:50,%1:50").arg(seconds)};
    const double alone_us = measure_kneepoint(run).cpu_us;
    const double watching_us =
        measure_kneepoint(run + watching(backend) +
                          QStringList{"--monitor", node.url("/metrics"), "--monitor", haproxy.metrics_url()})
            .cpu_us;
    report("Three sources, of a core (under 2%)", format_percent((watching_us - alone_us) / 1e6 / seconds));
}

void recovery() {
    const test::Gunicorn server(2);
    const QStringList target{server.url("/?seconds=0.1"), "--timeout", "1", "--retries", "2", "--json"};
    const QJsonValue found =
        test::kneepoint(QStringList{"recovery", "--max-rate", "100", "--seconds", "5"} + target).json();
    const double rate = found["recovers_below"]["rate"].toDouble();
    report("gunicorn, with two retries", found["sentence"].toString());
    // By hand: a spike, and then one load for two minutes. A tenth to either side must end differently.
    for (const double factor : {0.9, 1.1}) {
        const test::Gunicorn fresh(2);
        const QTemporaryDir folder;
        const QString profile = QString("0:40,2:40,2:%1,122:%1").arg(factor * rate);
        test::kneepoint(QStringList{"run", fresh.url("/?seconds=0.1"), "--profile", profile, "--csv",
                                    folder.filePath("run.csv")} +
                        target.mid(1));
        const std::vector<double> ok = test::csv_column(test::read_file(folder.filePath("run.csv")), "ok");
        report(QString("  by hand at %1 VU/s, ok in the last 10 s").arg(format_number(factor * rate)),
               ok.size() < 120
                   ? "no run"
                   : format_percent(std::min(1.0, test::sum({ok.begin() + 110, ok.begin() + 120}) /
                                                      (10 * factor * rate))));
    }
}

} // namespace kneepoint::bench
