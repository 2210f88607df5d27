#include "tests/support/servers.h"

#include "core/base/format.h"
#include "core/stats/descriptive.h"
#include "tests/bench/benchmarks.h"
#include "tests/support/checks.h"
#include "tests/support/program.h"

#include <QJsonArray>

namespace kneepoint::bench {

using namespace test;

namespace {

/// The mean of a CSV column over the rows from `from` up to `to`.
double mean_of(const QString& path, const char* column, std::size_t from, std::size_t to) {
    const std::vector<double> cells = csv_column(read_file(path), column);
    return mean(std::span(cells).subspan(from, to - from));
}

QString interval_of(const QJsonValue& point) {
    return QString("%1 (%2 to %3)")
        .arg(point["rate"].toDouble(), 0, 'f', 1)
        .arg(point["low"].toDouble(), 0, 'f', 1)
        .arg(point["high"].toDouble(), 0, 'f', 1);
}

void measure(const QString& name, const QString& url) {
    const QTemporaryDir folder;
    const QString csv = folder.filePath("run.csv");
    const QString ramp = folder.filePath("ramp.kneepoint");
    const auto json_of = [](const QStringList& arguments) {
        return test::kneepoint(arguments + QStringList{"--json"}).json();
    };

    json_of({"run", url, "--profile", "0:300,20:300", "--csv", csv});
    const double steady = mean_of(csv, "ok", 5, 20);
    report(name + ": ok/s under a steady 300 VU/s", QString::number(steady, 'f', 1));
    const QJsonValue fitted = json_of({"run", url, "--profile", "0:0,30:400", "--out", ramp});
    report("  breaking point on a ramp; best model",
           interval_of(fitted["breaking_point"]) + "; " + fitted["best_model"].toString());
    report("  search",
           interval_of(json_of({"search", url, "--max-rate", "2000", "--seconds", "5"})["capacity"]));

    const QString trapezoid = "0:0,8:320,20:320,28:0";
    const double predicted_failed =
        json_of({"predict", ramp, "--profile", trapezoid, "--csv", csv})["failed"].toDouble();
    const double predicted_p50 = mean_of(csv, "latency_p50_ms", 12, 20);
    const QJsonValue measured = json_of({"run", url, "--profile", trapezoid, "--csv", csv});
    report("  trapezoid: failed, predicted and measured", QString("%1 and %2, of %3")
                                                              .arg(std::round(predicted_failed))
                                                              .arg(measured["failed"].toInt())
                                                              .arg(measured["sent"].toInt()));
    report("  its overloaded p50, predicted and measured",
           format_latency(predicted_p50) + " and " + format_latency(mean_of(csv, "latency_p50_ms", 12, 20)));
    for (const double share : {0.5, 1.5}) {
        report(QString("  linearity at %1 times the capacity").arg(share),
               json_of({"linearity", url, "--rate", QString::number(std::round(share * steady)), "--seconds",
                        "5"})["sentence"]
                   .toString()
                   .section('.', 0, 0));
    }
}

} // namespace

void servers() {
    const Nginx nginx;
    measure("nginx's limiter", nginx.url("/limited"));
    const DemoProcess first({"--workers", "100"});
    const DemoProcess second({"--workers", "100"});
    measure("HAProxy's queue", Haproxy({first.port()}, 4).url());
    const Haproxy both({first.port(), second.port()}, 4);
    const Ended ended =
        test::kneepoint({"run", both.url(), "--profile", "0:150,20:150", "--command",
                         QString("8:kill -9 %1").arg(second.pid()), "--allow-commands", "--json"});
    report("One of two servers behind HAProxy is killed", ended.json()["events"][0]["sentence"].toString());
}

} // namespace kneepoint::bench
